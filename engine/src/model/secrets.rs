//! Keeps credentials out of errors. Providers and proxies quote the key that they refuse.

use std::{
    iter::once,
    sync::{Arc, Mutex},
};

use tavern_kit::Error;

use crate::platform::lock;

/// A quotation can be cut short, so a secret is known by this much of its start.
const TELLING_CHARACTERS: usize = 8;
/// Anything shorter is a placeholder, and masking it would only spoil the message.
const SHORTEST_SECRET: usize = 4;
/// Tokens that are renewed would otherwise pile up.
const MOST_SECRETS: usize = 64;

/// The credentials to mask. Its clones share them.
#[derive(Clone, Default)]
pub struct Secrets(Arc<Mutex<Arc<[String]>>>);

impl Secrets {
    /// `value` is a key, or a header's value with a key as its last word.
    pub fn add(&self, value: &str) {
        let mut secrets = lock(&self.0);
        let secret = value.split_whitespace().next_back().filter(|secret| secret.len() >= SHORTEST_SECRET);
        if let Some(secret) = secret.filter(|secret| !secrets.iter().any(|known| known == secret)) {
            *secrets = once(secret.into()).chain(secrets.iter().cloned()).take(MOST_SECRETS).collect();
        }
    }

    pub(crate) fn known(&self) -> Arc<[String]> {
        lock(&self.0).clone()
    }

    pub(crate) fn is_empty(&self) -> bool {
        lock(&self.0).is_empty()
    }

    pub(super) fn adopting(&self, others: &Secrets) -> Self {
        others.known().iter().for_each(|secret| self.add(secret));
        self.clone()
    }

    pub fn mask_text(&self, text: &str) -> String {
        lock(&self.0).iter().fold(text.into(), |text, secret| masked(&text, secret))
    }

    pub fn mask(&self, error: Error) -> Error {
        error.with(|info| {
            let excerpt = info.strange_answer.as_mut().map(|answer| &mut answer.excerpt);
            let texts = [Some(&mut info.message), info.code.as_mut(), info.details_json.as_mut(), excerpt];
            for text in texts.into_iter().flatten() {
                *text = self.mask_text(text);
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
