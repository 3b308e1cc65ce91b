import Foundation

/// A chat's snapshot, and those who read it.
final class ChatState: @unchecked Sendable {
    typealias Reader = AsyncStream<ChatSnapshot>.Continuation

    private let lock = NSLock()
    private var current: ChatSnapshot
    /// Nil once the chat has ended.
    private var readers: [UUID: Reader]? = [:]

    init(_ snapshot: ChatSnapshot) { current = snapshot }

    var snapshot: ChatSnapshot { lock.withLock { current } }

    func subscribe(_ reader: Reader) {
        let id = UUID()
        let hasEnded = lock.withLock {
            reader.yield(current)
            readers?[id] = reader
            return readers == nil
        }
        if hasEnded { return reader.finish() }
        reader.onTermination = { [self] _ in lock.withLock { readers?[id] = nil } }
    }

    func apply(_ batch: [ChatPatch]) {
        let (snapshot, readers) = lock.withLock {
            for patch in batch { current.apply(patch) }
            return (current, self.readers)
        }
        // Outside the lock, which a reader's cancellation takes while it holds its task's.
        readers?.values.forEach { $0.yield(snapshot) }
    }

    func finish() {
        let readers = lock.withLock {
            defer { self.readers = nil }
            return self.readers
        }
        readers?.values.forEach { $0.finish() }
    }
}

extension ChatSnapshot {
    fileprivate mutating func apply(_ patch: ChatPatch) {
        switch patch {
        case .messages(let start, let removed, let added):
            messages.replaceSubrange(Int(start)..<Int(start + removed), with: added)
        case .append(let text, let reasoning):
            pending?.text += text
            pending?.reasoning += reasoning
        case .pending(let new): pending = new
        case .status(let new, let mayStop): (status, canStop) = (new, mayStop)
        case .earlier(let new): hasEarlier = new
        case .failure(let new): error = new
        case .unsent(let new): unsent = new
        case .unconfirmed(let new): unconfirmed = new
        }
    }
}
