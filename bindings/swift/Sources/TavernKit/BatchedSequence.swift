/// A stream from the server, to be iterated once. However the loop ends, by `break`, an error or the task's
/// cancellation, the connection is closed.
public protocol BatchedSequence: AsyncSequence, Sendable {
    /// What has arrived, or nil at the end. It waits only when nothing has.
    func nextBatch() async throws -> [Element]?

    /// Closes the connection. A loop that is still running gets `TavernError.Cancelled`.
    func cancel()
}

extension BatchedSequence {
    public func makeAsyncIterator() -> BatchIterator<Element> {
        BatchIterator(nextBatch: nextBatch, cancel: cancel)
    }

    /// The same items, as many at a time as have arrived: one redraw for a burst.
    public var batches: MappedBatches<[Element]> {
        MappedBatches(nextBatch: { try await self.nextBatch().map { [$0] } }, cancel: { self.cancel() })
    }
}

/// A stream whose items are made from another's, a batch at a time.
public struct MappedBatches<Element>: AsyncSequence, Sendable {
    let nextBatch: @Sendable () async throws -> [Element]?
    let cancel: @Sendable () -> Void

    public func makeAsyncIterator() -> BatchIterator<Element> { BatchIterator(nextBatch: nextBatch, cancel: cancel) }
}

/// A class, so that leaving the loop is noticed even while the app keeps the sequence.
public final class BatchIterator<Element>: AsyncIteratorProtocol {
    private let nextBatch: () async throws -> [Element]?
    private let cancel: () -> Void
    private var batch = [Element]().makeIterator()

    init(nextBatch: @escaping () async throws -> [Element]?, cancel: @escaping () -> Void) {
        self.nextBatch = nextBatch
        self.cancel = cancel
    }

    deinit { cancel() }

    public func next() async throws -> Element? { try await next(isolation: nil) }

    /// Stays on the caller's actor, so that a loop on the main one changes threads for a batch and not for each item.
    public func next(isolation actor: isolated (any Actor)?) async throws -> Element? {
        while true {
            if let item = batch.next() { return item }
            guard let arrived = try await nextBatch() else { return nil }
            batch = arrived.makeIterator()
        }
    }
}
