import Foundation

/// An HTTP server on a loopback socket, which sends exactly the bytes that a test gives it.
final class MockServer: @unchecked Sendable {
    struct Request {
        let line: String
        let headers: [String: String]
        let body: String
    }

    /// One request's connection. To stall, return without finishing the answer.
    struct Exchange {
        let request: Request
        /// From 0, over all connections.
        let number: Int
        fileprivate let socket: Int32

        @discardableResult
        func send(_ bytes: some Collection<UInt8>) -> Bool {
            write(socket, Array(bytes), bytes.count) == bytes.count
        }

        func send(_ text: String) { send(text.utf8) }

        func answer(_ body: String, status: Int = 200, type: String = "application/json", headers: String = "") {
            let headers = headers + (request.headers["connection"] == "close" ? "connection: close\r\n" : "")
            send(
                "HTTP/1.1 \(status) X\r\ncontent-type: \(type)\r\ncontent-length: \(body.utf8.count)\r\n\(headers)\r\n\(body)"
            )
        }

        func beginStream(type: String = "text/event-stream") {
            send("HTTP/1.1 200 OK\r\ncontent-type: \(type)\r\nconnection: close\r\n\r\n")
        }

        func hangUp() { shutdown(socket, Int32(SHUT_RDWR)) }
    }

    let url: String
    private let listener: Int32
    private let stoppedAccepting = DispatchSemaphore(value: 0)
    private let state = Locked((requests: [Request](), closed: 0))

    var requests: [Request] { state.value.requests }
    var closedConnections: Int { state.value.closed }

    init(_ answer: @escaping @Sendable (Exchange) -> Void) {
        signal(SIGPIPE, SIG_IGN)
        #if os(Linux)
            listener = socket(AF_INET, Int32(SOCK_STREAM.rawValue), 0)
        #else
            listener = socket(AF_INET, SOCK_STREAM, 0)
        #endif
        var address = sockaddr_in()
        address.sin_family = sa_family_t(AF_INET)
        address.sin_addr.s_addr = inet_addr("127.0.0.1")
        var size = socklen_t(MemoryLayout<sockaddr_in>.size)
        withUnsafeMutableBytes(of: &address) { [listener] bytes in
            let address = bytes.baseAddress!.assumingMemoryBound(to: sockaddr.self)
            precondition(bind(listener, address, size) == 0 && listen(listener, 128) == 0)
            getsockname(listener, address, &size)
        }
        url = "http://127.0.0.1:\(UInt16(bigEndian: address.sin_port))"

        Thread.detachNewThread { [listener, state, stoppedAccepting] in
            defer { stoppedAccepting.signal() }
            while case let socket = accept(listener, nil, nil), socket >= 0 {
                Thread.detachNewThread {
                    while let request = Self.read(socket) {
                        let number = state.update {
                            $0.requests.append(request); return $0.requests.count - 1
                        }
                        answer(Exchange(request: request, number: number, socket: socket))
                    }
                    release(socket)
                    state.update { $0.closed += 1 }
                }
            }
        }
    }

    deinit {
        close()
        stoppedAccepting.wait()
        release(listener)
    }

    /// Refuses further connections.
    func close() { shutdown(listener, Int32(SHUT_RDWR)) }

    private static func read(_ socket: Int32) -> Request? {
        var head = [UInt8]()
        var byte: UInt8 = 0
        while head.suffix(4) != [13, 10, 13, 10] {
            guard recv(socket, &byte, 1, 0) == 1 else { return nil }
            head.append(byte)
        }
        let lines = String(decoding: head.dropLast(4), as: UTF8.self).components(separatedBy: "\r\n")
        var headers = [String: String]()
        for parts in lines.dropFirst().map({ $0.split(separator: ":", maxSplits: 1, omittingEmptySubsequences: false) })
        {
            headers[parts[0].lowercased()] = parts[1].trimmingCharacters(in: .whitespaces)
        }
        var body = [UInt8](repeating: 0, count: headers["content-length"].flatMap(Int.init) ?? 0)
        if !body.isEmpty { recv(socket, &body, body.count, Int32(MSG_WAITALL)) }
        return Request(line: lines[0], headers: headers, body: String(decoding: body, as: UTF8.self))
    }
}

private func release(_ socket: Int32) { close(socket) }

final class Locked<Value>: @unchecked Sendable {
    private let lock = NSLock()
    private var stored: Value

    init(_ value: Value) { stored = value }

    var value: Value { lock.withLock { stored } }

    @discardableResult
    func update<Result>(_ change: (inout Value) -> Result) -> Result { lock.withLock { change(&stored) } }
}
