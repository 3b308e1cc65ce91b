import java.lang.ref.WeakReference
import java.util.concurrent.CopyOnWriteArrayList
import kotlin.test.*
import kotlinx.coroutines.*
import kotlinx.coroutines.flow.*
import kotlinx.serialization.json.*
import org.junit.jupiter.api.TestFactory
import tavernkit.*

class CallTest {
    @TestFactory
    fun `a server that never answers is a timeout`() = overEachTransport({}) {
        val impatient = CallOptions(timeouts = Timeouts(firstByteMs = 100u), retry = RetryPolicy(maxRetries = 0u))
        val error = assertFailsWith<TavernException.Timeout> { client.health().get(impatient) }
        assertContains(error.message, "100 ms")
    }

    @TestFactory
    fun `cancelling a call closes its socket`() = overEachTransport({}) {
        val call = launch { client.sessions().respond("s", SessionRespondFields(message = "Hello")) }
        until { server.requests.size == 1 }
        call.cancelAndJoin()
        until { server.closedConnections == 1 }
    }

    @TestFactory
    fun `a page that is not the API is named`() = overEachTransport({
        answer("<html>Gateway down</html>", status = if (number == 0) 200 else 502, type = "text/html")
    }) {
        assertContains(assertFailsWith<TavernException.Decode> { client.health().get() }.message, "text/html")
        val error = assertFailsWith<TavernException.Api> { client.say().collect() }
        assertEquals(502, error.status)
        assertContains(error.message, "${server.url}/sessions/s/respond/stream gave text/html: <html>Gateway down")
    }

    @TestFactory
    fun `a refused connection cannot have run`() = overEachTransport({}) {
        server.close()
        val error = assertFailsWith<TavernException.Network> { client.say().collect() }
        assertFalse(error.mayHaveRun)
        assertContains(error.message, "refused")
    }

    @TestFactory
    fun `a write is sent once, even on a connection that was used before`() = overEachTransport({
        if (number == 0) answer(HEALTHY) else hangUp()
    }) {
        client.health().get()
        assertTrue(assertFailsWith<TavernException.Network> { client.say().collect() }.mayHaveRun)
        assertEquals(2, server.requests.size)
    }

    @TestFactory
    fun `only the client retries, and its log masks the key`() = overEachTransport({
        if (number < 2) answer("{}", status = 503, headers = "retry-after: 0\r\n") else answer(HEALTHY)
    }) {
        val log = CopyOnWriteArrayList<LogEntry>()
        TavernClient(server.url, apiKey = "secret", transport = transport, logger = { log += it }).health().get()
        assertEquals(List(3) { "Bearer secret" }, server.requests.map { it.headers["authorization"] })
        assertEquals(listOf(1u, 2u), log.filter { it.kind == LogEntryKind.Retry }.map { it.attempt })
        assertFalse("secret" in log.toString())
    }

    @TestFactory
    fun `a rejected token is renewed`() = overEachTransport({
        val expired = request.headers["authorization"] == "old"
        if (expired) answer("{}", status = 401, headers = "www-authenticate: Bearer\r\n") else answer(HEALTHY)
    }) {
        val client = TavernClient(server.url, transport = transport) { rejected ->
            yield()
            mapOf("authorization" to if (rejected) "new" else "old")
        }
        client.health().get()
        assertEquals(listOf("old", "new"), server.requests.map { it.headers["authorization"] })
    }

    @TestFactory
    fun `a provider that throws fails the call, and a logger does not`() = overEachTransport({ answer(HEALTHY) }) {
        val signedOut = TavernClient(server.url, transport = transport) { error("signed out") }
        assertContains(assertFailsWith<TavernException> { signedOut.health().get() }.message!!, "signed out")
        TavernClient(server.url, transport = transport, logger = { error("disk full") }).health().get()
        assertEquals(1, server.requests.size)
    }

    @TestFactory
    fun `credentials do not follow a redirect to another origin`() = overEachTransport({ answer(HEALTHY) }) {
        MockServer { answer("", status = 307, headers = "location: ${server.url}/health\r\n") }.use { moved ->
            TavernClient(moved.url, headers = mapOf("x-api-key" to "secret"), transport = transport).health().get()
        }
        assertNull(server.requests.single().headers["x-api-key"])
    }

