//! Reads the few members that the store needs of an answer. One that is missing is empty, or 0.

use crate::codec::JsonText;

/// Scans only as far as the member.
pub(super) fn text_of(object: JsonText<'_>, path: &str) -> String {
    object.get(path).and_then(JsonText::text).unwrap_or_default()
}

pub(super) fn number_of(object: JsonText<'_>, path: &str) -> i64 {
    object.get(path).and_then(JsonText::parse::<u64>).unwrap_or(0) as i64
}

/// An object that has been scanned once, for one with long texts and much to read.
pub(super) struct Members<'a>(Vec<(&'a [u8], JsonText<'a>)>);

impl<'a> Members<'a> {
    pub fn of(object: JsonText<'a>) -> Self {
        Self(object.members().collect())
    }

    pub fn get(&self, key: &str) -> JsonText<'a> {
        self.0.iter().find(|member| member.0 == key.as_bytes()).map_or(JsonText(b""), |member| member.1)
    }

    pub fn text(&self, key: &str) -> String {
        self.get(key).text().unwrap_or_default()
    }

    pub fn number(&self, key: &str) -> u64 {
        self.get(key).parse().unwrap_or(0)
    }

    pub fn objects(&self, key: &str) -> Vec<Self> {
        self.get(key).items().map(Self::of).collect()
    }
}
