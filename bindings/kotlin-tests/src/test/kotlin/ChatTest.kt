import java.io.File
import kotlin.test.*
import kotlinx.coroutines.*
import kotlinx.coroutines.flow.first
import kotlinx.serialization.json.*
import org.junit.jupiter.api.DynamicTest.dynamicTest
import org.junit.jupiter.api.TestFactory
import tavernkit.*

private val scenario = parseJsonMap(File(System.getenv("TAVERN_CASES"), "chat.json").readText())

private fun JsonElement.at(vararg keys: String) = keys.fold(this) { value, key -> value.jsonObject.getValue(key) }

private fun tokens(limit: Long) =
    ChatTurnOptions(generationParams = ChatGenerationParams(maxOutputTokens = IntPatch.Set(limit)))

class ChatTest {
    @TestFactory
    fun `the scenario of every language`() = scenario.at("chats").jsonArray.flatMap { script ->
        val embedded = EmbeddedServer(EmbeddedOptions(), OkHttpTransport())
        listOf(
            dynamicTest("${script.at("name")} over HTTP") {
                TavernServe().use { test { play(script, TavernClient(it.url)) } }
            },
            dynamicTest("${script.at("name")} in process") { test { play(script, embedded.client()) } },
        )
    }

    @TestFactory
    fun `a turn that outlives its scope is closed, and a later chat gives its text back`() =
        onEachServer({ speak("Once ", finishes = false) }) { client, model ->
            val options = ChatOptions(sessionId = client.sessionWith("""{"name": "Ira"}"""))
            val screen = CoroutineScope(Dispatchers.Default)
            val chat = client.chat(screen, options)
            val sent = CoroutineScope(Dispatchers.Default).async { chat.send("A story") }
            val saved = chat.state.first { it.pending?.text?.trim() == "Once" }.unconfirmed!!.toJson()
            screen.cancel()
            assertFalse(sent.await())
            until { model.closedConnections == 1 && chat.state.value.status == ChatStatus.CLOSED }

            coroutineScope {
                val later = client.chat(this, options.copy(unconfirmed = chatTurnFromJson(saved)))
                assertEquals("A story", later.state.first { it.unsent != null }.unsent?.input)
                later.dispose()
            }
            assertEquals(1, model.requests.size)
        }

    private suspend fun play(script: JsonElement, client: TavernClient) = coroutineScope {
        val session = client.sessionWith(scenario.at("card").toString())
        val given = scenario.at("options")
        val options = ChatOptions(
            pageSize = given.at("pageSize").jsonPrimitive.int.toUInt(),
            defaults = tokens(given.at("defaults", "generationParams", "maxOutputTokens").jsonPrimitive.long),
        ).run {
            if (!script.at("temporary").jsonPrimitive.boolean) return@run copy(sessionId = session)
            val purpose = TemporaryConversationCreateInput(purpose = "test")
            copy(conversationId = client.sessions().createTemporaryConversation(session, purpose).id)
        }
        var chat = client.chat(this, options)

        for (step in script.at("steps").jsonArray.map { it.jsonObject }) {
            val text = step["text"]?.jsonPrimitive?.content.orEmpty().repeat(step["times"]?.jsonPrimitive?.int ?: 1)
            val done: Any = when (val action = step.at("do").jsonPrimitive.content) {
                "open" -> {
                    chat.dispose()
                    chat = client.chat(this, options)
                    chat.state.first { it.status == ChatStatus.IDLE }
                }
                "send" -> chat.send(text)
                "sendAndStop" -> {
                    val sent = async { chat.send(text, tokens(100_000)) }
                    chat.state.first { !it.pending?.text.isNullOrEmpty() }
                    chat.stop()
                    sent.await()
                }
                "sendElsewhere" -> {
                    val short = RespondGenerationParams(maxOutputTokens = IntPatch.Set(3))
                    client.sessions().respond(session, SessionRespondFields(message = text, generationParams = short))
                }
                "selectPage" -> {
                    val version = step.at("version").jsonPrimitive.int.toUInt()
                    chat.selectPage(chat.state.value.messages.last().floorId, version)
                }
                "regenerate" -> chat.regenerate()
                "loadEarlier" -> chat.loadEarlier()
                "refresh" -> chat.refresh()
                else -> fail("no such step: $action")
            }
            val snapshot = chat.state.value
            val shown = mapOf(
                "messages" to snapshot.messages.map {
                    "${it.role} ${it.version}/${it.versionCount}: ${it.content.trim()}"
                },
                "hasEarlier" to snapshot.hasEarlier,
                "unsent" to (snapshot.unsent?.input == text),
                "error" to snapshot.error?.kind,
            )
            val expected = JsonObject(step.filterKeys { it == "done" || it == "snapshot" })
            assertEquals(emptyList(), differences("${step["do"]}", expected, mapOf("done" to done, "snapshot" to shown)))
            assertEquals(snapshot.copy(status = ChatStatus.IDLE, pending = null, unconfirmed = null), snapshot)
        }
        chat.dispose()
    }
}