    @TestFactory
    fun `an empty body has no content type, and is not parsed`() = overEachTransport({ answer("", status = 204) }) {
        for (method in listOf("DELETE", "POST")) assertEquals(JsonNull, client.fetchJson(RawRequest(method, "/x")))
        assertEquals(listOf(null, null), server.requests.map { it.headers["content-type"] })
    }

    @TestFactory
    fun `a raw request renames nothing, and gives any status`() = overEachTransport({
        answer(request.body, status = 418)
    }) {
        val body = """{"snake_key":1}"""
        val answer = client.fetch(RawRequest(path = "/pots/{id}", pathValues = mapOf("id" to "a/b"), body = body))
        assertEquals(418 to body, answer.head().status to String(answer.bytes()))
        assertEquals("POST /pots/a%2Fb HTTP/1.1", server.requests.single().line)
    }

    @TestFactory
    fun `bad input is refused before sending`() = overEachTransport({}) {
        val params = RespondGenerationParams(temperature = NumberPatch.Set(3.0))
        val tooHot = SessionRespondFields(message = "Hi", generationParams = params)
        val error = assertFailsWith<TavernException.InvalidInput> { client.sessions().respond("s", tooHot) }
        assertContains(error.message, "temperature")
        val notJson = SessionsCreateInput(metadata = JsonPrimitive(Double.NaN))
        assertFailsWith<TavernException.InvalidInput> { client.sessions().create(notJson) }
        assertFailsWith<TavernException.InvalidInput> { TavernClient("localhost:3000") }
        assertEquals(0, server.requests.size)
    }

    @TestFactory
    fun `pages are fetched as they are needed`() = overEachTransport({
        val offset = Regex("offset=(\\d+)").find(request.line)?.groupValues?.get(1)?.toInt() ?: 0
        val session = """{"id":"s$offset","status":"active","created_at":1,"updated_at":1,"deep_binding":false}"""
        answer("""{"data":[$session],"meta":{"offset":$offset,"has_more":${offset < 2}}}""")
    }) {
        val ids = pagedItems { client.sessions().list(pager = it) }.map { it.id }
        assertEquals("s0" to 1, ids.first() to server.requests.size)
        assertEquals(listOf("s0", "s1", "s2"), ids.toList())
    }

    @TestFactory
    fun `the one helper that asks the server finds an item by its path`() = overEachTransport({
        val item = """"id":"i","domain_id":"d","collection_id":"c","item_key":"k","byte_size":1,"version":1"""
        answer("""{"data":{$item,"value_json":[7],"created_at":1,"updated_at":1}}""")
    }) {
        assertEquals(parseJsonValue("[7]"), resolveItemByPath(client, "d", "notes", "k").valueJson)
        assertContains(server.requests.single().line, "/domains/d/items/by-key?collection_name=notes&item_key=k")
    }

    @TestFactory
    fun `a backup is restored from its bytes`() = overEachTransport({
        answer("""{"data":{"job_id":"j","job_kind":"restore_core_assets","status":"pending","phase":"queued"}}""")
    }) {
        assertEquals("j", client.backup().createRestoreJobFromBytes("""{"snake_key":1}""".toByteArray()).jobId)
        assertContains(server.requests.single().body, """"data":{"snake_key":1}""")
    }

    @TestFactory
    fun `no call is kept after its end`() = overEachTransport({
        if ("/health" in request.line) return@overEachTransport answer(HEALTHY)
        beginStream()
        send(chunk("Once "))
    }) {
        val calls = CopyOnWriteArrayList<WeakReference<HttpCall>>()
        val watched = object : HttpTransport {
            override fun newCall(request: HttpRequest) =
                object : HttpCall by transport.newCall(request) {}.also { calls += WeakReference(it) }
        }
        val client = TavernClient(server.url, transport = watched)
        repeat(450) { client.health().get() }
        val abandoned = List(50) { client.say().apply { first() } }
        until { server.closedConnections >= abandoned.size }
        until { System.gc().let { calls.all { it.get() == null } } }
        assertEquals(500, calls.size)
    }
}
