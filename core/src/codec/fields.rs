//! The object that the transcoder is writing, open to its record's rule.

use super::{Direction, JsonText, Mismatch};
use crate::shape::Record;

/// What a description cannot say, as one function over one object.
pub type Rule = fn(&mut Fields<'_>) -> Result<(), Mismatch>;

/// Keys are spelled as they are written: in camelCase for a read rule, and as on the wire for a write rule.
pub struct Fields<'a> {
    pub(super) record: &'static Record,
    pub(super) direction: Direction,
    pub(super) output: &'a mut Output,
    pub(super) object: &'a mut OpenObject,
    /// The input of the call that this object answers.
    pub call_input: JsonText<'a>,
}

#[derive(Default)]
pub(super) struct Output {
    /// While an object is open, each of its members is followed by a comma.
    pub json: Vec<u8>,
    /// The members of every open object, outermost first.
    pub members: Vec<Member>,
}

pub(super) struct OpenObject {
    pub first_member: usize,
    /// One bit for each of the record's fields.
    pub present: u128,
}

/// Positions in the output, so that rules never scan what has been written.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub key: usize,
    pub value: usize,
    pub comma: usize,
}

impl Output {
    /// Writes `"key":`, and returns the member to hand to `end_member`.
    #[inline(always)]
    pub fn begin_member(&mut self, key: &[u8]) -> Member {
        let start = self.json.len();
        self.json.push(b'"');
        self.json.extend_from_slice(key);
        self.json.extend_from_slice(b"\":");
        Member { key: start, value: self.json.len(), comma: 0 }
    }

    #[inline(always)]
    pub fn end_member(&mut self, member: Member) {
        self.members.push(Member { comma: self.json.len(), ..member });
        self.json.push(b',');
    }

    pub fn member(&mut self, key: &[u8], json: &[u8]) {
        let member = self.begin_member(key);
        self.json.extend_from_slice(json);
        self.end_member(member);
    }

    /// Ends an object or a list, in place of its last comma.
    #[inline(always)]
    pub fn close(&mut self, closer: u8) {
        self.json.pop_if(|last| *last == b',');
        self.json.push(closer);
    }
}

impl Fields<'_> {
    /// The value at a dotted path, unless it is null.
    pub fn get(&self, path: &str) -> Option<JsonText<'_>> {
        let (key, rest) = path.split_once('.').map_or((path, None), |(key, rest)| (key, Some(rest)));
        let member = self.output.members[self.position(key)?];
        let value = JsonText(&self.output.json[member.value..member.comma]);
        rest.map_or((value.0 != b"null").then_some(value), |rest| value.get(rest))
    }

    pub fn items(&self, path: &str) -> impl Iterator<Item = JsonText<'_>> {
        self.get(path).into_iter().flat_map(JsonText::items)
    }

    /// A copy of the JSON at a dotted path, unless it is null or empty.
    fn filled(&self, path: &str) -> Option<Vec<u8>> {
        self.get(path).filter(|value| !value.is_empty()).map(|value| value.0.to_vec())
    }

    pub fn has(&self, path: &str) -> bool {
        self.get(path).is_some_and(|value| !value.is_empty())
    }

    /// Whether the value at a dotted path is this string.
    pub fn is(&self, path: &str, text: &str) -> bool {
        self.get(path).is_some_and(|value| value.0 == super::quoted(text))
    }

    pub fn set(&mut self, key: &str, json: impl AsRef<[u8]>) {
        self.remove(key);
        self.output.member(key.as_bytes(), json.as_ref());
        self.object.present |= self.bit(key);
    }

    /// Gives a missing field the first of these values that there is.
    pub fn fall_back(&mut self, key: &str, paths: &[&str]) {
        if !self.has(key)
            && let Some(json) = paths.iter().find_map(|path| self.filled(path))
        {
            self.set(key, json);
        }
    }

    /// For a flag that is either true or absent.
    pub fn keep_only_if_true(&mut self, key: &str) {
        if !self.get(key).is_some_and(JsonText::is_true) {
            self.remove(key);
        }
    }

    pub fn null_if_empty(&mut self, key: &str) {
        if self.get(key).is_some_and(JsonText::is_empty) {
            self.set(key, "null");
        }
    }

    pub fn remove(&mut self, key: &str) {
        let Some(position) = self.position(key) else { return };
        let removed = self.output.members.remove(position);
        let length = self.output.json.drain(removed.key..=removed.comma).len();
        for later in &mut self.output.members[position..] {
            *later =
                Member { key: later.key - length, value: later.value - length, comma: later.comma - length };
        }
        self.object.present &= !self.bit(key);
    }

    fn position(&self, key: &str) -> Option<usize> {
        let Output { json, members } = &*self.output;
        let key_of = |member: Member| &json[member.key + 1..member.value - 2];
        (self.object.first_member..members.len()).find(|&index| key_of(members[index]) == key.as_bytes())
    }

    fn bit(&self, key: &str) -> u128 {
        let index = self.record.fields.iter().position(|field| self.direction.written_key(field) == key);
        index.map_or(0, |index| 1 << index)
    }
}
