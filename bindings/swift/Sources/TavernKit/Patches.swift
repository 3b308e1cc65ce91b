// A literal sets the value, so `temperature: 0.7` is `temperature: .set(0.7)`.

extension BoolPatch: ExpressibleByBooleanLiteral {
    public init(booleanLiteral value: Bool) { self = .set(value) }
}

extension IntPatch: ExpressibleByIntegerLiteral {
    public init(integerLiteral value: Int64) { self = .set(value) }
}

extension NumberPatch: ExpressibleByIntegerLiteral, ExpressibleByFloatLiteral {
    public init(integerLiteral value: Int64) { self = .set(Double(value)) }
    public init(floatLiteral value: Double) { self = .set(value) }
}

extension TextPatch: ExpressibleByStringInterpolation {
    public init(stringLiteral value: String) { self = .set(value) }
}
