//! Keeps credentials out of errors. Providers and proxies quote the key that they refuse.

use tavern_kit::Error;

/// A quotation can be cut short, so a secret is known by this much of its start.
const TELLING_CHARACTERS: usize = 8;
/// Anything shorter is a placeholder, and masking it would only spoil the message.
const SHORTEST_SECRET: usize = 4;

pub(super) struct Secrets<'a>(Vec<&'a str>);

impl<'a> Secrets<'a> {
    /// Each value is a key, or a header's value with a key as its last word.
    pub fn new(values: impl Iterator<Item = &'a str>) -> Self {
        let secrets = values.filter_map(|value| value.split_whitespace().next_back());
        Self(secrets.filter(|secret| secret.len() >= SHORTEST_SECRET).collect())
    }

    pub fn mask(&self, error: Error) -> Error {
        error.with(|info| {
            let excerpt = info.strange_answer.as_mut().map(|answer| &mut answer.excerpt);
            let texts = [Some(&mut info.message), info.code.as_mut(), info.details_json.as_mut(), excerpt];
            for text in texts.into_iter().flatten() {
                self.0.iter().for_each(|secret| *text = masked(text, secret));
            }
        })
    }
}

fn masked(mut text: &str, secret: &str) -> String {
    let start: String = secret.chars().take(TELLING_CHARACTERS).collect();
    let mut shown = String::new();
    while let Some(at) = text.find(&start) {
        let quoted = text[at..].chars().zip(secret.chars()).take_while(|(seen, own)| seen == own);
        shown.extend([&text[..at], "***"]);
        text = &text[at + quoted.map(|(seen, _)| seen.len_utf8()).sum::<usize>()..];
    }
    shown + text
}
