//! A floor of a timeline or a transcript, as the messages that it shows.

use super::{ChatMessage, members::Members};
use crate::codec::JsonText;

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

impl Floor {
    /// The floors of a timeline or a transcript, without the turns that failed.
    pub fn read_all(answer: &[u8]) -> Vec<Self> {
        Members::of(JsonText(answer)).objects("floors").iter().filter_map(Self::read).collect()
    }

    fn read(json: &Members<'_>) -> Option<Self> {
        let state = json.text("state");
        let stage = match &*state {
            "draft" => Stage::Draft,
            "generating" => Stage::Generating,
            _ => Stage::Saved,
        };
        let mut floor =
            Self { id: json.text("id"), number: json.number("floorNo") as i64, stage, messages: Vec::new() };
        let pages = json.objects(if json.get("activePages").0.is_empty() { "pages" } else { "activePages" });
        // A timeline only counts the versions that are not shown. They are the reply's, which is the last page.
        let mut unlisted = (json.number("pageCount") as usize).saturating_sub(pages.len());
        let (mut reasoning, mut has_reply) = (json.get("reasoningText").text(), false);
        for page in pages.iter().rev().filter(|page| page.get("isActive").is_true()) {
            let (slot, kind) = (page.number("pageNo"), page.text("pageKind"));
            let mut versions = pages.iter().filter(|other| other.number("pageNo") == slot).count();
            if kind != "input" {
                versions += std::mem::take(&mut unlisted);
            }
            has_reply |= kind == "output";
            let version = page.number("version").max(1) as u32;
            for message in
                page.objects("messages").iter().rev().filter(|message| !message.get("isHidden").is_true())
            {
                floor.messages.push(ChatMessage {
                    id: message.text("id"),
                    role: message.text("role"),
                    content: message.text("content"),
                    content_format: message.text("contentFormat"),
                    reasoning: reasoning.take(),
                    floor_id: floor.id.clone(),
                    floor_no: floor.number,
                    page_id: page.text("id"),
                    version,
                    version_count: version.max(versions as u32),
                });
            }
        }
        floor.messages.reverse();
        // A floor whose regeneration failed keeps its old reply.
        (state != "failed" || has_reply).then_some(floor)
    }

    /// A message of this floor, with made-up ids until the server's are known.
    pub fn assumed_message(&self, role: &str, content: String) -> ChatMessage {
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
