//! A floor of a timeline or a transcript, as the messages that it shows.

use super::ChatMessage;
use crate::codec::JsonText;

#[derive(Clone)]
pub(super) struct Floor {
    pub id: String,
    pub number: i64,
    pub stage: Stage,
    pub messages: Vec<ChatMessage>,
}

/// A timeline has only saved floors, and a transcript has all.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Draft,
    Generating,
    Saved,
}

/// A string of an object, or an empty one.
pub(super) fn text_of(object: JsonText<'_>, path: &str) -> String {
    object.get(path).and_then(JsonText::text).unwrap_or_default()
}

/// A whole number of an object, or 0.
pub(super) fn number_of(object: JsonText<'_>, path: &str) -> i64 {
    object.get(path).and_then(JsonText::parse::<u64>).unwrap_or(0) as i64
}

/// A list of an object, or an empty one.
pub(super) fn items_of<'a>(object: JsonText<'a>, path: &str) -> Vec<JsonText<'a>> {
    object.get(path).map_or(Vec::new(), |list| list.items().collect())
}

impl Floor {
    /// The floors of a timeline or a transcript, without the turns that failed.
    pub fn read_all(answer: &[u8]) -> Vec<Self> {
        items_of(JsonText(answer), "floors").into_iter().filter_map(Self::read).collect()
    }

    fn read(json: JsonText<'_>) -> Option<Self> {
        let state = text_of(json, "state");
        let stage = match &*state {
            "draft" => Stage::Draft,
            "generating" => Stage::Generating,
            _ => Stage::Saved,
        };
        let mut floor =
            Self { id: text_of(json, "id"), number: number_of(json, "floorNo"), stage, messages: Vec::new() };
        let pages = items_of(json, if json.get("activePages").is_some() { "activePages" } else { "pages" });
        // A timeline only counts the versions that are not shown. They are the reply's.
        let mut unlisted = (number_of(json, "pageCount") as usize).saturating_sub(pages.len());
        let mut reasoning = json.get("reasoningText").and_then(JsonText::text);
        let mut has_reply = false;
        for &page in pages.iter().rev().filter(|page| page.get("isActive").is_some_and(JsonText::is_true)) {
            let (slot, kind) = (number_of(page, "pageNo"), text_of(page, "pageKind"));
            let mut versions = pages.iter().filter(|other| number_of(**other, "pageNo") == slot).count();
            if kind != "input" {
                versions += std::mem::take(&mut unlisted);
            }
            has_reply |= kind == "output";
            let version = number_of(page, "version").max(1) as u32;
            for message in items_of(page, "messages").into_iter().rev() {
                if !message.get("isHidden").is_some_and(JsonText::is_true) {
                    floor.messages.push(ChatMessage {
                        id: text_of(message, "id"),
                        content_format: text_of(message, "contentFormat"),
                        reasoning: reasoning.take(),
                        page_id: text_of(page, "id"),
                        version,
                        version_count: version.max(versions as u32),
                        ..floor.message(&text_of(message, "role"), text_of(message, "content"))
                    });
                }
            }
        }
        floor.messages.reverse();
        // A floor whose regeneration failed keeps its old reply.
        (state != "failed" || has_reply).then_some(floor)
    }

    /// A message of this floor, with made-up ids until the server's are known.
    pub fn message(&self, role: &str, content: String) -> ChatMessage {
        let id = [&self.id, ":", role].concat();
        ChatMessage {
            role: role.into(),
            content,
            content_format: "text".into(),
            reasoning: None,
            floor_id: self.id.clone(),
            floor_no: self.number,
            page_id: id.clone(),
            id,
            version: 1,
            version_count: 1,
        }
    }

    /// The page of the last message.
    pub fn last_page(&self) -> Option<&String> {
        self.messages.last().map(|message| &message.page_id)
    }
}
