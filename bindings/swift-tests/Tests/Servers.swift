import Foundation
import TavernKit

/// `tavern serve`, with its data in memory. With no `model` it has the offline one.
final class TavernServe {
    let url: String
    private let process = Process()
    private let input = Pipe()

    init(model: MockServer? = nil) throws {
        let output = Pipe()
        process.executableURL = URL(fileURLWithPath: environment("TAVERN"))
        process.arguments = "serve --memory --port 0 --exit-with-stdin".components(separatedBy: " ")
        process.environment = model.map { ["TAVERN_MODEL_URL": $0.url, "TAVERN_MODEL": "mock"] } ?? [:]
        (process.standardInput, process.standardOutput, process.standardError) = (input, output, FileHandle.nullDevice)
        try process.run()
        url = String(decoding: output.fileHandleForReading.availableData.prefix { $0 != 10 }, as: UTF8.self)
    }

    func close() { input.fileHandleForWriting.closeFile() }
}

/// Runs a test for each way to reach a real server, whose model does as `reply` says.
func onEachServer(
    _ reply: @escaping @Sendable (MockServer.Exchange) -> Void,
    test: (TavernClient, _ model: MockServer) async throws -> Void
) async throws {
    var model = MockServer(reply)
    let server = try TavernServe(model: model)
    defer { server.close() }
    try await test(TavernClient(baseUrl: server.url, transport: URLSessionTransport()), model)

    model = MockServer(reply)
    let options = EmbeddedOptions(modelUrl: model.url, model: "mock")
    try await test(EmbeddedServer(options: options, http: defaultTransport()).client(), model)
}

extension MockServer.Exchange {
    /// Answers as an OpenAI-compatible model. Unless it `finishes`, it then stays silent.
    func speak(_ pieces: String..., finishes: Bool = true) {
        beginStream()
        for piece in pieces { send("data: {\"choices\":[{\"delta\":{\"content\":\"\(piece)\"}}]}\n\n") }
        if finishes { send("data: [DONE]\n\n") }
    }
}

extension TavernClient {
    func session(with card: String) async throws -> String {
        let input = ImportsCharacterInput(payload: try readCard(file: Data(card.utf8)).payload, createSession: false)
        let character = try await imports().character(options: input)
        return try await sessions().create(options: SessionsCreateInput(characterId: character.characterId)).id
    }
}
