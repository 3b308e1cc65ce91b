import Foundation
import TavernKit
import XCTest

let healthy = #"{"ok":true,"service":"tavern","database":"ready"}"#

let done =
    "event: done\ndata: "
    + #"{"floor_id":"f","floor_no":1,"generated_text":"all","summaries":[],"total_usage":{}}"# + "\n\n"

func chunk(_ text: String) -> String { "event: chunk\ndata: {\"chunk\":\"\(text)\"}\n\n" }

func environment(_ name: String) -> String { ProcessInfo.processInfo.environment[name]! }

extension TavernClient {
    func say(_ message: String = "Hello", in session: String = "s", call: CallOptions? = nil) -> SessionsRespondStream {
        sessions().respondStream(sessionId: session, options: SessionRespondFields(message: message), call: call)
    }
}

extension AsyncSequence {
    func all() async throws -> [Element] { try await reduce(into: []) { $0.append($1) } }

    func first() async throws -> Element? { try await first { _ in true } }
}

struct Rig {
    let server: MockServer
    let transport: HttpTransport
    let client: TavernClient
}

/// Runs a test for each transport that is shipped. Its server does as `respond` says.
func overEachTransport(
    _ respond: @escaping @Sendable (MockServer.Exchange) -> Void, test: (Rig) async throws -> Void
) async throws {
    for transport in [URLSessionTransport(), try reqwestTransport()] {
        let server = MockServer(respond)
        defer { server.close() }
        let client = try TavernClient(baseUrl: server.url, retry: RetryPolicy(baseDelayMs: 1), transport: transport)
        try await test(Rig(server: server, transport: transport, client: client))
    }
}

struct Unmet: Error { let expectation: String }

func until(file: StaticString = #filePath, line: UInt = #line, _ condition: () async throws -> Bool) async throws {
    let deadline = Date() + 60
    while try await !condition() {
        guard Date() < deadline else { throw Unmet(expectation: "the condition at \(file):\(line)") }
        try await Task.sleep(nanoseconds: 5_000_000)
    }
}

@discardableResult
func failure(
    _ kind: ErrorKind, saying part: String? = nil, file: StaticString = #filePath, line: UInt = #line,
    _ work: () async throws -> Any?
) async throws -> TavernError {
    do {
        _ = try await work()
    } catch let error as TavernError {
        XCTAssertEqual(error.kind, kind, "\(error)", file: file, line: line)
        XCTAssert(part.map(error.description.contains) ?? true, "\(error)", file: file, line: line)
        return error
    }
    throw Unmet(expectation: "an error at \(file):\(line)")
}

/// XCTest's own cannot take what must be awaited.
func expect<Value: Equatable>(_ actual: Value, _ expected: Value, file: StaticString = #filePath, line: UInt = #line) {
    XCTAssertEqual(actual, expected, file: file, line: line)
}

func expectCancelled<Value>(_ task: Task<Value, Error>, file: StaticString = #filePath, line: UInt = #line) async {
    task.cancel()
    let outcome = await task.result
    XCTAssertThrowsError(try outcome.get(), file: file, line: line) {
        XCTAssert($0 is CancellationError, "\($0)", file: file, line: line)
    }
}
