import Foundation
import TavernKit

let server = ProcessInfo.processInfo.environment["SERVER"]!

/// Alternates the sides in this process. Each gives a digest of what it got.
func compare(_ title: String, times: Int, kit: @escaping () async throws -> Int, peer: @escaping () async throws -> Int) async throws {
    let expected = try await peer()
    var (cpu, elapsed) = ([[Double]](repeating: [], count: 2), [[Double]](repeating: [], count: 2))
    for _ in 0..<5 {
        for (at, side) in [kit, peer].enumerated() {
            let (before, began) = (clock(), Date())
            for _ in 0..<times where try await side() != expected { fatalError("\(title): the sides disagree") }
            cpu[at].append(Double(clock() - before) / 1000)
            elapsed[at].append(-began.timeIntervalSinceNow)
        }
    }
    let (used, took) = (cpu.map { $0.sorted()[2] }, elapsed.map { $0.sorted()[2] })
    print("| \(title), \(times) times | " + String(format: "%.0f | %.0f | %.2f | %.2f |", used[0], used[1], used[1] / used[0], took[1] / took[0]))
}

/// It reads Linux's /proc.
func reportLeaks(_ client: TavernClient) async throws {
    for _ in 0..<4 {
        for _ in 0..<1000 {
            for _ in 0..<10 { _ = try await client.sessions().getDetail(sessionId: "s1") }
            for try await _ in client.sessions().respondStream(sessionId: "endless", options: .init(message: "Hello")).text { break }
        }
        try await Task.sleep(nanoseconds: 500_000_000)
        let pages = try String(contentsOfFile: "/proc/self/statm", encoding: .utf8).split(separator: " ")[1]
        let files = try FileManager.default.contentsOfDirectory(atPath: "/proc/self/fd").count
        print("After 10,000 calls and 1,000 cancelled streams: \(Int(pages)! / 256) MiB, \(files) open files")
    }
}

print("| Swift | kit, CPU ms | peer, CPU ms | peer ÷ kit, CPU | peer ÷ kit, time |\n| --- | --- | --- | --- | --- |")
for language in ["English", "Chinese"] {
    let (kit, peer) = (try TavernClient(baseUrl: "\(server)/\(language)"), Peer(baseUrl: "\(server)/\(language)"))
    try await compare("\(language) burst", times: 3) {
        let reply = kit.sessions().respondStream(sessionId: "burst", options: .init(message: "Hello"))
        var length = 0
        for try await piece in reply.text { length += piece.utf8.count }
        return try await reply.result().generatedText.utf8.count + length
    } peer: {
        var length = 0
        return try await peer.burst { length += $0.utf8.count }.utf8.count + length
    }
    try await compare("\(language) timeline", times: 20) {
        try await kit.sessions().timeline(sessionId: "s1").floors.reduce(0) { $0 + $1.messages[1].content.utf8.count }
    } peer: {
        try await peer.timeline().floors.reduce(0) { $0 + $1.messages[1].content.utf8.count }
    }
}
try await reportLeaks(TavernClient(baseUrl: "\(server)/English"))
try await reportGrowth("\(server)/English")
