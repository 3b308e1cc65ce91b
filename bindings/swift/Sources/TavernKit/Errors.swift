import Foundation

extension TavernError: LocalizedError, CustomStringConvertible {
    /// All that is known of the failure, whatever its kind.
    public var info: ErrorInfo {
        switch self {
        case .Api(let info), .Network(let info), .Timeout(let info), .Cancelled(let info), .Decode(let info),
            .Incomplete(let info), .InvalidInput(let info):
            info
        }
    }

    public var kind: ErrorKind { info.kind }

    /// 200 for an error that arrived inside a stream.
    public var status: Int? { info.status.map(Int.init) }

    /// The server's name for the error, such as `not_found`.
    public var code: String? { info.code }

    /// False only when the server is known not to have acted on the request, so that it is safe to resend.
    public var mayHaveRun: Bool { info.mayHaveRun }

    public var description: String { info.describe() }

    public var errorDescription: String? { description }
}
