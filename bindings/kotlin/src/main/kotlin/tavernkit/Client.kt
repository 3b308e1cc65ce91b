package tavernkit

internal val sharedTransport by lazy { OkHttpTransport() }

/**
 * A client for the server at [baseUrl]. It sends nothing until it is called, and can be shared by all threads.
 *
 * @param apiKey An API key, a client key or a token.
 * @param headerProvider Asked on each attempt, and with `rejected` after the server refuses the credentials.
 */
fun TavernClient(
    baseUrl: String,
    apiKey: String? = null,
    headers: Map<String, String> = emptyMap(),
    timeouts: Timeouts = Timeouts(),
    retry: RetryPolicy = RetryPolicy(),
    limits: Limits = Limits(),
    transport: HttpTransport = sharedTransport,
    logger: ((LogEntry) -> Unit)? = null,
    headerProvider: (suspend (rejected: Boolean) -> Map<String, String>)? = null,
) = TavernClient(
    ClientSettings(baseUrl, apiKey, headers, timeouts, retry, limits),
    transport,
    headerProvider?.let { provide ->
        object : HeaderProvider {
            override suspend fun headers(rejected: Boolean) = provide(rejected)
        }
    },
    logger?.let { write ->
        object : CallLogger {
            override fun log(entry: LogEntry) = write(entry)
        }
    },
)
