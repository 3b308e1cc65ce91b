//! Keeps the credentials that we know of out of what tools give back.

use std::sync::Arc;

use tavern_kit::Json;

use super::ToolResult;
use crate::model::Secrets;

/// Local servers take placeholders such as `ollama` for a key, and masking those would spoil files.
const SHORTEST_SECRET: usize = 12;

#[derive(Clone, Default)]
pub(crate) struct Mask {
    fixed: Arc<[String]>,
    tokens: Secrets,
}

impl Mask {
    pub fn new(secrets: impl IntoIterator<Item = String>) -> Self {
        Self { fixed: secrets.into_iter().collect(), tokens: Secrets::default() }
    }

    /// Also masks whatever `tokens` holds at the time.
    pub fn following(self, tokens: Secrets) -> Self {
        Self { tokens, ..self }
    }

    /// The credential in a header or environment variable whose name says that it holds one.
    pub fn credential((name, value): (&String, &String)) -> Option<String> {
        let name = name.to_ascii_lowercase();
        let telling = ["auth", "cookie", "credential", "key", "pass", "secret", "token"];
        let last_word = value.split_whitespace().next_back()?;
        telling.iter().any(|word| name.contains(word)).then(|| last_word.into())
    }

    pub fn text(&self, mut text: String) -> String {
        self.cover(&mut text);
        text
    }

    /// How many bytes at the end of `text` could be the start of a credential.
    #[cfg(feature = "processes")]
    pub fn unfinished(&self, text: &str) -> usize {
        let tokens = self.tokens.known();
        let starts =
            self.with(&tokens).flat_map(|secret| secret.char_indices().map(|(end, _)| &secret[..end]));
        starts.filter(|start| text.ends_with(start)).map(str::len).max().unwrap_or(0)
    }

    pub fn result(&self, result: &mut ToolResult) {
        let message = result.error.as_mut().map(|error| &mut error.message);
        let texts = [Some(&mut result.model), result.display.as_mut(), message];
        texts.into_iter().flatten().for_each(|text| self.cover(text));
        result.data.iter_mut().for_each(|data| self.cover_json(data));
    }

    fn with<'a>(&'a self, tokens: &'a [String]) -> impl Iterator<Item = &'a String> {
        self.fixed.iter().chain(tokens).filter(|secret| secret.len() >= SHORTEST_SECRET)
    }

    fn cover(&self, text: &mut String) {
        for secret in self.with(&self.tokens.known()) {
            if text.contains(secret) {
                *text = text.replace(secret, "***");
            }
        }
    }

    fn cover_json(&self, value: &mut Json) {
        match value {
            _ if self.fixed.is_empty() && self.tokens.is_empty() => {}
            Json::String(text) => self.cover(text),
            Json::Array(items) => items.iter_mut().for_each(|item| self.cover_json(item)),
            Json::Object(fields) => {
                for (name, mut field) in std::mem::take(fields) {
                    self.cover_json(&mut field);
                    fields.insert(self.text(name), field);
                }
            }
            _ => {}
        }
    }
}
