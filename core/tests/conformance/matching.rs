//! Compares what a case expects with what happened.

use serde_json::Value;

#[derive(Clone, Copy, PartialEq)]
pub enum Keys {
    Exactly,
    /// More keys are allowed, and a missing one counts as null.
    AtLeast,
}

pub fn differences(at: &str, expected: &Value, actual: &Value, keys: Keys) -> Vec<String> {
    match (expected, actual) {
        (Value::Array(expected), Value::Array(actual)) if expected.len() == actual.len() => {
            let pairs = expected.iter().zip(actual).enumerate();
            pairs
                .flat_map(|(index, pair)| differences(&format!("{at}[{index}]"), pair.0, pair.1, keys))
                .collect()
        }
        (Value::Object(wanted), Value::Object(found)) => {
            let missing = wanted.keys().filter(|key| !found.contains_key(*key));
            let unexpected = found.keys().filter(|key| !wanted.contains_key(*key));
            let stray: Vec<_> = missing.chain(unexpected).collect();
            if keys == Keys::Exactly && !stray.is_empty() {
                return vec![format!("{at}: only one side has {stray:?}")];
            }
            let compare = |(key, value)| differences(&format!("{at}.{key}"), value, &actual[key], keys);
            wanted.iter().flat_map(compare).collect()
        }
        (Value::Number(expected), Value::Number(actual)) if expected.as_f64() == actual.as_f64() => {
            Vec::new()
        }
        _ if expected == actual => Vec::new(),
        _ => vec![format!("{at}: expected {expected:.200}, got {actual:.200}")],
    }
}
