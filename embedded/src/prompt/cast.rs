use serde_json::Value;
use tavern_kit::{JsonObject, files::Character};

use crate::snapshot;

/// The two sides of a session, and the macros that stand for them.
pub(crate) struct Cast {
    pub character: Option<Character>,
    pub user_name: String,
    pub user_description: String,
}

impl Cast {
    pub fn new(character: Option<&JsonObject>, user: Option<&JsonObject>) -> Self {
        let of_user = |field| user.and_then(|user| user.get(field)).and_then(Value::as_str);
        Self {
            character: character.and_then(snapshot::character),
            user_name: of_user("name").unwrap_or("User").into(),
            user_description: of_user("description").unwrap_or_default().into(),
        }
    }

    pub fn character_name(&self) -> &str {
        let names = self.character.iter().flat_map(|character| [&character.nickname, &character.name]);
        names.map(|name| name.trim()).find(|name| !name.is_empty()).unwrap_or("Assistant")
    }

    /// The first greeting and its alternatives, without blanks or repeats.
    pub fn greetings(&self) -> Vec<String> {
        let mut seen = std::collections::HashSet::new();
        let all = self
            .character
            .iter()
            .flat_map(|card| [&card.first_mes].into_iter().chain(&card.alternate_greetings));
        let filled = all.map(|greeting| self.fill(greeting));
        filled.filter(|greeting| !greeting.is_empty() && seen.insert(greeting.clone())).collect()
    }

    /// A card's text with the names in place. It is read once, so a name that looks like a macro stays a name.
    pub fn fill(&self, text: &str) -> String {
        let (character, user) = (self.character_name(), self.user_name.as_str());
        let macros = [
            ("{{char}}", character),
            ("<bot>", character),
            ("<char>", character),
            ("{{user}}", user),
            ("<user>", user),
            ("\r\n", "\n"),
        ];
        let (mut rest, mut filled) = (text.trim(), String::new());
        while let Some(at) = rest.find(['{', '<', '\r']) {
            filled += &rest[..at];
            rest = &rest[at..];
            let is_here =
                |name: &str| rest.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name));
            let (name, value) =
                macros.into_iter().find(|(name, _)| is_here(name)).unwrap_or((&rest[..1], &rest[..1]));
            filled += value;
            rest = &rest[name.len()..];
        }
        filled + rest
    }
}
