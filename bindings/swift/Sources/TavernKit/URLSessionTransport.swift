import Foundation

#if canImport(FoundationNetworking)
    import FoundationNetworking
#endif

/// The default transport on Apple's platforms. It follows the system's trust, proxy and network policy.
public final class URLSessionTransport: HttpTransport {
    private let session: URLSession
    private let calls = CallRouter()

    /// The configuration's cache and time limits are not used: `TavernClient` has its own limits.
    public init(configuration: URLSessionConfiguration = .ephemeral) {
        let configuration = configuration.copy() as! URLSessionConfiguration
        configuration.urlCache = nil
        configuration.timeoutIntervalForResource = unlimited
        // Every streaming reply holds a connection, and the default of six would make the seventh wait.
        configuration.httpMaximumConnectionsPerHost = 1024
        session = URLSession(configuration: configuration, delegate: calls, delegateQueue: nil)
    }

    deinit { session.finishTasksAndInvalidate() }

    public func newCall(request: HttpRequest) throws -> HttpCall {
        guard let url = URL(string: request.url) else {
            throw TransportError.Connect(reason: "URLSession cannot read the URL")
        }
        var urlRequest = URLRequest(url: url)
        urlRequest.timeoutInterval = unlimited
        urlRequest.httpMethod = request.method
        urlRequest.allHTTPHeaderFields = request.headers
        urlRequest.httpBody = request.body
        #if canImport(FoundationNetworking)
            // libcurl sends a request again, even a POST, when a connection that it has used before breaks.
            urlRequest.setValue("close", forHTTPHeaderField: "connection")
        #endif

        let task = session.dataTask(with: urlRequest)
        let call = URLSessionCall(task: task)
        calls.add(call, for: task)
        task.resume()
        // URLSession tells of a connection only by sending a body. Other requests have the limit on the first byte.
        if let limit = request.connectTimeoutMs, request.body?.isEmpty == false {
            call.limitConnecting(toMilliseconds: Int(limit))
        }
        return call
    }
}

/// URLSession cannot be told to wait for ever. This is three weeks, whose milliseconds still fit in 32 bits.
private let unlimited: TimeInterval = 21 * 24 * 60 * 60

/// Hands each of the session's events to its call.
private final class CallRouter: NSObject, URLSessionDataDelegate, @unchecked Sendable {
    private let lock = NSLock()
    private var calls: [Int: URLSessionCall] = [:]

    func add(_ call: URLSessionCall, for task: URLSessionTask) {
        lock.withLock { calls[task.taskIdentifier] = call }
    }

    private func call(for task: URLSessionTask) -> URLSessionCall? {
        lock.withLock { calls[task.taskIdentifier] }
    }

    func urlSession(
        _: URLSession, task: URLSessionTask, didSendBodyData _: Int64, totalBytesSent _: Int64,
        totalBytesExpectedToSend _: Int64
    ) {
        call(for: task)?.connected()
    }

    func urlSession(
        _: URLSession, task: URLSessionTask, willPerformHTTPRedirection response: HTTPURLResponse,
        newRequest _: URLRequest, completionHandler: @escaping @Sendable (URLRequest?) -> Void
    ) {
        // First, since the client cancels the task on hearing of this, and on Linux an answer after that is fatal.
        completionHandler(nil)
        call(for: task)?.received(response)
    }

    #if canImport(FoundationNetworking)
        /// Here a 401 that asks for a password is never completed, though its whole body has been delivered.
        func urlSession(
            _: URLSession, task: URLSessionTask, didReceive _: URLAuthenticationChallenge,
            completionHandler: @escaping @Sendable (URLSession.AuthChallengeDisposition, URLCredential?) -> Void
        ) {
            lock.withLock { calls.removeValue(forKey: task.taskIdentifier) }?.ended(with: nil)
            completionHandler(.cancelAuthenticationChallenge, nil)
        }
    #endif

    func urlSession(
        _: URLSession, dataTask: URLSessionDataTask, didReceive response: URLResponse,
        completionHandler: @escaping @Sendable (URLSession.ResponseDisposition) -> Void
    ) {
        completionHandler(.allow)
        if let response = response as? HTTPURLResponse { call(for: dataTask)?.received(response) }
    }

    func urlSession(_: URLSession, dataTask: URLSessionDataTask, didReceive data: Data) {
        call(for: dataTask)?.received(data)
    }

    func urlSession(_: URLSession, task: URLSessionTask, didCompleteWithError error: Error?) {
        lock.withLock { calls.removeValue(forKey: task.taskIdentifier) }?.ended(with: error)
    }
}
