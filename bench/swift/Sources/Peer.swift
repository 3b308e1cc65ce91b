// The peer: URLSession, lines split by hand, and JSONDecoder.

import Foundation

#if canImport(FoundationNetworking)
    import FoundationNetworking
#endif

struct Peer {
    struct Message: Decodable { let id, role, content, content_format: String, seq: Int }
    struct Page: Decodable { let id, page_kind: String, page_no, version: Int, is_active: Bool?, messages: [Message] }
    struct Floor: Decodable {
        let id, state: String
        let floor_no, token_in, token_out, created_at, page_count: Int
        let pages, active_pages: [Page], active_page: Page?, messages: [Message]
    }
    struct Timeline: Decodable { let floors: [Floor] }
    struct Envelope: Decodable { let data: Timeline }
    struct Chunk: Decodable { let chunk: String }
    struct Done: Decodable { let generated_text: String }

    let baseUrl: String
    private let decoder = JSONDecoder()

    func timeline() async throws -> Timeline {
        let (body, _) = try await URLSession.shared.data(from: URL(string: "\(baseUrl)/sessions/s1/timeline")!)
        return try decoder.decode(Envelope.self, from: body).data
    }

    /// It takes the body whole, which costs less than streaming it would.
    func burst(_ onChunk: (String) -> Void) async throws -> String {
        var request = URLRequest(url: URL(string: "\(baseUrl)/sessions/burst/respond/stream")!)
        request.httpMethod = "POST"
        let lines = [UInt8](try await URLSession.shared.data(for: request).0).split(separator: UInt8(ascii: "\n"))
        var reply = ""
        for at in stride(from: 0, to: lines.count, by: 2) {
            let data = Data(lines[at + 1].dropFirst("data: ".count))
            if lines[at].elementsEqual("event: chunk".utf8) { onChunk(try decoder.decode(Chunk.self, from: data).chunk) }
            if lines[at].elementsEqual("event: done".utf8) { reply = try decoder.decode(Done.self, from: data).generated_text }
        }
        return reply
    }
}
