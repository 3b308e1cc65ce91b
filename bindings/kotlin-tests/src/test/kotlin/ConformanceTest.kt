import java.io.File
import java.net.URI
import java.net.URLDecoder
import kotlin.test.assertEquals
import kotlinx.serialization.json.*
import org.junit.jupiter.api.DynamicTest.dynamicTest
import org.junit.jupiter.api.TestFactory
import tavernkit.*

fun parseJsonValue(text: String) = Json.parseToJsonElement(text)

fun parseJsonMap(text: String) = parseJsonValue(text).jsonObject

/** Runs `conformance/`. The generator has written each case's arguments as the typed call in [calls]. */
class ConformanceTest {
    @TestFactory
    fun cases() = calls.map { (place, call) ->
        val (file, line) = place.split(':')
        val case = parseJsonMap(File(System.getenv("TAVERN_CASES"), file).readLines()[line.toInt() - 1])
        dynamicTest(place) { test { assertEquals(emptyList(), problems(case, call), "$place ${case["why"]}") } }
    }

    private suspend fun problems(case: JsonObject, call: suspend (TavernClient) -> Any?) = buildList {
        val server = OneAnswer(case["response"]?.jsonObject)
        val events = mutableListOf<Any?>()
        val client = TavernClient("http://tavern.test", retry = RetryPolicy(maxRetries = 0u), transport = server)
        val outcome = runCatching { finish(call(client), events) }
        val failure = outcome.exceptionOrNull()?.let { it as? TavernException ?: throw it }

        val (request, sent) = case["request"]?.jsonObject to server.requests.singleOrNull()
        if (server.requests.size != listOfNotNull(request).size) add("${server.requests.size} requests were sent")
        if (request != null && sent != null) {
            addAll(differences("request", request, sent))
            for (part in listOf("query", "body")) addAll(differences("sent $part", sent.getValue(part), request[part]))
        }
        when (val error = case["error"]?.jsonObject) {
            null if failure != null -> add("failed: $failure")
            null -> case["result"]?.let { addAll(differences("result", it, outcome.getOrNull())) }
            else -> {
                addAll(differences("error", JsonObject(error - "name" - "details"), failure?.info))
                error["details"]?.let { addAll(differences("details", it, failure?.info?.details())) }
                if ((failure is TavernException.InvalidInput) != (request == null)) add("the error is $failure")
            }
        }
        case["events"]?.let { addAll(differences("events", it, events)) }
        (outcome.getOrNull() as? ByteArray)?.let { if (String(it) != server.body) add("the download differs") }
        val hasUnknown = "Unrecognized(" in "${outcome.getOrNull()} $events"
        if ("op" in case && hasUnknown != ("unrecognized" in case)) add("unrecognized: $hasUnknown")
    }

    private suspend fun finish(returned: Any?, events: MutableList<Any?>): Any? {
        if (returned is Answer) return returned.bytes()
        if (returned !is BatchedFlow<*>) return returned
        returned.collect(events::add)
        return (returned as? Turn<*>)?.result()
    }
}

/** An app's own transport. It gives a case's answer, and keeps each request in the form that cases have. */
private class OneAnswer(private val answer: JsonObject?) : HttpTransport {
    val requests = mutableListOf<JsonObject>()
    val body = answer?.get("sse")?.jsonArray?.joinToString("") { frame(it.jsonObject) }
        ?: answer?.get("body")?.toString()
        ?: answer?.get("text")?.jsonPrimitive?.content.orEmpty()

    override fun newCall(request: HttpRequest): HttpCall {
        requests += describe(request)
        val type = if ("sse" in answer!!) "text/event-stream" else "application/json"
        val headers = answer["headers"]?.jsonObject.orEmpty().mapValues { it.value.jsonPrimitive.content }
        val head = HttpResponse(answer.getValue("status").jsonPrimitive.int, mapOf("content-type" to type) + headers)
        return object : HttpCall {
            private val unread = mutableListOf(body.toByteArray())

            override suspend fun response() = head

            override suspend fun read() = unread.removeFirstOrNull()

            override fun cancel() {}
        }
    }

    private fun frame(event: JsonObject) =
        (event - "data").entries.joinToString("") { "${it.key}: ${it.value.jsonPrimitive.content}\n" } +
            "data: ${event["data"]}\n\n"

    private fun describe(request: HttpRequest) = buildJsonObject {
        val url = URI(request.url)
        val pairs = url.rawQuery?.split('&')?.map { pair -> pair.split('=').map { URLDecoder.decode(it, "UTF-8") } }
        val query = pairs?.groupBy({ it[0] }, { JsonPrimitive(it[1]) })
        put("method", request.method)
        put("path", url.rawPath)
        put("query", query?.mapValues { it.value.singleOrNull() ?: JsonArray(it.value) }?.let(::JsonObject) ?: JsonNull)
        put("headers", JsonObject(request.headers.mapValues { JsonPrimitive(it.value) }))
        put("body", request.body?.let { parseJsonValue(String(it)) } ?: JsonNull)
    }
}
