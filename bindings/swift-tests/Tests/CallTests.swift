import Foundation
import TavernKit
import XCTest

private let hello = SessionRespondFields(message: "Hello")

final class CallTests: XCTestCase {
    func testAServerThatNeverAnswersIsATimeout() async throws {
        try await overEachTransport({ _ in }) { rig in
            let impatient = CallOptions(timeouts: Timeouts(firstByteMs: 100), retry: RetryPolicy(maxRetries: 0))
            try await failure(.timeout, saying: "100 ms") { try await rig.client.health().get(call: impatient) }
        }
    }

    func testCancellingACallClosesItsSocket() async throws {
        try await overEachTransport({ _ in }) { rig in
            let call = Task { try await rig.client.sessions().respond(sessionId: "s", options: hello) }
            try await until { rig.server.requests.count == 1 }
            await expectCancelled(call)
            try await until { rig.server.closedConnections == 1 }
        }
    }

    func testATaskThatIsAlreadyCancelledSendsNothing() async throws {
        try await overEachTransport({ $0.answer(healthy) }) { rig in
            let call = Task {
                withUnsafeCurrentTask { $0?.cancel() }
                return try await rig.client.sessions().respond(sessionId: "s", options: hello)
            }
            await expectCancelled(call)
            _ = try await rig.client.health().get()
            expect(rig.server.requests.map(\.line), ["GET /health HTTP/1.1"])
        }
    }

    func testAPageThatIsNotTheApiIsNamed() async throws {
        try await overEachTransport {
            $0.answer("<html>Gateway down</html>", status: $0.number == 0 ? 200 : 502, type: "text/html")
        } test: { rig in
            try await failure(.decode, saying: "text/html") { try await rig.client.health().get() }
            let answer = "\(rig.server.url)/sessions/s/respond/stream gave text/html: <html>Gateway down"
            expect(try await failure(.api, saying: answer) { try await rig.client.say().all() }.status, 502)
        }
    }

    func testARefusedConnectionCannotHaveRun() async throws {
        try await overEachTransport({ _ in }) { rig in
            rig.server.close()
            expect(
                try await failure(.network, saying: "could not connect") { try await rig.client.say().all() }
                    .mayHaveRun, false)
        }
    }

    func testAWriteIsSentOnceEvenOnAConnectionThatWasUsedBefore() async throws {
        try await overEachTransport({ $0.number == 0 ? $0.answer(healthy) : $0.hangUp() }) { rig in
            _ = try await rig.client.health().get()
            expect(try await failure(.network) { try await rig.client.say().all() }.mayHaveRun, true)
            expect(rig.server.requests.count, 2)
        }
    }

    func testOnlyTheClientRetriesAndItsLogMasksTheKey() async throws {
        try await overEachTransport {
            $0.number < 2 ? $0.answer("{}", status: 503, headers: "retry-after: 0\r\n") : $0.answer(healthy)
        } test: { rig in
            let log = Locked([LogEntry]())
            let client = try TavernClient(
                baseUrl: rig.server.url, apiKey: "secret", transport: rig.transport,
                logger: { entry in log.update { $0.append(entry) } })
            _ = try await client.health().get()
            expect(rig.server.requests.map { $0.headers["authorization"] }, Array(repeating: "Bearer secret", count: 3))
            expect(log.value.filter { $0.kind == .retry }.map(\.attempt), [1, 2])
            XCTAssertFalse("\(log.value)".contains("secret"))
        }
    }

    func testARejectedTokenIsRenewed() async throws {
        try await overEachTransport {
            let hasExpired = $0.request.headers["authorization"] == "old"
            hasExpired
                ? $0.answer("{}", status: 401, headers: "www-authenticate: Bearer realm=\"api\"\r\n")
                : $0.answer(healthy)
        } test: { rig in
            let client = try TavernClient(baseUrl: rig.server.url, transport: rig.transport) { rejected in
                await Task.yield()
                return ["authorization": rejected ? "new" : "old"]
            }
            _ = try await client.health().get()
            expect(rig.server.requests.map { $0.headers["authorization"] }, ["old", "new"])
        }
    }

    func testAProviderThatThrowsFailsTheCall() async throws {
        try await overEachTransport({ _ in }) { rig in
            let client = try TavernClient(baseUrl: rig.server.url, transport: rig.transport) { _ in
                throw Unmet(expectation: "a user")
            }
            try await failure(.invalidInput, saying: "a user") { try await client.health().get() }
            expect(rig.server.requests.count, 0)
        }
    }

    func testCredentialsDoNotFollowARedirectToAnotherOrigin() async throws {
        try await overEachTransport({ $0.answer(healthy) }) { rig in
            let moved = MockServer { $0.answer("", status: 307, headers: "location: \(rig.server.url)/health\r\n") }
            let client = try TavernClient(
                baseUrl: moved.url, headers: ["x-api-key": "secret"], transport: rig.transport)
            _ = try await client.health().get()
            expect((moved.requests + rig.server.requests).map { $0.headers["x-api-key"] }, ["secret", nil])
        }
    }

