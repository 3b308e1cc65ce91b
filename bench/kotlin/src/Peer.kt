// The peer: OkHttp, its SSE reader and kotlinx.serialization.

import kotlinx.coroutines.CompletableDeferred
import kotlinx.serialization.SerialName
import kotlinx.serialization.Serializable
import kotlinx.serialization.json.Json
import okhttp3.OkHttpClient
import okhttp3.Request
import okhttp3.RequestBody.Companion.toRequestBody
import okhttp3.sse.EventSource
import okhttp3.sse.EventSourceListener
import okhttp3.sse.EventSources

@Serializable class Chunk(val chunk: String)

@Serializable class Done(@SerialName("generated_text") val generatedText: String)

@Serializable class Message(val id: String, val seq: Long, val role: String, val content: String, @SerialName("content_format") val contentFormat: String)

@Serializable
class Page(
    val id: String,
    @SerialName("page_no") val pageNo: Long,
    @SerialName("page_kind") val pageKind: String,
    @SerialName("is_active") val isActive: Boolean = true,
    val version: Long,
    val messages: List<Message>,
)

@Serializable
class Floor(
    val id: String,
    @SerialName("floor_no") val floorNo: Long,
    val state: String,
    @SerialName("token_in") val tokenIn: Long,
    @SerialName("token_out") val tokenOut: Long,
    @SerialName("created_at") val createdAt: Long,
    val pages: List<Page>,
    @SerialName("active_pages") val activePages: List<Page>,
    @SerialName("active_page") val activePage: Page?,
    val messages: List<Message>,
    @SerialName("page_count") val pageCount: Long,
)

@Serializable class Timeline(val floors: List<Floor>)

@Serializable class Envelope(val data: Timeline)

class Peer(private val baseUrl: String) {
    private val http = OkHttpClient()
    private val json = Json { ignoreUnknownKeys = true }

    fun timeline(): Timeline = http.newCall(Request.Builder().url("$baseUrl/sessions/s1/timeline").build()).execute().use {
        json.decodeFromString<Envelope>(it.body.string()).data
    }

    suspend fun burst(onChunk: (String) -> Unit): String {
        val reply = CompletableDeferred<String>()
        val request = Request.Builder().url("$baseUrl/sessions/burst/respond/stream").post("{}".toRequestBody()).build()
        EventSources.createFactory(http).newEventSource(request, object : EventSourceListener() {
            override fun onEvent(eventSource: EventSource, id: String?, type: String?, data: String) {
                if (type == "chunk") onChunk(json.decodeFromString<Chunk>(data).chunk)
                if (type == "done") reply.complete(json.decodeFromString<Done>(data).generatedText)
            }
        })
        return reply.await()
    }
}
