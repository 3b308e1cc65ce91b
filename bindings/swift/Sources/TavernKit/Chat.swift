import Foundation

extension TavernClient {
    /// Opens a chat on its newest messages.
    public func chat(_ options: ChatOptions) throws -> Chat { Chat(try chatParts(options: options)) }
}

/// One conversation: its `snapshots` to show, and its actions. Each action gives true once it is done and the
/// snapshot shows it. A failure gives false, and is in the snapshot. A chat that is released finishes its turn.
public final class Chat: Sendable {
    private let controls: ChatControls
    private let state: SharedState<ChatSnapshot>

    init(_ parts: ChatParts) {
        controls = parts.controls
        state = SharedState(parts.snapshot)
        Task.detached { [state, patches = parts.patches] in
            while let batch = try? await patches.nextBatch() {
                state.change { snapshot in batch.forEach { snapshot.apply($0) } }
            }
            state.finish()
        }
    }

    deinit { controls.dispose(finishTurn: true) }

    public var snapshot: ChatSnapshot { state.value }

    /// The present snapshot, and each later one. A slow reader gets only the newest, and leaving stops nothing.
    public var snapshots: AsyncStream<ChatSnapshot> { state.values }

    /// Sends a message, and waits for the whole reply. Cancelling the task does not stop it: `stop` does.
    @discardableResult
    public func send(_ text: String, options: ChatTurnOptions = ChatTurnOptions()) async -> Bool {
        await controls.send(text: text, options: options)
    }

    /// Asks for another version of the last reply, which is kept if that fails.
    @discardableResult
    public func regenerate(options: ChatTurnOptions = ChatTurnOptions()) async -> Bool {
        await controls.regenerate(options: options)
    }

    /// Shows another version of a floor's message, counted from 1.
    @discardableResult
    public func selectPage(floorId: String, version: UInt32) async -> Bool {
        await controls.selectPage(floorId: floorId, version: version)
    }

    @discardableResult
    public func loadEarlier() async -> Bool { await controls.loadEarlier() }

    /// Catches up with the server, as after the phone wakes.
    @discardableResult
    public func refresh() async -> Bool { await controls.refresh() }

    /// Stops the reply. Unless the turn had committed, its input comes back in `unsent`.
    public func stop() { controls.stop() }

    /// Ends the chat: at once, or with `finishTurn` after the running turn.
    public func dispose(finishTurn: Bool = false) { controls.dispose(finishTurn: finishTurn) }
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
