import java.nio.file.Path
import kotlin.test.*
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.flow.*
import kotlinx.serialization.json.*
import org.junit.jupiter.api.io.TempDir
import tavernkit.*

private val SCHEMA = Json.parseToJsonElement("""{"type":"object","properties":{"sides":{"type":"integer"}}}""").jsonObject

/** It calls `roll` when it is told to, and otherwise talks. */
private fun model() = MockServer {
    val last = Json.parseToJsonElement(request.body).jsonObject["messages"]!!.jsonArray.last().jsonObject
    if (last["content"] != JsonPrimitive("Roll")) return@MockServer speak("Se", "ven 龙")
    beginStream()
    val call = """{"id":"a","function":{"name":"roll","arguments":{"sides":6}}}"""
    send("data: {\"choices\":[{\"delta\":{\"tool_calls\":[$call]}}]}\n\ndata: [DONE]\n\n")
}

private fun AgentViewState.shown() = messages.flatMap { it.parts }.map {
    when (it) {
        is AgentViewPart.Text -> it.text
        is AgentViewPart.Thinking -> it.text
        is AgentViewPart.ToolCall -> it.resultText ?: it.status.name
    }
}

class EngineTest {
    @Test
    fun `a tool runs once it is approved, and the session resumes from its store`(@TempDir folder: Path) = test {
        model().use { model ->
            val answer = CompletableDeferred<Boolean>()
            val options = AgentSessionOptions(
                model = "mock",
                baseUrl = model.url,
                tools = listOf(AgentTool("roll", "Rolls", SCHEMA) { args -> "d${args["sides"]}" }),
                approver = { call -> call.name == "roll" && answer.await() },
                store = AgentStore(folder.toString()),
            )
            val session = AgentSession(options)
            val (events, view) = session.events() to session.view(this)
            val mark = session.checkpoint("empty")
            view.appendUserMessage("Roll")
            session.send("Roll")
            view.state.first { it.status == AgentViewStatus.AWAITING_PERMISSION }
            answer.complete(true)
            assertEquals(listOf("Roll", "d6", "Seven 龙"), view.state.first { it.status == AgentViewStatus.IDLE }.shown())
            session.shutDown()
            val kinds = events.map { it.kind }.toList()
            assertEquals(listOf("Se", "ven 龙"), kinds.filterIsInstance<AgentEventKind.TextDelta>().map { it.text })
            assertEquals("session.created", (kinds[0] as AgentEventKind.Other).name)
            assertEquals("session_closed", assertFailsWith<TavernException> { session.send("More") }.code)

            val store = AgentStore(folder.toString())
            val resumed = AgentSession(options.copy(store = store, resume = store.list().single().id))
            assertEquals(listOf("user", "assistant", "tool", "assistant"), resumed.messages().map { it.role })
            assertEquals(AgentContextChange.Rejected("empty_history"), resumed.compact())
            assertEquals(AgentContextChange.Done, resumed.restore(mark.checkpointId))
            assertEquals(emptyList(), resumed.messages())
            assertTrue(store.delete(resumed.fork(resumed.listCheckpoints().last().checkpointId)))
        }
    }

    @Test
    fun `a call is denied without a yes, and a tool is cancelled with its turn`() = test {
        model().use { model ->
            val (begun, cancelled) = CompletableDeferred<Unit>() to CompletableDeferred<Unit>()
            val endless = AgentTool("roll", "Rolls", SCHEMA) {
                begun.complete(Unit)
                try { awaitCancellation() } finally { cancelled.complete(Unit) }
            }
            val options = AgentSessionOptions(model = "mock", baseUrl = model.url, tools = listOf(endless))
            for (approver in listOf(null, AgentApprover { error("no screen") })) {
                val session = AgentSession(options.copy(approver = approver)).apply { send("Roll") }
                assertEquals("denied", session.events().map { it.kind }.filterIsInstance<AgentEventKind.ToolFailed>().first().errorType)
                session.shutDown()
            }
            val session = AgentSession(options.copy(tools = listOf(endless.copy(readOnly = true)))).apply { send("Roll") }
            begun.await()
            session.interrupt()
            cancelled.await()
        }
    }

    @Test
    fun `the engine's thread is attached once, and does not keep the JVM alive`() = test {
        model().use { model ->
            val (http, threads) = OkHttpTransport() to mutableListOf<Thread>()
            val watched = object : HttpTransport {
                override fun newCall(request: HttpRequest) = http.newCall(request).also { threads.add(Thread.currentThread()) }
            }
            val session = openAgentSession(AgentSessionOptions(model = "mock", baseUrl = model.url), watched)
            session.send("Roll")
            session.idle()
            assertTrue(threads.size == 2 && threads[0] === threads[1] && threads[0].isDaemon, "$threads")
        }
    }

    @Test
    fun `a remote session feeds the same view, and its server is a gateway`() = test {
        model().use { model ->
            TavernServe(model).use { server ->
                val client = AgentClient(server.url)
                val id = client.createSession("First").sessionId
                client.send(id, "Hello")
                val view = client.view(this, id)
                view.state.first { it.shown() == listOf("Hello", "Seven 龙") && it.status == AgentViewStatus.IDLE }
                assertEquals("First", client.listSessions().items.single().name)
                client.closeSession(id)
                assertEquals(AgentEventKind.SessionEnded, client.follow(id).last().kind)
                assertEquals("SESSION_NOT_FOUND", client.view(this, "nobody").state.mapNotNull { it.lastError }.first().code)

                val device = AgentSession(AgentSessionOptions(baseUrl = server.url, token = { "short-lived" }))
                device.send("Hello")
                device.idle()
                assertEquals("Seven 龙", device.messages().last().text)
            }
        }
    }
}
