import kotlin.io.path.createTempDirectory
import kotlin.test.*
import kotlinx.coroutines.flow.*
import org.junit.jupiter.api.TestFactory
import tavernkit.*

private const val CARD = """{"name": "Ira", "first_mes": "Who knocks?"}"""

class ScenarioTest {
    @TestFactory
    fun `import, stream, cancel and read back`() = onEachServer({
        if (number == 0) speak("Come ", "in 🐉") else speak("Once ", finishes = false)
    }) { client, model ->
        val session = client.sessionWith(CARD)
        val first = client.say("A friend", session)
        assertEquals("Come in 🐉", first.text().toList().joinToString(""))
        assertEquals("Come in 🐉", first.result().generatedText)

        val second = client.say("A story", session).takeWhile { it !is TavernRespondStreamEvent.Chunk }.toList()
        val floor = assertIs<TavernRespondStreamEvent.Start>(second[0]).v1.floorId!!
        // The server hangs up on its model only because our socket to it has closed.
        until { model.closedConnections == 2 }
        until { client.floors().getDetail(floor).state == FloorState.Failed }

        val said = buildTimelineMessages(client.sessions().timeline(session).floors).map { it.content }
        assertEquals(listOf("Who knocks?", "A friend", "Come in 🐉"), said)

        val missing = assertFailsWith<TavernException.Api> { client.sessions().getDetail("no such session") }
        assertEquals(404 to "not_found", missing.status to missing.code)
        assertEquals(false, mapApiErrorToUiState(missing.info).retryable)
    }

    @Test
    fun `a server in process keeps its data in its folder`() = test {
        val folder = createTempDirectory().toFile()
        val open = { EmbeddedServer(EmbeddedOptions(folder = folder.path), OkHttpTransport()) }
        val first = open()
        val session = first.client().sessionWith(CARD)
        first.shutDown()
        assertFailsWith<TavernException.Api> { first.client().sessions().create() }
        val client = TavernClient("http://embedded", transport = open().transport())
        assertEquals(listOf(session), client.sessions().list().map { it.id })
        folder.deleteRecursively()
    }

    @Test
    fun `a server in process takes a large card and a long chat when it is told to`() = test {
        val text = "a".repeat(1 shl 20)
        val card = ImportsCharacterInput(payload = readCard("""{"name":"Ira","description":"$text"}""".toByteArray()).payload)
        val chat = ImportChatInput(data = """{"name":"Ira","is_user":false,"mes":"$text"}""")
        val (usual, raised) = listOf(null, 2u shl 20).map {
            EmbeddedServer(EmbeddedOptions(maxCardBytes = it, maxChatBytes = it), OkHttpTransport()).client()
        }
        assertEquals(413, assertFailsWith<TavernException.Api> { usual.imports().character(card) }.status)
        assertEquals(413, assertFailsWith<TavernException.Api> { usual.imports().chat(chat) }.status)
        raised.imports().character(card)
        raised.imports().chat(chat)
        assertEquals(2, raised.sessions().list().size)
    }

    @Test
    fun `a file that is not a card is refused with the cause`() {
        val error = assertFailsWith<TavernException.InvalidInput> { readCard("{\"name\":".toByteArray()) }
        assertContains(error.message, "JSON")
    }
}
