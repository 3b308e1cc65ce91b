//! Tells which member of a union a value is.

use super::{
    Direction, JsonText,
    transcoder::{find_field, starts_like},
};
use crate::shape::{Record, Shape, Union};

/// The index of the member that fits best, and of those the first.
pub(crate) fn pick(union: &Union, value: JsonText<'_>, direction: Direction) -> Option<usize> {
    let first = *value.0.first()?;
    let scored = union.members.iter().enumerate().filter_map(|(index, member)| match member {
        _ if !starts_like(member, first) => None,
        Shape::Record(record) => Some((index, fit(record, value, direction)?)),
        _ => Some((index, 0)),
    });
    scored.rev().max_by_key(|&(_, score)| score).map(|(index, _)| index)
}

/// A point for each declared key that is there, less one for each required key that is not. A literal that
/// differs rules the record out, and one that matches settles it.
fn fit(record: &Record, value: JsonText<'_>, direction: Direction) -> Option<i32> {
    let required = record.fields.iter().filter(|field| !field.marks.optional).count();
    value.members().try_fold(-(required as i32), |score, (key, value)| {
        let Some(index) = find_field(record, key, 0, direction) else { return Some(score) };
        let field = &record.fields[index];
        match field.shape {
            Shape::Literal(json) => (json.as_bytes() == value.0).then_some(score + 1000),
            _ => Some(score + if field.marks.optional { 1 } else { 2 }),
        }
    })
}
