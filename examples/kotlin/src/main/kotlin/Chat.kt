import tavernkit.*

private const val CARD = """{ "name": "Ira", "description": "A smuggler who talks too much." }"""

/** Streams a reply from the server at `TAVERN_URL`, or with none set from one in this process. */
suspend fun main() {
    val client = when (val url = System.getenv("TAVERN_URL")) {
        null -> EmbeddedServer(EmbeddedOptions(), OkHttpTransport()).client()
        else -> TavernClient(url)
    }
    val card = readCard(CARD.toByteArray())
    val session = client.imports().character(ImportsCharacterInput(payload = card.payload)).session!!

    val reply = client.sessions().respondStream(session.id, SessionRespondFields(message = "What are you carrying?"))
    reply.text().collect(::print)
    println("\n(${reply.result().totalTokens} tokens)")
}
