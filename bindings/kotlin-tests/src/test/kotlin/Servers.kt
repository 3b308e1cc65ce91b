import org.junit.jupiter.api.DynamicTest.dynamicTest
import tavernkit.*

/** `tavern serve`, with its data in memory. With no [model] it has the offline one. */
class TavernServe(model: MockServer? = null) : AutoCloseable {
    private val process = ProcessBuilder(
        listOf(System.getenv("TAVERN")) + "serve --memory --port 0 --exit-with-stdin".split(' '),
    ).apply {
        model?.let { environment() += mapOf("TAVERN_MODEL_URL" to it.url, "TAVERN_MODEL" to "mock") }
    }.start()

    val url: String = process.inputStream.bufferedReader().readLine()

    override fun close() = process.destroy()
}

/** A test for each way to reach a real server, whose model does as [reply] says. */
fun onEachServer(reply: MockServer.Exchange.() -> Unit, body: suspend (TavernClient, model: MockServer) -> Unit) = listOf(
    dynamicTest("over HTTP") {
        MockServer(respond = reply).use { model -> TavernServe(model).use { test { body(TavernClient(it.url), model) } } }
    },
    dynamicTest("in process") {
        MockServer(respond = reply).use { model ->
            val options = EmbeddedOptions(modelUrl = model.url, model = "mock")
            test { body(EmbeddedServer(options, OkHttpTransport()).client(), model) }
        }
    },
)

/** Answers as an OpenAI-compatible model. Unless it [finishes], it then stays silent. */
fun MockServer.Exchange.speak(vararg pieces: String, finishes: Boolean = true) {
    beginStream()
    pieces.forEach { send("data: {\"choices\":[{\"delta\":{\"content\":\"$it\"}}]}\n\n") }
    if (finishes) send("data: [DONE]\n\n")
}

suspend fun TavernClient.sessionWith(card: String): String {
    val input = ImportsCharacterInput(payload = readCard(card.toByteArray()).payload, createSession = false)
    val character = imports().character(input)
    return sessions().create(SessionsCreateInput(characterId = character.characterId)).id
}
