import Foundation

#if canImport(FoundationNetworking)
    import FoundationNetworking
#endif

/// One request. URLSession pushes what arrives, and the client pulls it.
final class URLSessionCall: HttpCall, @unchecked Sendable {
    /// How far the socket is read ahead of the client.
    #if canImport(FoundationNetworking)
        private static let bytesAhead = Int.max  // Resuming a task here would send its request again.
    #else
        private static let bytesAhead = 2 << 20
    #endif

    /// Failures that can only come before the request is sent.
    private static let unconnected: Set<URLError.Code> = [
        .badURL, .unsupportedURL, .cannotFindHost, .dnsLookupFailed, .cannotConnectToHost,
        .appTransportSecurityRequiresSecureConnection, .serverCertificateUntrusted, .serverCertificateHasBadDate,
        .serverCertificateHasUnknownRoot, .serverCertificateNotYetValid,
    ]

    private let task: URLSessionDataTask
    private let lock = NSLock()
    private var isConnected = false
    private var gaveUpConnecting = false
    private var head: HttpResponse?
    private var unread = Data()
    private var isSuspended = false
    private var end: Result<Void, TransportError>?
    private var reader: CheckedContinuation<Void, Never>?

    init(task: URLSessionDataTask) {
        self.task = task
    }

    func response() async throws -> HttpResponse {
        await wait { head != nil }
        return try lock.withLock {
            if let head { return head }
            try end?.get()
            throw TransportError.Interrupted(reason: "the answer is not HTTP")
        }
    }

    func read() async throws -> Data? {
        await wait { !unread.isEmpty }
        return try lock.withLock {
            if unread.isEmpty {
                try end?.get()
                return nil
            }
            if isSuspended { task.resume() }
            isSuspended = false
            defer { unread = Data() }
            return unread
        }
    }

    func cancel() {
        task.cancel()
    }

    func limitConnecting(toMilliseconds limit: Int) {
        DispatchQueue.global().asyncAfter(deadline: .now() + .milliseconds(limit)) { [weak self] in
            self?.giveUpUnlessConnected()
        }
    }

    private func giveUpUnlessConnected() {
        let givesUp = lock.withLock {
            gaveUpConnecting = !isConnected
            return gaveUpConnecting
        }
        if givesUp { task.cancel() }
    }

    func connected() {
        lock.withLock { isConnected = true }
    }

    func received(_ response: HTTPURLResponse) {
        let headers = response.allHeaderFields.map { ("\($0.key)", "\($0.value)") }
        update {
            isConnected = true
            head = HttpResponse(status: Int32(response.statusCode), headers: Dictionary(headers) { first, _ in first })
        }
    }

    func received(_ data: Data) {
        update {
            unread.append(data)
            if unread.count >= Self.bytesAhead, !isSuspended {
                isSuspended = true
                task.suspend()
            }
        }
    }

    func ended(with error: Error?) {
        update { end = error.map { .failure(failure(for: $0)) } ?? .success(()) }
    }

    private func failure(for error: Error) -> TransportError {
        let reason = error.localizedDescription
        if isConnected { return .Interrupted(reason: reason) }
        if gaveUpConnecting { return .ConnectTimeout(reason: "no connection within the time limit") }
        let wasNotSent = (error as? URLError).map { Self.unconnected.contains($0.code) } ?? false
        return wasNotSent ? .Connect(reason: reason) : .Interrupted(reason: reason)
    }

    /// Returns once `isReady`, or once the call has ended, which cancelling it also brings about.
    private func wait(until isReady: () -> Bool) async {
        while !lock.withLock({ isReady() || end != nil }) {
            await withCheckedContinuation { continuation in
                lock.withLock {
                    if isReady() || end != nil { continuation.resume() } else { reader = continuation }
                }
            }
        }
    }

    private func update(_ change: () -> Void) {
        lock.withLock {
            change()
            reader?.resume()
            reader = nil
        }
    }
}
