import Foundation
import TavernKit
import XCTest

@Sendable private func stallInMidReply(_ exchange: MockServer.Exchange) {
    exchange.beginStream()
    exchange.send(chunk("Once "))
}

final class StreamTests: XCTestCase {
    func testBytesMayArriveOneAtATimeInAnyLegalFraming() async throws {
        try await overEachTransport { exchange in
            exchange.beginStream()
            let stream =
                "\u{FEFF}: busy\n\nevent: chunk\r\ndata: {\"chunk\":\"龙🐉\"}\r\n\r\n"
                + "event:chunk\rdata:{\"chunk\":\rdata: \"a\u{2028}b\"}\r\r" + chunk("\u{FEFF}c") + done
            for byte in stream.utf8 { exchange.send([byte]) }
        } test: { rig in
            let turn = rig.client.say()
            expect(try await turn.text.all(), ["龙🐉", "a\u{2028}b", "\u{FEFF}c"])
            expect(try await turn.result().generatedText, "all")
        }
    }

    func testAnEventOfMegabytesAndABurstOfSmallOnesArriveWhole() async throws {
        try await overEachTransport { exchange in
            exchange.beginStream()
            exchange.send(
                chunk(String(repeating: "x", count: 5_000_000)) + String(repeating: chunk("y"), count: 3000) + done)
        } test: { rig in
            let batches = try await rig.client.say().batches.all()
            let lengths = batches.joined().compactMap {
                if case .chunk(let piece) = $0 { piece.chunk.utf8.count } else { nil }
            }
            expect(lengths, [5_000_000] + Array(repeating: 1, count: 3000))
            XCTAssertLessThan(batches.count, 300)
        }
    }

    func testAReplyThatIsCutShortIsAnErrorWithItsText() async throws {
        try await overEachTransport { exchange in
            stallInMidReply(exchange)
            exchange.hangUp()
        } test: { rig in
            expect(try await failure(.incomplete) { try await rig.client.say().all() }.info.partialText, "Once ")
            expect(rig.server.requests.count, 1)
        }
    }

    func testSilenceAfterTheHeadersIsATimeout() async throws {
        try await overEachTransport(stallInMidReply) { rig in
            let turn = rig.client.say(call: CallOptions(timeouts: Timeouts(idleMs: 200)))
            expect(try await failure(.timeout) { try await turn.all() }.mayHaveRun, true)
            try await until { rig.server.closedConnections == 1 }
        }
    }

    func testLeavingTheLoopClosesTheSocketAndKeepsTheText() async throws {
        try await overEachTransport(stallInMidReply) { rig in
            let turn = rig.client.say()
            for try await _ in turn { break }
            try await until { rig.server.closedConnections == 1 }
            expect(try await failure(.cancelled) { try await turn.result() }.info.partialText, "Once ")
        }
    }

    func testCancellingTheTaskClosesTheSocket() async throws {
        try await overEachTransport(stallInMidReply) { rig in
            let (turn, began) = (rig.client.say(), Locked(false))
            let reading = Task { for try await _ in turn { began.update { $0 = true } } }
            try await until { began.value }
            await expectCancelled(reading)
            try await until { rig.server.closedConnections == 1 }
        }
    }

    func testCancelInterruptsALoopThatIsWaiting() async throws {
        try await overEachTransport(stallInMidReply) { rig in
            let turn = rig.client.say()
            let error = try await failure(.cancelled) { try await turn.map { _ in Task { turn.cancel() } }.all() }
            expect(error.info.partialText, "Once ")
            try await until { rig.server.closedConnections == 1 }
        }
    }

    func testHalfAnEmojiBecomesAReplacementCharacter() async throws {
        try await overEachTransport { exchange in
            exchange.beginStream()
            exchange.send(chunk(#"hi \ud83d!"#) + done)
        } test: { rig in
            expect(try await rig.client.say().text.all(), ["hi \u{FFFD}!"])
        }
    }

    func testADownloadStreamsAtItsReadersPace() async throws {
        let (piece, pieces, sent) = ([UInt8](repeating: 0, count: 1 << 20), 48, Locked(0))
        try await overEachTransport { exchange in
            sent.update { $0 = 0 }
            exchange.send("HTTP/1.1 200 OK\r\ncontent-length: \(piece.count * pieces)\r\n")
            exchange.send("content-disposition: attachment; filename=\"../chat.jsonl\"\r\n\r\n")
            for _ in 0..<pieces where exchange.send(piece) { sent.update { $0 += 1 } }
        } test: { rig in
            let download = rig.client.exports().chat(sessionId: "s")
            expect(try await download.head().fileName, "chat.jsonl")
            // On Linux URLSession cannot be slowed, which is why it is not the default there.
            if try type(of: rig.transport) == type(of: defaultTransport()) {
                try await Task.sleep(nanoseconds: 300_000_000)
                XCTAssertLessThan(sent.value, pieces / 2)
            }
            expect(try await download.reduce(0) { $0 + $1.count }, piece.count * pieces)
        }
    }
}
