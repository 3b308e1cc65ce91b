/// A reply as it streams. The request is sent when it is first read, and leaving early stops the turn.
public protocol Turn: BatchedSequence where Element == TavernRespondStreamEvent {
    associatedtype Outcome

    /// Passes over any remaining events, and gives the outcome of the turn.
    func result() async throws -> Outcome

    /// The pieces of text that have arrived, or nil at the end. It passes over other events.
    func nextText() async throws -> [String]?
}

extension Turn {
    /// Only the pieces of the reply's text.
    public var text: MappedBatches<String> {
        MappedBatches(nextBatch: { try await self.nextText() }, cancel: { self.cancel() })
    }
}
