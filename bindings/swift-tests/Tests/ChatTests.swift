import Foundation
import TavernKit
import XCTest

private let scenario = parseJsonValue(
    try! String(contentsOfFile: environment("TAVERN_CASES") + "/chat.json", encoding: .utf8))

private func tokens(_ limit: Int64) -> ChatTurnOptions { .init(generationParams: .init(maxOutputTokens: .set(limit))) }

final class ChatTests: XCTestCase {
    func testTheScenarioOfEveryLanguage() async throws {
        let server = try TavernServe()
        defer { server.close() }
        let embedded = try EmbeddedServer(options: .init(), http: defaultTransport())
        for script in scenario["chats"]!.array! {
            try await play(script, TavernClient(baseUrl: server.url, transport: URLSessionTransport()))
            try await play(script, embedded.client())
        }
    }

    func testATurnOutlivesItsReadersAndALaterChatGivesItsTextBack() async throws {
        try await onEachServer({ $0.speak("Once ", finishes: false) }) { client, model in
            var options = ChatOptions(sessionId: try await client.session(with: #"{"name": "Ira"}"#))
            let chat = try client.chat(options)
            let sent = Task { await chat.send("A story") }
            let saved = await chat.snapshots.first { $0.pending?.text.hasPrefix("Once") == true }?.unconfirmed?.toJson()
            sent.cancel()
            expect(chat.snapshot.status, .streaming)
            chat.dispose()
            expect(await sent.value, false)
            expect(try await chat.snapshots.all().last?.status, .closed)
            try await until { model.closedConnections == 1 }

            options.unconfirmed = try chatTurnFromJson(text: XCTUnwrap(saved))
            let later = try client.chat(options)
            try await until { later.snapshot.unsent?.input == "A story" }
            expect(model.requests.count, 1)
        }
    }

    func testAChatThatIsReleasedEnds() async throws {
        let client = try EmbeddedServer(options: .init(), http: defaultTransport()).client()
        let snapshots = try await client.chat(.init(sessionId: client.sessions().create().id)).snapshots
        expect(try await snapshots.all().last?.status, .closed)
    }

    private func play(_ script: JSONValue, _ client: TavernClient) async throws {
        let session = try await client.session(
            with: String(decoding: JSONEncoder().encode(scenario["card"]), as: UTF8.self))
        let given = scenario["options"]!
        var options = ChatOptions(
            defaults: tokens(given["defaults"]!["generationParams"]!["maxOutputTokens"]!.int!),
            pageSize: UInt32(given["pageSize"]!.int!))
        if script["temporary"] == true {
            options.conversationId = try await client.sessions()
                .createTemporaryConversation(sessionId: session, input: .init(purpose: "test")).id
        } else {
            options.sessionId = session
        }
        var chat = try client.chat(options)

        for step in script["steps"]!.array! {
            let text = String(repeating: step["text"]?.string ?? "", count: Int(step["times"]?.int ?? 1))
            var done: Bool?
            switch step["do"]!.string! {
            case "open":
                chat = try client.chat(options)
                try await until { chat.snapshot.status == .idle }
            case "send": done = await chat.send(text)
            case "sendAndStop":
                let sent = Task { [chat] in await chat.send(text, options: tokens(100_000)) }
                try await until { chat.snapshot.pending?.text.isEmpty == false }
                chat.stop()
                done = await sent.value
            case "sendElsewhere":
                let turn = SessionRespondFields(generationParams: .init(maxOutputTokens: 3), message: text)
                _ = try await client.sessions().respond(sessionId: session, options: turn)
            case "selectPage":
                done = await chat.selectPage(
                    floorId: chat.snapshot.messages.last!.floorId, version: UInt32(step["version"]!.int!))
            case "regenerate": done = await chat.regenerate()
            case "loadEarlier": done = await chat.loadEarlier()
            case "refresh": done = await chat.refresh()
            case let other: throw Unmet(expectation: "a known step, not \(other)")
            }
            let snapshot = chat.snapshot
            let shown: [String: Any] = [
                "messages": snapshot.messages.map {
                    "\($0.role) \($0.version)/\($0.versionCount): \($0.content.trimmingCharacters(in: .whitespacesAndNewlines))"
                },
                "hasEarlier": snapshot.hasEarlier,
                "unsent": snapshot.unsent?.input == text,
                "error": snapshot.error?.kind as Any,
            ]
            expect(differences(step["do"]!.string!, step["snapshot"]!, shown), [])
            expect(done, step["done"]?.bool)
            XCTAssert(snapshot.status == .idle && snapshot.pending == nil && snapshot.unconfirmed == nil, "\(snapshot)")
        }
    }
}
