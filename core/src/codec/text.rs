//! Looks into JSON text that has not been parsed, and writes it.

use serde::de::DeserializeOwned;

use super::{MAX_DEPTH, scanner::Scanner};

/// A JSON value as text. Looking for what is not there, or into what is not JSON, finds nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JsonText<'a>(pub &'a [u8]);

impl<'a> JsonText<'a> {
    /// An object's members, each key without its quotes.
    pub fn members(self) -> impl Iterator<Item = (&'a [u8], Self)> {
        self.entries(b'{', b'}', |scanner| Some((unquoted(scanner.key().ok()?), Self(scanner.value().ok()?))))
    }

    pub(super) fn quoted_members(self) -> Vec<(Self, Self)> {
        self.entries(b'{', b'}', |scanner| Some((Self(scanner.key().ok()?), Self(scanner.value().ok()?))))
            .collect()
    }

    pub fn items(self) -> impl Iterator<Item = Self> {
        self.entries(b'[', b']', |scanner| scanner.value().ok().map(Self))
    }

    /// The item of a list that has exactly one.
    pub fn sole_item(self) -> Option<Self> {
        let mut scanner = Scanner::new(self.0, MAX_DEPTH);
        let item = (scanner.peek() == b'[' && scanner.open(b']').ok()?).then(|| scanner.value().ok())??;
        (!scanner.more(b']').ok()?).then_some(Self(item))
    }

    /// Writes a list.
    pub fn list(items: impl IntoIterator<Item = Self>) -> Vec<u8> {
        [b"[", &items.into_iter().map(|item| item.0).collect::<Vec<_>>().join(&b',')[..], b"]"].concat()
    }

    /// The value at a dotted path, unless it is null.
    pub fn get(self, path: &str) -> Option<Self> {
        path.split('.')
            .try_fold(self, |object, key| Some(object.members().find(|member| member.0 == key.as_bytes())?.1))
            .filter(|value| value.0 != b"null")
    }

    /// For scalars and small records: each level of nesting is scanned once more.
    pub fn parse<T: DeserializeOwned>(self) -> Option<T> {
        T::deserialize(self).ok()
    }

    /// A string, unless it is empty.
    pub fn text(self) -> Option<String> {
        self.parse().filter(|text: &String| !text.is_empty())
    }

    pub fn number(self) -> Option<f64> {
        self.parse()
    }

    pub fn is_true(self) -> bool {
        self.0 == b"true"
    }

    pub fn is_object(self) -> bool {
        self.0.first() == Some(&b'{')
    }

    /// Whether it is `""`, `[]` or `{}`.
    pub fn is_empty(self) -> bool {
        matches!(self.0, b"\"\"" | b"[]" | b"{}")
    }

    /// A string's contents, or any other value's JSON.
    pub fn to_plain_text(self) -> String {
        self.parse().unwrap_or_else(|| String::from_utf8_lossy(self.0).into_owned())
    }

    fn entries<T>(
        self,
        opener: u8,
        closer: u8,
        read: fn(&mut Scanner<'a>) -> Option<T>,
    ) -> impl Iterator<Item = T> {
        let mut scanner = Scanner::new(self.0, MAX_DEPTH);
        let mut more = scanner.peek() == opener && scanner.open(closer) == Ok(true);
        std::iter::from_fn(move || {
            let entry = std::mem::take(&mut more).then(|| read(&mut scanner))??;
            more = scanner.more(closer) == Ok(true);
            Some(entry)
        })
    }
}

pub(crate) fn unquoted(string: &[u8]) -> &[u8] {
    &string[1..string.len() - 1]
}

/// `text` as a JSON string.
pub fn quoted(text: &str) -> Vec<u8> {
    serde_json::to_vec(text).unwrap_or_default()
}

/// Turns each `\uD83D` that lacks its other half into `\ufffd`. JavaScript writes such escapes when it cuts
/// a string inside an emoji, and serde_json would refuse the whole document.
pub fn replace_lone_surrogates(json: &mut [u8]) {
    let unit_at = |json: &[u8], at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut at = 0;
    while let Some(skipped) = json.get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += skipped;
        at += match (unit_at(json, at), unit_at(json, at + 6)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => 12,
            (Some(0xD800..0xE000), _) => {
                json[at..at + 6].copy_from_slice(b"\\ufffd");
                6
            }
            _ => 2,
        };
    }
}
