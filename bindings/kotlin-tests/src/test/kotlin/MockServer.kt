import java.io.IOException
import java.io.InputStream
import java.net.InetAddress
import java.net.Socket
import java.util.concurrent.CopyOnWriteArrayList
import java.util.concurrent.atomic.AtomicInteger
import javax.net.ServerSocketFactory
import kotlin.concurrent.thread

/** An HTTP server on a loopback socket, which sends exactly the bytes that a test gives it. */
class MockServer(
    sockets: ServerSocketFactory = ServerSocketFactory.getDefault(),
    private val respond: Exchange.() -> Unit,
) : AutoCloseable {
    class Request(val line: String, val headers: Map<String, String>, val body: String)

    /** One request's connection. To stall, return without finishing the answer. [number] counts from 0. */
    class Exchange(val request: Request, val number: Int, private val socket: Socket) {
        fun send(bytes: ByteArray) = socket.getOutputStream().write(bytes)

        fun send(text: String) = send(text.toByteArray())

        fun answer(body: String, status: Int = 200, type: String = "application/json", headers: String = "") =
            send(
                "HTTP/1.1 $status X\r\ncontent-type: $type\r\n" +
                    "content-length: ${body.toByteArray().size}\r\n$headers\r\n$body",
            )

        fun beginStream(type: String = "text/event-stream") =
            send("HTTP/1.1 200 OK\r\ncontent-type: $type\r\nconnection: close\r\n\r\n")

        fun hangUp() = socket.close()
    }

    private val listener = sockets.createServerSocket(0, 128, InetAddress.getByName("127.0.0.1"))
    private val closed = AtomicInteger()
    val url = "http://127.0.0.1:${listener.localPort}"
    val requests = CopyOnWriteArrayList<Request>()
    val closedConnections get() = closed.get()

    private val accepting = inBackground {
        while (true) listener.accept().let { socket -> inBackground { serve(socket) } }
    }

    /** Refuses further connections. */
    override fun close() {
        listener.close()
        accepting.join()
    }

    private fun serve(socket: Socket) = try {
        socket.tcpNoDelay = true
        val input = socket.getInputStream().buffered()
        while (true) {
            val request = read(input) ?: break
            val number = synchronized(requests) { requests.size.also { requests.add(request) } }
            Exchange(request, number, socket).respond()
        }
    } finally {
        socket.close()
        closed.incrementAndGet()
    }

    private fun read(input: InputStream): Request? {
        val head = StringBuilder()
        while (!head.endsWith("\r\n\r\n")) head.append(input.read().takeIf { it >= 0 }?.toChar() ?: return null)
        val lines = head.trimEnd().lines()
        val headers = lines.drop(1).associate { it.substringBefore(':').lowercase() to it.substringAfter(':').trim() }
        return Request(lines[0], headers, String(input.readNBytes(headers["content-length"]?.toInt() ?: 0)))
    }

    private fun inBackground(work: () -> Unit) = thread(isDaemon = true) {
        try {
            work()
        } catch (_: IOException) {
            // One side has hung up.
        }
    }
}
