import kotlin.time.Duration.Companion.seconds
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.delay
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withTimeout
import org.junit.jupiter.api.DynamicTest.dynamicTest
import tavernkit.*

const val HEALTHY = """{"ok":true,"service":"tavern","database":"ready"}"""

const val DONE = "event: done\ndata: " +
    """{"floor_id":"f","floor_no":1,"generated_text":"all","summaries":[],"total_usage":{}}""" + "\n\n"

fun chunk(text: String) = "event: chunk\ndata: {\"chunk\":\"$text\"}\n\n"

fun TavernClient.say(message: String = "Hello", session: String = "s", call: CallOptions? = null) =
    sessions().respondStream(session, SessionRespondFields(message = message), call)

fun test(body: suspend CoroutineScope.() -> Unit) = runBlocking { withTimeout(60.seconds, body) }

/** A test for each transport that is shipped. Its server does as [respond] says. */
fun overEachTransport(respond: MockServer.Exchange.() -> Unit, body: suspend Rig.() -> Unit) =
    mapOf("OkHttp" to OkHttpTransport(), "reqwest" to reqwestTransport()).map { (name, transport) ->
        dynamicTest(name) { MockServer(respond = respond).use { server -> test { Rig(server, transport, this).body() } } }
    }

class Rig(val server: MockServer, val transport: HttpTransport, scope: CoroutineScope) : CoroutineScope by scope {
    val client = TavernClient(server.url, retry = RetryPolicy(baseDelayMs = 1u), transport = transport)
}

suspend fun until(condition: suspend () -> Boolean) {
    while (!condition()) delay(5)
}
