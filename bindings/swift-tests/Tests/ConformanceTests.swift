import Foundation
import TavernKit
import XCTest

func parseJsonValue(_ text: String) -> JSONValue { try! JSONDecoder().decode(JSONValue.self, from: Data(text.utf8)) }

func parseJsonMap(_ text: String) -> [String: JSONValue] { parseJsonValue(text).object! }

/// Lets the generator write `try await` before a call of any kind.
func given(_ value: Any) async throws -> Any { value }

/// Runs `conformance/`. The generator has written each case's arguments as the typed call in `calls`.
final class ConformanceTests: XCTestCase {
    func testEveryCase() async throws {
        for (file, calls) in Dictionary(grouping: calls, by: { $0.key.prefix { $0 != ":" } }) {
            let lines = try String(contentsOfFile: "\(environment("TAVERN_CASES"))/\(file)", encoding: .utf8).utf8
                .split(separator: 10)
            for (place, call) in calls {
                let example = parseJsonValue(String(lines[Int(place.dropFirst(file.count + 1))! - 1])!)
                let problems = try await problems(example, call)
                XCTAssertEqual(problems, [], "\(place) \(example["why"]?.string ?? "")")
            }
        }
    }

    private func problems(_ example: JSONValue, _ call: (TavernClient) async throws -> Any) async throws -> [String] {
        let server = OneAnswer(example["response"] ?? .null)
        let client = try TavernClient(
            baseUrl: "http://tavern.test", retry: RetryPolicy(maxRetries: 0), transport: server)
        var (problems, events) = ([String](), [Any]())
        var (result, failure): (Any?, TavernError?)
        do {
            result = try await finish(call(client), &events)
        } catch let error as TavernError {
            failure = error
        }

        let (request, sent) = (example["request"], server.requests.value)
        if sent.count != (request == nil ? 0 : 1) { problems.append("\(sent.count) requests were sent") }
        if let request, let sent = sent.first {
            problems += differences("request", request, sent)
            problems += ["query", "body"].flatMap { differences("sent \($0)", sent[$0]!, request[$0]) }
        }
        if var error = example["error"]?.object {
            error["name"] = nil
            if let details = error.removeValue(forKey: "details") {
                problems += differences("details", details, failure?.info.details())
            }
            problems += differences("error", .object(error), failure?.info)
            if (failure?.kind == .invalidInput) != (request == nil) {
                problems.append("the error is \(failure as Any)")
            }
        } else if let failure {
            problems.append("failed: \(failure)")
        } else if let expected = example["result"] {
            problems += differences("result", expected, result)
        }
        if let expected = example["events"] { problems += differences("events", expected, events) }
        if let file = result as? Data, file != server.body { problems.append("the download differs") }
        let hasUnknown = "\(result as Any) \(events)".contains("unrecognized(")
        if example["op"] != nil, hasUnknown != (example["unrecognized"] != nil) {
            problems.append("unrecognized: \(hasUnknown)")
        }
        return problems
    }

    private func finish(_ returned: Any, _ events: inout [Any]) async throws -> Any? {
        if let download = returned as? Answer { return try await download.bytes() }
        guard let stream = returned as? any BatchedSequence else { return returned }
        for try await event in stream { events.append(event) }
        return try await (returned as? any Turn)?.result()
    }
}

/// An app's own transport. It gives a case's answer, and keeps each request in the form that cases have.
private final class OneAnswer: HttpTransport, HttpCall {
    let requests = Locked([JSONValue]())
    let body: Data
    private let head: HttpResponse
    private let isRead = Locked(false)

    init(_ answer: JSONValue) {
        let json = { (value: JSONValue) in String(decoding: try! JSONEncoder().encode(value), as: UTF8.self) }
        let frames = answer["sse"]?.array?.flatMap { event in
            let lines = ["id", "event"].compactMap { name in event[name].map { "\(name): \($0.string ?? json($0))\n" } }
            return lines + ["data: \(json(event["data"]!))\n\n"]
        }
        body = Data((frames?.joined() ?? answer["body"].map(json) ?? answer["text"]?.string ?? "").utf8)
        let type = ["content-type": frames == nil ? "application/json" : "text/event-stream"]
        let headers = (answer["headers"]?.object ?? [:]).compactMapValues(\.string)
        head = HttpResponse(status: Int32(answer["status"]?.int ?? 0), headers: type.merging(headers) { $1 })
    }

    func newCall(request: HttpRequest) -> HttpCall {
        let url = URLComponents(string: request.url.replacingOccurrences(of: "+", with: "%20"))!
        let query = url.queryItems.map {
            Dictionary(grouping: $0, by: \.name).mapValues { $0.map { JSONValue.string($0.value!) } }
        }
        let sent: JSONValue = [
            "method": .string(request.method),
            "path": .string(url.percentEncodedPath),
            "query": query.map { .object($0.mapValues { $0.count == 1 ? $0[0] : .array($0) }) } ?? .null,
            "headers": .object(request.headers.mapValues(JSONValue.string)),
            "body": request.body.map { parseJsonValue(String(decoding: $0, as: UTF8.self)) } ?? .null,
        ]
        requests.update { $0.append(sent) }
        return self
    }

    func response() -> HttpResponse { head }

    func read() -> Data? {
        defer { isRead.update { $0 = true } }
        return isRead.value ? nil : body
    }

    func cancel() {}
}
