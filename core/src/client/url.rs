//! The little that the client does with URLs. A URL parser would be a third of the browser's download.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// What `encodeURIComponent` escapes.
const COMPONENT: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'!')
    .remove(b'~')
    .remove(b'*')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')');

pub(crate) fn push_component(url: &mut String, text: &str) {
    url.extend(utf8_percent_encode(text, COMPONENT));
}

/// A path under a base URL, which keeps its prefix and may end in a slash or not.
pub fn join(base_url: &str, path: &str) -> String {
    [base_url.strip_suffix('/').unwrap_or(base_url), "/", path.strip_prefix('/').unwrap_or(path)].concat()
}

/// `scheme://authority`, or nothing for a relative URL.
pub(super) fn origin(url: &str) -> &str {
    let is_scheme = |scheme: &str| scheme.bytes().all(|byte| byte.is_ascii_alphabetic());
    let Some((scheme, rest)) = url.split_once("://").filter(|(scheme, _)| is_scheme(scheme)) else {
        return "";
    };
    &url[..scheme.len() + 3 + rest.find(['/', '?', '#']).unwrap_or(rest.len())]
}

/// Where a `Location` header points, seen from `url`.
pub(super) fn resolve(url: &str, location: &str) -> String {
    let base = match location.as_bytes() {
        _ if !origin(location).is_empty() => "",
        [b'/', b'/', ..] => &url[..origin(url).find("//").unwrap_or(0)],
        [b'/', ..] => origin(url),
        [b'?', ..] => without_query(url),
        _ => without_query(url).trim_end_matches(|letter| letter != '/'),
    };
    [base, location].concat()
}

/// A URL fit for an error or a log: without a password, and without the query, which holds users' text.
pub(crate) fn shown(url: &str) -> String {
    let url = without_query(url);
    match (origin(url).find("://"), origin(url).rfind('@')) {
        (Some(scheme), Some(at)) => [&url[..scheme], "://***", &url[at..]].concat(),
        _ => url.to_owned(),
    }
}

fn without_query(url: &str) -> &str {
    url.split(['?', '#']).next().unwrap_or(url)
}
