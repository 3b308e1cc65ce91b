import java.util.concurrent.atomic.AtomicLong
import kotlin.test.*
import kotlinx.coroutines.*
import kotlinx.coroutines.flow.*
import org.junit.jupiter.api.DynamicTest
import org.junit.jupiter.api.TestFactory
import tavernkit.*

class StreamTest {
    private val stallsInMidReply: MockServer.Exchange.() -> Unit = {
        beginStream()
        send(chunk("Once "))
    }

    @TestFactory
    fun `bytes may arrive one at a time, in any legal framing`() = overEachTransport({
        beginStream()
        val stream = "\uFEFF: busy\n\nevent: chunk\r\ndata: {\"chunk\":\"龙🐉\"}\r\n\r\n" +
            "event:chunk\rdata:{\"chunk\":\rdata: \"a\u2028b\"}\r\r" + DONE
        stream.toByteArray().forEach { send(byteArrayOf(it)) }
    }) {
        val turn = client.say()
        assertEquals(listOf("龙🐉", "a\u2028b"), turn.text().toList())
        assertEquals("all", turn.result().generatedText)
    }

    @TestFactory
    fun `an event of megabytes and a burst of small ones arrive whole`() = overEachTransport({
        beginStream()
        send(chunk("x".repeat(5_000_000)) + chunk("y").repeat(3000) + DONE)
    }) {
        val batches = client.say().batches().toList()
        val lengths = batches.flatten().filterIsInstance<TavernRespondStreamEvent.Chunk>().map { it.v1.chunk.length }
        assertEquals(listOf(5_000_000) + List(3000) { 1 }, lengths)
        assertTrue(batches.size < 300, "${batches.size} batches")
    }

    @TestFactory
    fun `a reply that is cut short is an error with its text`() = overEachTransport({
        beginStream()
        send(chunk("The door op"))
        hangUp()
    }) {
        val error = assertFailsWith<TavernException.Incomplete> { client.say().collect() }
        assertEquals("The door op", error.info.partialText)
        assertEquals(1, server.requests.size)
    }

    @TestFactory
    fun `silence after the headers is a timeout`() = overEachTransport(stallsInMidReply) {
        val turn = client.say(call = CallOptions(timeouts = Timeouts(idleMs = 200u)))
        assertTrue(assertFailsWith<TavernException.Timeout> { turn.collect() }.mayHaveRun)
        until { server.closedConnections == 1 }
    }

    @TestFactory
    fun `leaving the flow closes the socket`() = overEachTransport(stallsInMidReply) {
        assertEquals("Once ", client.say().text().first())
        until { server.closedConnections == 1 }
    }

    @TestFactory
    fun `cancelling the coroutine closes the socket and keeps the text`() = overEachTransport(stallsInMidReply) {
        val (turn, began) = client.say() to CompletableDeferred<Unit>()
        val reading = async { turn.collect { began.complete(Unit) } }
        began.await()
        reading.cancel()
        assertFailsWith<CancellationException> { reading.await() }
        until { server.closedConnections == 1 }
        assertEquals("Once ", assertFailsWith<TavernException.Cancelled> { turn.result() }.info.partialText)
    }

    @TestFactory
    fun `cancel interrupts a collector that is waiting`() = overEachTransport(stallsInMidReply) {
        val turn = client.say()
        val error = assertFailsWith<TavernException.Cancelled> { turn.collect { launch { turn.cancel() } } }
        assertEquals("Once ", error.info.partialText)
        until { server.closedConnections == 1 }
    }

    @TestFactory
    fun `half an emoji becomes a replacement character, both ways`() = overEachTransport({
        beginStream()
        send(chunk("hi \\ud83d!") + DONE)
    }) {
        assertEquals(listOf("hi \uFFFD!"), client.say("ok 🐉".take(4)).text().toList())
        assertEquals("{\"message\":\"ok \uFFFD\"}", server.requests.single().body)
    }

    @TestFactory
    fun `a download streams at its reader's pace`(): List<DynamicTest> {
        val (piece, pieces, sent) = Triple(ByteArray(1 shl 20), 48, AtomicLong())
        return overEachTransport({
            sent.set(0)
            send("HTTP/1.1 200 OK\r\ncontent-length: ${piece.size * pieces}\r\n")
            send("content-disposition: attachment; filename=\"../chat.jsonl\"\r\n\r\n")
            repeat(pieces) { send(piece).also { sent.addAndGet(piece.size.toLong()) } }
        }) {
            val download = client.exports().chat("s")
            assertEquals("chat.jsonl", download.head().fileName)
            delay(300)
            assertTrue(sent.get() < piece.size * pieces / 2, "${sent.get()} bytes were taken unread")
            assertEquals(piece.size * pieces, download.fold(0) { total, bytes -> total + bytes.size })
        }
    }
}
