import TavernKit

/// Where a typed value differs from a case's JSON. It may have more keys, and a missing one counts as null.
func differences(_ at: String, _ expected: JSONValue, _ typed: Any?) -> [String] {
    let actual = plain(typed)
    switch (expected, actual) {
    case (.object(let members), let actual as [String: Any]):
        return members.flatMap { differences("\(at).\($0.key)", $0.value, actual[$0.key]) }
    case (.array(let items), let actual as [Any]) where items.count == actual.count:
        return items.indices.flatMap { differences("\(at)[\($0)]", items[$0], actual[$0]) }
    case (.string(let word), let actual as CaseName) where letters(word == "*" ? "all" : word) == letters(actual.name):
        return []
    case (_, let actual as JSONValue) where expected == actual || (expected.double ?? .nan) == actual.double:
        return []
    default:
        return [String("\(at): expected \(expected), got \(actual)".prefix(400))]
    }
}

private struct CaseName { let name: String }

private func letters(_ word: String) -> String { word.lowercased().filter { $0.isLetter || $0.isNumber } }

/// The value's outermost layer as an array, a dictionary, a `CaseName` or a `JSONValue` that is neither of the first.
private func plain(_ value: Any?) -> Any {
    guard let value else { return JSONValue.null }
    let mirror = Mirror(reflecting: value)
    if mirror.displayStyle == .optional { return plain(mirror.children.first?.value) }
    switch value {
    case let json as JSONValue: return json.object ?? json.array ?? json as Any
    case let text as String: return JSONValue.string(text)
    case let number as any BinaryInteger: return JSONValue.int(Int64(number))
    case let number as Double: return JSONValue.double(number)
    case let flag as Bool: return JSONValue.bool(flag)
    case is CaseName, is [Any], is [String: Any]: return value
    case is Void: return JSONValue.null
    default: break
    }
    guard mirror.displayStyle == .enum else { return fields(mirror) }
    guard let (name, content) = mirror.children.first else { return CaseName(name: "\(value)") }
    return value is TavernRespondStreamEvent ? ["type": CaseName(name: name!), "payload": content] : plain(content)
}

/// Under both spellings, since a few records keep the wire's in JavaScript.
private func fields(_ record: Mirror) -> [String: Any] {
    var fields = record.descendant("rest") as? [String: Any] ?? [:]
    for case (let name?, let value) in record.children {
        fields[name] = value
        fields[name.map { $0.isUppercase ? "_\($0.lowercased())" : "\($0)" }.joined()] = value
    }
    return fields
}
