// Each feature on a usual input and on one ten times as large.

import Foundation
import TavernKit

private let text = String(repeating: "The rain 还没停, and she moves the lantern. ", count: 10)

private func chatFile(_ count: Int) -> ImportChatInput {
    .init(data: (0..<count).map { #"{"name":"Ira","is_user":\#($0 % 2 == 0),"mes":"\#(text)"}"# }.joined(separator: "\n"))
}

private func embedded() throws -> TavernClient {
    try EmbeddedServer(options: .init(model: "offline", maxChatBytes: 1 << 30), http: defaultTransport()).client()
}

/// A job says whether its result is right.
private func time(_ title: String, _ size: Int, prepare: (Int) async throws -> () async throws -> Bool) async throws {
    let jobs = [try await prepare(size), try await prepare(10 * size)]
    var times = [[Double]](repeating: [], count: 2)
    for _ in 0..<9 {
        for (at, job) in jobs.enumerated() {
            let began = Date()
            guard try await job() else { fatalError("\(title): the result is wrong") }
            times[at].append(-1000 * began.timeIntervalSinceNow)
        }
    }
    let (usual, large) = (times[0].sorted()[4], times[1].sorted()[4])
    print("| \(title) | \(size) | " + String(format: "%.2f | %.1f | %.1f |", usual, large, large / usual))
}

func reportGrowth(_ baseUrl: String) async throws {
    print("\n| Swift | usual size | ms | ms at 10 times that | growth |\n| --- | --- | --- | --- | --- |")
    try await time("buildTimelineMessages, floors", 200) { count in
        let floors = try await TavernClient(baseUrl: baseUrl).sessions().timeline(sessionId: "s1").floors
        let input = (0..<count).map { floors[$0 % floors.count] }
        return { buildTimelineMessages(floors: input).count == 2 * count }
    }
    try await time("readCard, lore entries", 200) { count in
        let entries = (0..<count).map { #"{"keys":["key\#($0)"],"content":"\#(text)"}"# }.joined(separator: ",")
        let file = Data(#"{"spec":"chara_card_v2","data":{"name":"Ira","character_book":{"entries":[\#(entries)]}}}"#.utf8)
        return { try readCard(file: file).warnings.isEmpty }
    }
    try await time("embedded: importing a chat, messages", 1000) { count in
        let (client, file) = (try embedded(), chatFile(count))
        return { if case .jsonl = try await client.imports().chat(options: file) { true } else { false } }
    }
    try await time("embedded: downloading a chat, messages", 1000) { count in
        let client = try embedded()
        guard case .jsonl(let chat) = try await client.imports().chat(options: chatFile(count)) else { return { false } }
        return {
            let download = client.exports().chat(sessionId: chat.sessionId, options: .init(format: .stJsonl))
            return try await download.reduce(0) { $0 + $1.count } > count * text.utf8.count
        }
    }
    try await time("embedded: paging, sessions", 200) { count in
        let sessions = try embedded().sessions()
        for at in 0..<count { _ = try await sessions.create(options: .init(title: "Chat \(at)")) }
        let items = pagedItems { try await sessions.list(options: .init(limit: 50), pager: $0) }
        return { try await items.reduce(0) { total, _ in total + 1 } == count }
    }
    try await time("engine: a view of a reply, deltas", 2000) { count in
        {
            let session = try await AgentSession.open(.init(model: "\(count)", baseUrl: "\(baseUrl)/v1"))
            let view = session.view()
            try await session.send(text: "Go")
            try await session.idle()
            await session.shutDown()
            for await _ in view.states {}
            return view.state.messages.count == 1
        }
    }
    try await time("engine: compaction, messages", 200) { count in
        let messages = (0..<count).map { JSONValue.object(["role": $0 % 2 == 0 ? "user" : "assistant", "content": .string(text)]) }
        let options = AgentSessionOptions(model: "short", baseUrl: "\(baseUrl)/v1", settings: ["initialMessages": .array(messages)])
        return {
            let session = try await AgentSession.open(options)
            _ = try await session.compact()
            await session.shutDown()
            return session.messages().count < count
        }
    }
}
