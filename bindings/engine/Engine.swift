import Foundation

extension AgentSession {
    public static func open(_ options: AgentSessionOptions) async throws -> AgentSession {
        try await openAgentSession(options: options, http: defaultTransport())
    }

    /// The session as a screen shows it, until it ends or the view is released.
    public func view() -> AgentView { AgentView(viewPatches()) }
}

extension AgentClient {
    public convenience init(baseUrl: String, token: AgentTokenProvider? = nil) throws {
        try self.init(baseUrl: baseUrl, token: token, http: defaultTransport())
    }

    public func view(sessionId: String) throws -> AgentView { AgentView(try viewPatches(sessionId: sessionId)) }
}

/// A closure as a tool's handler, an approver or a token provider: `handler: Callback { args in "done" }`.
public final class Callback<Input, Output>: Sendable {
    fileprivate let body: @Sendable (Input) async throws -> Output

    public init(_ body: @escaping @Sendable (Input) async throws -> Output) { self.body = body }
}

extension Callback: AgentToolHandler where Input == [String: JSONValue], Output == String {
    public func execute(args: [String: JSONValue]) async throws -> String { try await body(args) }
}

extension Callback: AgentApprover where Input == AgentToolCall, Output == Bool {
    public func approve(call: AgentToolCall) async throws -> Bool { try await body(call) }
}

extension Callback: AgentTokenProvider where Input == Bool, Output == String {
    public func token(rejected: Bool) async throws -> String { try await body(rejected) }
}

public final class AgentView: Sendable {
    private let patches: AgentViewPatches
    private let shared: SharedState<AgentViewState>

    init(_ patches: AgentViewPatches) {
        self.patches = patches
        shared = SharedState(patches.emptyState())
        Task.detached { [shared] in
            do {
                while let batch = try await patches.nextBatch() {
                    shared.change { state in batch.forEach { state.apply($0) } }
                }
            } catch let error as TavernError where error.kind != .cancelled {
                let failure = AgentViewFailure(scope: "stream", code: error.code ?? "stream_failed", message: error.info.message)
                shared.change { ($0.status, $0.lastError) = (.error, failure) }
            } catch {}
            shared.finish()
        }
    }

    deinit { dispose() }

    public var state: AgentViewState { shared.value }

    /// The present state, and each later one. A slow reader gets only the newest.
    public var states: AsyncStream<AgentViewState> { shared.values }

    /// Events do not carry what the user said.
    public func appendUserMessage(_ text: String) { patches.appendUserMessage(text: text) }

    public func setDelivery(text: AgentDelivery = .stream, thinking: AgentDelivery = .stream) throws {
        try patches.setDelivery(text: text, thinking: thinking)
    }

    public func dispose() { patches.cancel() }
}

extension AgentViewState {
    fileprivate mutating func apply(_ patch: AgentViewPatch) {
        func range(_ start: Int32, _ removed: Int32) -> Range<Int> { Int(start)..<Int(start + removed) }
        switch patch {
        case .messages(let start, let removed, let added): messages.replaceSubrange(range(start, removed), with: added)
        case .parts(let message, let start, let removed, let added):
            messages[Int(message)].parts.replaceSubrange(range(start, removed), with: added)
        case .append(let message, let part, let text): messages[Int(message)].parts[Int(part)].append(text)
        case .activeTools(let start, let removed, let added): activeTools.replaceSubrange(range(start, removed), with: added)
        case .notices(let start, let removed, let added): notices.replaceSubrange(range(start, removed), with: added)
        case .status(let new): status = new
        case .usage(let new): usage = new
        case .lastError(let new): lastError = new
        }
    }
}

extension AgentViewPart {
    fileprivate mutating func append(_ more: String) {
        switch self {
        case .text(let text): self = .text(text: text + more)
        case .thinking(let text): self = .thinking(text: text + more)
        case .toolCall: break
        }
    }
}
