import Foundation

extension TavernClient {
    /// A client for the server at `baseUrl`. It sends nothing until it is called, and can be shared by all tasks.
    ///
    /// - Parameters:
    ///   - apiKey: An API key, a client key or a token.
    ///   - transport: By default URLSession, and on Linux reqwest.
    ///   - headerProvider: Asked on each attempt, and with `rejected` after the server refuses the credentials.
    public convenience init(
        baseUrl: String,
        apiKey: String? = nil,
        headers: [String: String] = [:],
        timeouts: Timeouts = Timeouts(),
        retry: RetryPolicy = RetryPolicy(),
        limits: Limits = Limits(),
        transport: HttpTransport? = nil,
        headerProvider: (@Sendable (_ rejected: Bool) async throws -> [String: String])? = nil,
        logger: (@Sendable (LogEntry) -> Void)? = nil
    ) throws {
        try self.init(
            settings: ClientSettings(
                baseUrl: baseUrl, apiKey: apiKey, headers: headers, timeouts: timeouts, retry: retry, limits: limits),
            transport: transport ?? defaultTransport(),
            headerProvider: headerProvider.map(ClosureProvider.init),
            logger: logger.map(ClosureLogger.init)
        )
    }
}

#if os(Linux)
    // Foundation's URLSession cannot slow a download here, and traps on some 401 answers.
    public func defaultTransport() throws -> HttpTransport { try reqwestTransport() }
#else
    private let sharedTransport = URLSessionTransport()

    public func defaultTransport() throws -> HttpTransport { sharedTransport }
#endif

private final class ClosureProvider: HeaderProvider {
    private let provide: @Sendable (Bool) async throws -> [String: String]

    init(_ provide: @escaping @Sendable (Bool) async throws -> [String: String]) { self.provide = provide }

    func headers(rejected: Bool) async throws -> [String: String] { try await provide(rejected) }
}

private final class ClosureLogger: CallLogger {
    private let write: @Sendable (LogEntry) -> Void

    init(_ write: @escaping @Sendable (LogEntry) -> Void) { self.write = write }

    func log(entry: LogEntry) { write(entry) }
}
