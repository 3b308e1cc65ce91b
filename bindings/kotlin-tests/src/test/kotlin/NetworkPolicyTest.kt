import kotlin.test.*
import okhttp3.OkHttpClient
import okhttp3.tls.HandshakeCertificates
import okhttp3.tls.HeldCertificate
import tavernkit.*

class NetworkPolicyTest {
    @Test
    fun `the JVM's proxy is used, but not for loopback`() = test {
        val (proxy, local) = List(2) { MockServer { answer(HEALTHY) } }
        val settings = mapOf("http.proxyHost" to "127.0.0.1", "http.proxyPort" to proxy.url.substringAfterLast(':'))
        settings.forEach(System::setProperty)
        try {
            for (url in listOf(local.url, "http://tavern.test")) TavernClient(url).health().get()
        } finally {
            settings.keys.forEach(System::clearProperty)
        }
        assertEquals("GET http://tavern.test/health HTTP/1.1", proxy.requests.single().line)
        assertEquals(1, local.requests.size)
    }

    @Test
    fun `an unknown certificate is named, and the app's OkHttp can trust it`() = test {
        val held = HeldCertificate.Builder().addSubjectAlternativeName("127.0.0.1").build()
        val tls = HandshakeCertificates.Builder().heldCertificate(held).addTrustedCertificate(held.certificate).build()
        MockServer(tls.sslContext().serverSocketFactory) { answer(HEALTHY) }.use { server ->
            val url = server.url.replace("http", "https")
            val error = assertFailsWith<TavernException.Network> { TavernClient(url).health().get() }
            assertContains(error.message, "certification path")
            assertFalse(error.mayHaveRun)

            val trusting = OkHttpClient.Builder().sslSocketFactory(tls.sslSocketFactory(), tls.trustManager).build()
            assertEquals("tavern", TavernClient(url, transport = OkHttpTransport(trusting)).health().get().service)
        }
    }
}
