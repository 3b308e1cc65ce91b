package tavernkit

import java.io.IOException
import java.util.concurrent.TimeUnit
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.ExperimentalCoroutinesApi
import kotlinx.coroutines.channels.Channel
import kotlinx.coroutines.launch
import kotlinx.coroutines.withTimeoutOrNull
import okhttp3.Authenticator
import okhttp3.Headers.Companion.toHeaders
import okhttp3.Interceptor
import okhttp3.MediaType
import okhttp3.OkHttpClient
import okhttp3.Request
import okhttp3.RequestBody
import okhttp3.Response
import okio.Buffer
import okio.BufferedSink

/**
 * The default transport. Pass the app's own [client] to share its connections, proxy, certificate pins and
 * interceptors. Its redirects, retries and time limits are not used: [TavernClient] has its own.
 */
class OkHttpTransport(client: OkHttpClient = OkHttpClient()) : HttpTransport {
    private val http = client.newBuilder()
        .followRedirects(false)
        .retryOnConnectionFailure(false)
        .authenticator(Authenticator.NONE)
        .connectTimeout(0, TimeUnit.SECONDS)
        .readTimeout(0, TimeUnit.SECONDS)
        .writeTimeout(0, TimeUnit.SECONDS)
        .callTimeout(0, TimeUnit.SECONDS)
        .addNetworkInterceptor { chain ->
            chain.call().request().tag(OkHttpCall::class.java)?.onConnected(chain) ?: chain.proceed(chain.request())
        }
        .build()

    override fun newCall(request: HttpRequest): HttpCall =
        try {
            OkHttpCall(http, request)
        } catch (refused: IllegalArgumentException) {
            throw TransportException.Connect(refused.toString())
        }
}

/** OkHttp blocks a thread for each open call. They are not taken from the 64 that the app's own I/O shares. */
private val readers = CoroutineScope(Dispatchers.IO.limitedParallelism(4096))

/** How far the socket is read ahead of the client: 2 MiB, since Okio reads 8 KiB at a time. */
private const val PIECES_AHEAD = 256

private class OkHttpCall(http: OkHttpClient, request: HttpRequest) : HttpCall {
    private val connectTimeoutMs = request.connectTimeoutMs ?: Long.MAX_VALUE

    /** Settled once, so that a request is never sent after it was reported as not sent. */
    private val connected = CompletableDeferred<Boolean>()
    private val head = CompletableDeferred<HttpResponse>()

    /** One buffer takes over another's bytes without copying them. */
    private val pieces = Channel<Buffer>(PIECES_AHEAD)
    private var retryAfter: String? = null

    private val call = http.newCall(
        Request.Builder()
            .url(request.url)
            .headers(request.headers.toHeaders())
            .method(request.method, if (request.method in setOf("GET", "HEAD")) null else SentOnce(request.body))
            .tag(OkHttpCall::class.java, this)
            .build(),
    )

    private val reader = readers.launch {
        try {
            call.execute().use { receive(it) }
            pieces.close()
        } catch (cause: Exception) {
            val reason = generateSequence<Throwable>(cause) { it.cause }.take(4).joinToString(": ")
            val wasNotSent = connected.complete(false)
            val failure = if (wasNotSent) TransportException.Connect(reason) else TransportException.Interrupted(reason)
            head.completeExceptionally(failure)
            pieces.close(failure)
        }
    }

    @OptIn(ExperimentalCoroutinesApi::class)
    fun onConnected(chain: Interceptor.Chain): Response {
        connected.complete(true)
        if (!connected.getCompleted()) throw IOException("connected too late")
        val response = chain.proceed(chain.request())
        // Whatever its settings, OkHttp resends after a 503 with `Retry-After: 0`, so it is not shown the header.
        retryAfter = response.header("retry-after")
        return response.newBuilder().removeHeader("retry-after").build()
    }

    private suspend fun receive(response: Response) {
        // An interceptor or the cache can answer with no connection.
        connected.complete(true)
        val headers = response.headers.toMultimap().mapValuesTo(mutableMapOf()) { it.value.joinToString() }
        retryAfter?.let { headers["retry-after"] = it }
        head.complete(HttpResponse(response.code, headers))

        val body = response.body.source()
        while (!body.exhausted()) pieces.send(Buffer().apply { writeAll(body.buffer) })
    }

    override suspend fun response(): HttpResponse {
        // OkHttp's own limit would leave out the name lookup and the TLS handshake.
        if (withTimeoutOrNull(connectTimeoutMs) { connected.await() } == null && connected.complete(false)) {
            throw TransportException.ConnectTimeout("no connection after $connectTimeoutMs ms")
        }
        return head.await()
    }

    override suspend fun read(): ByteArray? {
        val first = pieces.receiveCatching()
        first.exceptionOrNull()?.let { throw it }
        val arrived = first.getOrNull() ?: return null
        repeat(PIECES_AHEAD) { arrived.writeAll(pieces.tryReceive().getOrNull() ?: return arrived.readByteArray()) }
        return arrived.readByteArray()
    }

    override fun cancel() {
        call.cancel()
        reader.cancel()
    }
}

/** A body that OkHttp may not send twice. */
private class SentOnce(private val bytes: ByteArray?) : RequestBody() {
    override fun isOneShot() = true

    override fun contentType(): MediaType? = null

    override fun contentLength() = bytes?.size?.toLong() ?: 0

    override fun writeTo(sink: BufferedSink) {
        bytes?.let(sink::write)
    }
}
