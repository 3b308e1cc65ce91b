import Foundation
import TavernKit
import XCTest

private let card = #"{"name": "Ira", "first_mes": "Who knocks?"}"#

final class ScenarioTests: XCTestCase {
    func testImportStreamCancelAndReadBack() async throws {
        try await onEachServer {
            $0.number == 0 ? $0.speak("Come ", "in 🐉") : $0.speak("Once ", finishes: false)
        } test: { client, model in
            let session = try await client.session(with: card)
            let first = client.say("A friend", in: session)
            expect(try await first.text.all().joined(), "Come in 🐉")
            expect(try await first.result().generatedText, "Come in 🐉")

            var floor: String?
            for try await event in client.say("A story", in: session) {
                if case .start(let start) = event { floor = start.floorId }
                if case .chunk = event { break }
            }
            // The server hangs up on its model only because our socket to it has closed.
            try await until { model.closedConnections == 2 }
            try await until { try await client.floors().getDetail(floorId: XCTUnwrap(floor)).state == .failed }

            let timeline = try await client.sessions().timeline(sessionId: session)
            expect(
                buildTimelineMessages(floors: timeline.floors).map(\.content), ["Who knocks?", "A friend", "Come in 🐉"])

            let missing = try await failure(.api) {
                try await client.sessions().getDetail(sessionId: "no such session")
            }
            expect(missing.status, 404)
            expect(missing.code, "not_found")
            expect(mapApiErrorToUiState(error: missing.info).retryable, false)
        }
    }

    func testAServerInProcessKeepsItsDataInItsFolder() async throws {
        let folder = FileManager.default.temporaryDirectory.appendingPathComponent(UUID().uuidString)
        defer { try? FileManager.default.removeItem(at: folder) }
        let open = { try EmbeddedServer(options: EmbeddedOptions(folder: folder.path), http: defaultTransport()) }
        let first = try open()
        let session = try await first.client().session(with: card)
        await first.shutDown()
        try await failure(.api) { try await first.client().sessions().create() }
        let client = try TavernClient(baseUrl: "http://embedded", transport: open().transport())
        expect(try await client.sessions().list().map(\.id), [session])
    }

    func testAFileThatIsNotACardIsRefusedWithTheCause() async throws {
        try await failure(.invalidInput, saying: "JSON") { try readCard(file: Data(#"{"name":"#.utf8)) }
    }
}
