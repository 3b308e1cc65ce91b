import Foundation

/// A value that one task changes, and those who read it.
final class SharedState<Value: Sendable>: @unchecked Sendable {
    private typealias Reader = AsyncStream<Value>.Continuation

    private let lock = NSLock()
    private var current: Value
    /// Nil once it has finished.
    private var readers: [UUID: Reader]? = [:]

    init(_ value: Value) { current = value }

    var value: Value { lock.withLock { current } }

    var values: AsyncStream<Value> { AsyncStream(bufferingPolicy: .bufferingNewest(1)) { subscribe($0) } }

    func change(_ change: (inout Value) -> Void) {
        let (value, readers) = lock.withLock {
            change(&current)
            return (current, self.readers)
        }
        // Outside the lock, which a reader's cancellation takes while it holds its task's.
        readers?.values.forEach { $0.yield(value) }
    }

    func finish() {
        let readers = lock.withLock {
            defer { self.readers = nil }
            return self.readers
        }
        readers?.values.forEach { $0.finish() }
    }

    private func subscribe(_ reader: Reader) {
        let id = UUID()
        let hasEnded = lock.withLock {
            reader.yield(current)
            readers?[id] = reader
            return readers == nil
        }
        if hasEnded { return reader.finish() }
        reader.onTermination = { [self] _ in lock.withLock { readers?[id] = nil } }
    }
}
