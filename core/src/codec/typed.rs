//! Between the public JSON and Rust values, by plain serde.

use serde::{Deserialize, Deserializer, Serialize, de::DeserializeOwned};

use super::{Direction, JsonText, Mismatch, Mode, Problem, quoted, transcode, union::pick};
use crate::shape::{Described, Json, Shape, Union};

/// A value as the server would write it.
pub fn to_wire<T: Described + Serialize>(value: &T) -> Result<Vec<u8>, Mismatch> {
    transcode(T::SHAPE, &to_public(value), Mode::TO_WIRE)
}

/// Reads wire JSON, such as the body of a request.
pub fn from_wire<T: Described + DeserializeOwned>(wire: &[u8]) -> Result<T, Mismatch> {
    from_public(&transcode(T::SHAPE, wire, Mode::FROM_WIRE)?)
}

/// Reads the query of a request, without its `?`.
pub fn from_query<T: Described + DeserializeOwned>(query: &str) -> Result<T, Mismatch> {
    from_wire(&query_to_wire(T::SHAPE, query))
}

fn query_to_wire(shape: &Shape, query: &str) -> Vec<u8> {
    let fields = if let Shape::Record(record) = shape { record.fields } else { &[] };
    let members = fields.iter().filter_map(|field| {
        let pairs = form_urlencoded::parse(query.as_bytes()).filter(|(key, _)| key == field.names.wire);
        let values: Vec<_> = pairs.map(|(_, text)| query_value(field.shape, &text)).collect();
        let json = match (field.shape, values.last()?) {
            (Shape::List(_), _) => [b"[", &values.join(&b',')[..], b"]"].concat(),
            (_, last) => last.clone(),
        };
        Some([&quoted(field.names.wire)[..], b":", &json].concat())
    });
    [b"{", &members.collect::<Vec<_>>().join(&b',')[..], b"}"].concat()
}

fn query_value(shape: &Shape, text: &str) -> Vec<u8> {
    let is_scalar = || matches!(serde_json::from_str(text), Ok(Json::Number(_) | Json::Bool(_)));
    match shape {
        Shape::List(item) => query_value(item, text),
        Shape::Int | Shape::Number | Shape::Bool if is_scalar() => text.into(),
        _ => quoted(text),
    }
}

pub(crate) fn to_public<T: Serialize>(value: &T) -> Vec<u8> {
    // Declared types have only string keys, the one thing that could fail.
    serde_json::to_vec(value).unwrap_or_default()
}

pub(crate) fn from_public<T: DeserializeOwned>(public: &[u8]) -> Result<T, Mismatch> {
    // Checking alone is several times faster than repairing.
    let public = str::from_utf8(public).map_or_else(|_| String::from_utf8_lossy(public), Into::into);
    let mut deserializer = serde_json::Deserializer::from_str(&public);
    // The transcoder has applied the client's own limit.
    deserializer.disable_recursion_limit();
    T::deserialize(&mut deserializer).map_err(|error| Problem::Unreadable(error.to_string()).into())
}

/// For an optional field in which null is a value.
pub(crate) fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    input: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(input).map(Some)
}

/// The index of the member of `union` that `value` is.
pub(crate) fn member_of(union: &Union, value: &Json) -> Option<usize> {
    // `ToWire` is the direction that reads public names.
    pick(union, JsonText(&to_public(value)), Direction::ToWire)
}
