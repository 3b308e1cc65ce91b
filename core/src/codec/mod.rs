//! The one codec. Following a type's description, it turns the wire's JSON into the public camelCase JSON
//! and back. JavaScript reads the public form with `JSON.parse`, and Rust with serde.

mod deserializer;
mod fields;
mod mismatch;
mod scanner;
mod text;
mod transcoder;
mod typed;
mod union;

pub use fields::{Fields, Rule};
pub use mismatch::{Mismatch, Problem};
pub use text::{JsonText, quoted, replace_lone_surrogates};
pub(crate) use typed::{from_public, member_of, present, to_public};
pub use typed::{from_query, from_wire, to_wire};

use self::{scanner::Scanner, text::unquoted, transcoder::Transcoder};
use crate::shape::{Field, Shape};

/// The most that the limit on nesting can be raised to, so that no answer can overflow the stack.
pub const MAX_DEPTH: usize = 512;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// Unknown fields pass through, and missing ones are filled in where that is safe.
    FromWire,
    /// Unknown fields are dropped, and missing ones are refused.
    ToWire,
}

impl Direction {
    #[inline(always)]
    fn read_key(self, field: &Field) -> &'static str {
        if self == Self::FromWire { field.names.wire } else { field.names.public }
    }

    #[inline(always)]
    fn written_key(self, field: &Field) -> &'static str {
        if self == Self::FromWire { field.names.public } else { field.names.wire }
    }
}

#[derive(Clone, Copy)]
pub struct Mode<'a> {
    pub direction: Direction,
    /// Whether a value that does not fit is an error, as typed languages need, or is passed along.
    pub strict: bool,
    /// A query has no way to say null, so there null means absent.
    pub in_query: bool,
    pub max_depth: usize,
    /// For [`Fields::call_input`].
    pub call_input: JsonText<'a>,
}

impl Mode<'_> {
    pub const FROM_WIRE: Self = Self {
        direction: Direction::FromWire,
        strict: true,
        in_query: false,
        max_depth: 128,
        call_input: JsonText(b""),
    };
    pub const TO_WIRE: Self = Self { direction: Direction::ToWire, ..Self::FROM_WIRE };
}

pub fn transcode(shape: &Shape, json: &[u8], mode: Mode<'_>) -> Result<Vec<u8>, Mismatch> {
    let mut transcoder = Transcoder::new(json, mode);
    transcoder.root(shape)?;
    transcoder.finish()
}

/// Transcodes the value at a dotted path of an envelope, or gives `None` when nothing is there.
pub(crate) fn transcode_at(
    path: &str,
    shape: &Shape,
    json: &[u8],
    mode: Mode<'_>,
) -> Result<Option<Vec<u8>>, Mismatch> {
    fn descend(transcoder: &mut Transcoder<'_>, path: &str, shape: &Shape) -> Result<bool, Mismatch> {
        match (path, transcoder.input.peek()) {
            ("", first) if first != b'n' => return transcoder.root(shape).map(|()| true),
            (_, b'{') => {}
            _ => return transcoder.input.value().map(|_| false),
        }
        let (wanted, rest) = path.split_once('.').unwrap_or((path, ""));
        let (mut more, mut found) = (transcoder.input.open(b'}')?, false);
        while more {
            if unquoted(transcoder.input.key()?) == wanted.as_bytes() && !found {
                found = descend(transcoder, rest, shape).map_err(|mismatch| mismatch.under(wanted))?;
            } else {
                transcoder.input.value()?;
            }
            more = transcoder.input.more(b'}')?;
        }
        Ok(found)
    }

    let mut transcoder = Transcoder::new(json, mode);
    let found = descend(&mut transcoder, path, shape)?;
    transcoder.finish().map(|public| found.then_some(public))
}

/// Checks that `json` is one JSON value, and gives it without a byte-order mark or surrounding blanks.
pub fn check(json: &[u8], max_depth: usize) -> Result<JsonText<'_>, Mismatch> {
    let mut scanner = Scanner::new(json, max_depth);
    let value = scanner.value()?;
    scanner.end().map(|()| JsonText(value))
}

/// The string in `prefix"…"}`, when that is all of `json` and it needs no repair.
#[inline]
pub(crate) fn sole_string<'a>(json: &'a [u8], prefix: &[u8]) -> Option<&'a [u8]> {
    let string = json.strip_prefix(prefix)?;
    let mut scanner = Scanner::new(string, 0);
    let length = scanner.value().ok()?.len();
    let (string, rest) = string.split_at(length);
    (string[0] == b'"' && rest == b"}" && !scanner.saw_surrogate).then_some(string)
}

/// Whether a wire object could be this record: it is empty, or has one of the declared keys.
pub(crate) fn knows_a_key(record: &crate::shape::Record, object: JsonText<'_>) -> bool {
    let mut scanner = Scanner::new(object.0, MAX_DEPTH);
    let is_declared = |key: &[u8]| transcoder::find_field(record, key, 0, Direction::FromWire).is_some();
    // The first key mostly settles it, without a second pass over a large value.
    if scanner.peek() != b'{'
        || scanner.open(b'}') != Ok(true)
        || scanner.key().is_ok_and(|key| is_declared(unquoted(key)))
    {
        return true;
    }
    object.members().any(|(key, _)| is_declared(key))
}
