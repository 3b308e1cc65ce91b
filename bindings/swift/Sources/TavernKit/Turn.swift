/// A reply as it streams. The request is sent when it is first read, and leaving early stops the turn.
public protocol Turn: BatchedSequence where Element == TavernRespondStreamEvent {
    associatedtype Outcome

    /// Passes over any remaining events, and gives the outcome of the turn.
    func result() async throws -> Outcome
}

extension Turn {
    /// Only the pieces of the reply's text.
    public var text: MappedBatches<String> {
        mapBatches { events in
            events.compactMap { event in
                if case .chunk(let piece) = event { piece.chunk } else { nil }
            }
        }
    }
}
