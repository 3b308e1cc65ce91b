// Each feature on a usual input and on one ten times as large.

import kotlin.system.measureNanoTime
import kotlinx.coroutines.coroutineScope
import kotlinx.coroutines.flow.collect
import kotlinx.coroutines.flow.count
import kotlinx.serialization.json.Json
import kotlinx.serialization.json.jsonObject
import tavernkit.*

private val TEXT = "The rain 还没停, and she moves the lantern. ".repeat(10)

private fun joined(count: Int, separator: String, make: (Int) -> String) = List(count, make).joinToString(separator)

private fun chatFile(count: Int) =
    ImportChatInput(data = joined(count, "\n") { """{"name":"Ira","is_user":${it % 2 == 0},"mes":"$TEXT"}""" })

private fun embedded() = EmbeddedServer(EmbeddedOptions(model = "offline", maxChatBytes = 1u shl 30), OkHttpTransport()).client()

private suspend fun time(title: String, size: Int, prepare: suspend (Int) -> suspend () -> Unit) {
    val jobs = listOf(prepare(size), prepare(10 * size))
    val runs = List(15) { jobs.map { job -> measureNanoTime { job() } / 1e6 } }.takeLast(9)
    val (usual, large) = jobs.indices.map { at -> runs.map { it[at] }.sorted()[4] }
    println("| $title | $size | %.2f | %.1f | %.1f |".format(usual, large, large / usual))
}

suspend fun reportGrowth(baseUrl: String) {
    println("\n| Kotlin | usual size | ms | ms at 10 times that | growth |\n| --- | --- | --- | --- | --- |")
    time("buildTimelineMessages, floors", 200) { count ->
        val floors = TavernClient(baseUrl).sessions().timeline("s1").floors
        val input = List(count) { floors[it % floors.size] }
        suspend { check(buildTimelineMessages(input).size == 2 * count) }
    }
    time("readCard, lore entries", 200) { count ->
        val entries = joined(count, ",") { """{"keys":["key$it"],"content":"$TEXT"}""" }
        val file = """{"spec":"chara_card_v2","data":{"name":"Ira","character_book":{"entries":[$entries]}}}""".toByteArray()
        suspend { check(readCard(file).warnings.isEmpty()) }
    }
    time("embedded: importing a chat, messages", 1000) { count ->
        val (client, file) = embedded() to chatFile(count)
        suspend { check(client.imports().chat(file) is ImportedChat.Jsonl) }
    }
    time("embedded: downloading a chat, messages", 1000) { count ->
        val client = embedded()
        val id = (client.imports().chat(chatFile(count)) as ImportedChat.Jsonl).v1.sessionId
        suspend { client.exports().chat(id, ExportChatSettings(format = ExportChatFormat.StJsonl)).collect() }
    }
    time("embedded: paging, sessions", 200) { count ->
        val sessions = embedded().sessions()
        repeat(count) { sessions.create(SessionsCreateInput(title = "Chat $it")) }
        suspend { check(pagedItems { sessions.list(SessionsListQuery(limit = 50), pager = it) }.count() == count) }
    }
    time("engine: a view of a reply, deltas", 2000) { count ->
        suspend {
            val session = AgentSession(AgentSessionOptions(model = "$count", baseUrl = "$baseUrl/v1"))
            val view = coroutineScope {
                session.view(this).also {
                    session.send("Go")
                    session.idle()
                    session.shutDown()
                }
            }
            check(view.state.value.messages.size == 1)
        }
    }
    time("engine: compaction, messages", 200) { count ->
        val messages = joined(count, ",") { """{"role":"${listOf("user", "assistant")[it % 2]}","content":"$TEXT"}""" }
        val settings = Json.parseToJsonElement("""{"initialMessages":[$messages]}""").jsonObject
        suspend {
            val session = AgentSession(AgentSessionOptions(model = "short", baseUrl = "$baseUrl/v1", settings = settings))
            session.compact()
            check(session.messages().size < count)
            session.shutDown()
        }
    }
}
