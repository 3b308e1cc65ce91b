//! Who is in a chat.

use std::borrow::Cow;

use regex_lite::{Captures, Regex};
use tavern_kit::{api::SessionRecord, chat::ChatMessage};

use super::session;
use crate::terminal::one_line;

pub struct Cast {
    pub character: String,
    user: String,
}

impl Cast {
    pub fn of(session: &SessionRecord) -> Self {
        let user = session.user_binding.as_ref().and_then(|user| user.snapshot_summary.as_ref());
        Self {
            character: one_line(session::character_name(session).unwrap_or("Narrator")),
            user: one_line(user.map_or("User", |user| &user.name)),
        }
    }

    /// A server keeps a greeting as its card has it, with macros for the names.
    pub fn text_of<'a>(&self, message: &'a ChatMessage) -> Cow<'a, str> {
        if message.floor_no > 0 {
            return Cow::Borrowed(&message.content);
        }
        let macros =
            Regex::new(r"(?i)(\{\{user\}\}|<user>)|\{\{char\}\}|<bot>|<char>").expect("a valid pattern");
        let name = |found: &Captures| if found.get(1).is_some() { &self.user } else { &self.character };
        macros.replace_all(&message.content, name)
    }
}
