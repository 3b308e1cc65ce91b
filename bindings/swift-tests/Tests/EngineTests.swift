import Foundation
import TavernKit
import XCTest

private let schema: [String: JSONValue] = ["type": "object", "properties": ["sides": ["type": "integer"]]]

/// It calls `roll` when it is told to, and otherwise talks.
private func mockModel() -> MockServer {
    MockServer { exchange in
        guard exchange.request.body.contains(#""Roll"}]"#) else { return exchange.speak("Se", "ven 龙") }
        exchange.beginStream()
        let call = #"{"id":"a","function":{"name":"roll","arguments":{"sides":6}}}"#
        exchange.send(#"data: {"choices":[{"delta":{"tool_calls":[\#(call)]}}]}\#n\#ndata: [DONE]\#n\#n"#)
    }
}

private func shown(_ state: AgentViewState) -> [String] {
    state.messages.flatMap(\.parts).map {
        switch $0 {
        case .text(let text), .thinking(let text): text
        case .toolCall(_, _, _, let status, let result, _): result ?? "\(status)"
        }
    }
}

final class EngineTests: XCTestCase {
    func testAToolRunsOnceItIsApprovedAndTheSessionResumesFromItsStore() async throws {
        let (model, isAnswered) = (mockModel(), Locked(false))
        let folder = FileManager.default.temporaryDirectory.appendingPathComponent(UUID().uuidString).path
        defer { try? FileManager.default.removeItem(atPath: folder); model.close() }
        var options = AgentSessionOptions(
            model: "mock",
            baseUrl: model.url,
            tools: [AgentTool(name: "roll", description: "Rolls", schema: schema, handler: Callback { $0["sides"] == 6 ? "d6" : "?" })],
            approver: Callback { call in
                try await until { isAnswered.value }
                return call.name == "roll"
            },
            store: try AgentStore(folder: folder)
        )
        let session = try await AgentSession.open(options)
        let (events, view) = (session.events(), session.view())
        let mark = try await session.checkpoint(label: "empty")
        view.appendUserMessage("Roll")
        try await session.send(text: "Roll")
        try await until { view.state.status == .awaitingPermission }
        isAnswered.update { $0 = true }
        expect(await view.states.first { $0.status == .idle }.map(shown), ["Roll", "d6", "Seven 龙"])
        await session.shutDown()
        let deltas = try await events.all().compactMap { if case .textDelta(let text) = $0.kind { text } else { nil } }
        expect(deltas, ["Se", "ven 龙"])
        expect(try await failure(.api) { try await session.send(text: "More") }.code, "session_closed")

        let store = try AgentStore(folder: folder)
        (options.store, options.resume) = (store, try await store.list()[0].id)
        let resumed = try await AgentSession.open(options)
        expect(resumed.messages().map(\.role), ["user", "assistant", "tool", "assistant"])
        expect(try await resumed.compact(), .rejected(reason: "empty_history"))
        expect(try await resumed.restore(checkpointId: mark.checkpointId), .done)
        expect(resumed.messages().count, 0)
    }

    func testACallIsDeniedWithoutAYesAndAToolIsCancelledWithItsTurn() async throws {
        let (model, stage) = (mockModel(), Locked("not begun"))
        defer { model.close() }
        let handler = Callback<[String: JSONValue], String> { _ in
            stage.update { $0 = "begun" }
            defer { stage.update { $0 = "cancelled" } }
            try await Task.sleep(nanoseconds: 600_000_000_000)
            return "late"
        }
        for readOnly in [false, true] {
            let tool = AgentTool(name: "roll", description: "Rolls", schema: schema, readOnly: readOnly, handler: handler)
            let session = try await AgentSession.open(AgentSessionOptions(model: "mock", baseUrl: model.url, tools: [tool]))
            let view = session.view()
            try await session.send(text: "Roll")
            try await until { readOnly ? stage.value == "begun" : shown(view.state).first == "denied" }
            session.interrupt()
            try await until { stage.value == (readOnly ? "cancelled" : "not begun") }
        }
    }

    func testARemoteSessionFeedsTheSameViewAndItsServerIsAGateway() async throws {
        let model = mockModel()
        let server = try TavernServe(model: model)
        defer { server.close(); model.close() }
        let client = try AgentClient(baseUrl: server.url)
        let id = try await client.createSession(name: "First").sessionId
        try await client.send(sessionId: id, text: "Hello")
        let (view, lost) = (try client.view(sessionId: id), try client.view(sessionId: "nobody"))
        try await until { shown(view.state) == ["Hello", "Seven 龙"] && view.state.status == .idle }
        try await until { lost.state.lastError?.code == "SESSION_NOT_FOUND" }
        try await client.closeSession(sessionId: id)
        expect(try await client.follow(sessionId: id).all().last?.kind, .sessionEnded)

        let device = try await AgentSession.open(AgentSessionOptions(baseUrl: server.url, token: Callback { _ in "short-lived" }))
        try await device.send(text: "Hello")
        try await device.idle()
        expect(device.messages().last?.text, "Seven 龙")
    }
}
