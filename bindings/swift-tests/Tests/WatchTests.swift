import TavernKit
import XCTest

private func event(_ sequence: Int) -> String {
    #"""
    id: \#(sequence)
    data: {"id":"e\#(sequence)","workspace_id":"w","project_id":"p","sequence":\#(sequence),"type":"floor.committed",
    data: "visibility":"project","source":"api","payload":{},"created_at":1}\#n\#n
    """#
}

private func job(_ status: String) -> String {
    #"""
    {"data":{"id":"j","job_kind":"restore_core_assets","status":"\#(status)","phase":"collecting",
    "progress_current":1,"attempt_count":1,"max_attempts":3,"available_at":1,"created_at":1,"updated_at":1}}
    """#
}

final class WatchTests: XCTestCase {
    func testWatchingReconnectsDropsRepeatsAndClosesWhenItIsLeft() async throws {
        try await overEachTransport { exchange in
            exchange.beginStream()
            exchange.send(event(exchange.number + 1) + event(exchange.number + 2))
            if exchange.number == 0 { exchange.hangUp() }
        } test: { rig in
            let updates = rig.client.projects().watchEvents(projectId: "p")
            let sequences = updates.compactMap { if case .event(let event) = $0 { event.sequence } else { nil } }
            expect(try await sequences.prefix(3).all(), [1, 2, 3])
            try await until { rig.server.closedConnections == 2 }
        }
    }

    func testAJobIsFollowedToItsEndWhichMayBeAFailure() async throws {
        try await overEachTransport({ $0.answer(job(["running", "succeeded", "dead_letter"][$0.number])) }) { rig in
            let wait = { rig.client.backupJobs().wait(jobId: "j", options: JobWaitOptions(intervalMs: 1)) }
            expect(try await wait().all().map(\.status), [.running, .succeeded])

            let failing = wait().makeAsyncIterator()
            expect(try await failing.next()?.status, .deadLetter)
            expect(try await failure(.api) { try await failing.next() }.code, "job_failed")
        }
    }
}
