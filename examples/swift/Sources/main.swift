// Streams a reply from the server at TAVERN_URL, or with none set from one in this process.

import Foundation
import TavernKit

let client =
    if let url = ProcessInfo.processInfo.environment["TAVERN_URL"] {
        try TavernClient(baseUrl: url)
    } else {
        try EmbeddedServer(options: EmbeddedOptions(), http: defaultTransport()).client()
    }

let card = try readCard(file: Data(#"{ "name": "Ira", "description": "A smuggler who talks too much." }"#.utf8))
let imported = try await client.imports().character(options: .init(payload: card.payload))

let reply = client.sessions().respondStream(
    sessionId: imported.session!.id, options: .init(message: "What are you carrying?"))
for try await piece in reply.text {
    FileHandle.standardOutput.write(Data(piece.utf8))
}
print("\n(\(try await reply.result().totalTokens) tokens)")