    func testReqwestUsesTheProxyButNotForLoopback() async throws {
        let (proxy, local) = (MockServer { $0.answer(healthy) }, MockServer { $0.answer(healthy) })
        setenv("HTTP_PROXY", proxy.url, 1)
        defer { unsetenv("HTTP_PROXY") }
        for url in [local.url, "http://tavern.test"] {
            _ = try await TavernClient(baseUrl: url, transport: reqwestTransport()).health().get()
        }
        expect(proxy.requests.map(\.line), ["GET http://tavern.test/health HTTP/1.1"])
        expect(local.requests.count, 1)
    }

    func testAnEmptyBodyHasNoContentTypeAndIsNotParsed() async throws {
        try await overEachTransport({ $0.answer("", status: 204) }) { rig in
            for method in ["DELETE", "POST"] {
                expect(try await rig.client.fetchJson(request: RawRequest(method: method, path: "/x")), .null)
            }
            expect(rig.server.requests.map { $0.headers["content-type"] }, [nil, nil])
        }
    }

    func testARawRequestRenamesNothingAndGivesAnyStatus() async throws {
        try await overEachTransport({ $0.answer($0.request.body, status: 418) }) { rig in
            let body = #"{"snake_key":1}"#
            let answer = rig.client.fetch(
                request: RawRequest(path: "/pots/{id}", pathValues: ["id": "a/b"], body: body))
            expect(try await answer.head().status, 418)
            expect(try await answer.bytes(), Data(body.utf8))
            expect(rig.server.requests.map(\.line), ["POST /pots/a%2Fb HTTP/1.1"])
        }
    }

    func testBadInputIsRefusedBeforeSending() async throws {
        try await overEachTransport({ _ in }) { rig in
            let sessions = rig.client.sessions()
            let tooHot = SessionRespondFields(generationParams: RespondGenerationParams(temperature: 3), message: "Hi")
            try await failure(.invalidInput, saying: "temperature") {
                try await sessions.respond(sessionId: "s", options: tooHot)
            }
            try await failure(.invalidInput) {
                try await sessions.create(options: SessionsCreateInput(metadata: .double(.nan)))
            }
            try await failure(.invalidInput, saying: "http://") { try TavernClient(baseUrl: "localhost:3000") }
            expect(rig.server.requests.count, 0)
        }
    }

    func testPagesAreFetchedAsTheyAreNeeded() async throws {
        try await overEachTransport { exchange in
            let offset = (0...2).first { exchange.request.line.contains("offset=\($0)") } ?? 0
            let session = #"{"id":"s\#(offset)","status":"active","created_at":1,"updated_at":1,"deep_binding":false}"#
            exchange.answer(#"{"data":[\#(session)],"meta":{"offset":\#(offset),"has_more":\#(offset < 2)}}"#)
        } test: { rig in
            let ids = pagedItems { try await rig.client.sessions().list(pager: $0) }.map(\.id)
            expect(try await ids.first(), "s0")
            expect(rig.server.requests.count, 1)
            expect(try await ids.all(), ["s0", "s1", "s2"])
        }
    }

    func testTheOneHelperThatAsksTheServerFindsAnItemByItsPath() async throws {
        try await overEachTransport {
            let item = #""id":"i","domain_id":"d","collection_id":"c","item_key":"k","byte_size":1,"version":1"#
            $0.answer(#"{"data":{\#(item),"value_json":[7],"created_at":1,"updated_at":1}}"#)
        } test: { rig in
            let item = try await resolveItemByPath(
                client: rig.client, domainId: "d", collectionName: "notes", itemKey: "k")
            expect(item.valueJson, [7])
            XCTAssert(rig.server.requests[0].line.contains("/domains/d/items/by-key?collection_name=notes&item_key=k"))
        }
    }

    func testABackupIsRestoredFromItsBytes() async throws {
        try await overEachTransport {
            $0.answer(#"{"data":{"job_id":"j","job_kind":"restore_core_assets","status":"pending","phase":"queued"}}"#)
        } test: { rig in
            let file = #"{"snake_key":1}"#
            expect(try await rig.client.backup().createRestoreJobFromBytes(file: Data(file.utf8)).jobId, "j")
            XCTAssert(rig.server.requests[0].body.contains(#""data":\#(file)"#))
        }
    }

    func testNoCallIsKeptAfterItsEnd() async throws {
        try await overEachTransport { exchange in
            if exchange.request.line.contains("/health") { return exchange.answer(healthy) }
            exchange.beginStream()
            exchange.send(chunk("Once "))
        } test: { rig in
            let watched = WatchedTransport(rig.transport)
            let client = try TavernClient(baseUrl: rig.server.url, transport: watched)
            for _ in 0..<450 { _ = try await client.health().get() }
            let abandoned = (0..<50).map { _ in client.say() }
            for turn in abandoned { _ = try await turn.first() }
            try await until { watched.calls.value.allSatisfy { $0.call == nil } }
            try await until { rig.server.closedConnections >= abandoned.count }
            expect(watched.calls.value.count, 500)
        }
    }
}

private final class WatchedTransport: HttpTransport {
    struct Weak { weak var call: HttpCall? }

    let calls = Locked([Weak]())
    private let inner: HttpTransport

    init(_ inner: HttpTransport) { self.inner = inner }

    func newCall(request: HttpRequest) throws -> HttpCall {
        let call = try inner.newCall(request: request)
        calls.update { $0.append(Weak(call: call)) }
        return call
    }
}
