use std::fmt;

/// HTTP headers, with names in lower case. `Debug` masks the values that could be credentials.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Headers(Vec<(String, String)>);

impl Headers {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }

    /// Replaces any header of that name, whatever its case.
    pub fn set(&mut self, name: &str, value: &str) {
        self.0.retain(|(own, _)| !own.eq_ignore_ascii_case(name));
        self.append(name, value);
    }

    pub fn append(&mut self, name: &str, value: &str) {
        self.0.push((name.to_ascii_lowercase(), value.to_owned()));
    }

    /// Lays `other` over these headers.
    pub fn merge(&mut self, other: &Headers) {
        other.iter().for_each(|(name, value)| self.set(name, value));
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// The content type without its parameters, in lower case; empty when there is none.
    pub fn media_type(&self) -> String {
        let content_type = self.get("content-type").unwrap_or_default();
        content_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
    }

    /// The headers that describe the content. An app can put a credential in any other.
    pub(crate) fn public(&self) -> impl Iterator<Item = (&str, &str)> {
        self.iter().filter(|(name, _)| matches!(*name, "accept" | "content-type"))
    }

    pub(crate) fn masked(&self) -> impl Iterator<Item = (&str, &str)> {
        self.iter().map(
            |header| if self.public().any(|public| public == header) { header } else { (header.0, "***") },
        )
    }

    /// The name of a header that HTTP cannot carry, such as one with a line break in its value.
    pub(crate) fn first_illegal(&self) -> Option<&str> {
        let is_token = |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
        let is_text = |byte: u8| byte == b'\t' || (b' '..=b'~').contains(&byte);
        self.iter()
            .find(|(name, value)| {
                name.is_empty() || !name.bytes().all(is_token) || !value.bytes().all(is_text)
            })
            .map(|(name, _)| name)
    }
}

impl<Name: AsRef<str>, Value: AsRef<str>> FromIterator<(Name, Value)> for Headers {
    fn from_iter<I: IntoIterator<Item = (Name, Value)>>(pairs: I) -> Self {
        let mut headers = Self::default();
        pairs.into_iter().for_each(|(name, value)| headers.append(name.as_ref(), value.as_ref()));
        headers
    }
}

impl<const N: usize> From<[(&str, &str); N]> for Headers {
    fn from(pairs: [(&str, &str); N]) -> Self {
        pairs.into_iter().collect()
    }
}

impl fmt::Debug for Headers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.masked()).finish()
    }
}
