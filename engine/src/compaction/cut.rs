//! Which messages may be shortened, and the shortening that needs no model.

use std::ops::Range;

use super::estimate;
use crate::{
    message::ConversationMessage,
    model::{ContentBlock, Role},
    tool::text::head,
};

const KEPT_TURNS: usize = 2;
const RECENT_PERCENT: u64 = 18;
const LONGEST_RESULT: usize = 1500;
const PREVIEW: usize = 300;

/// The messages between the first of the user's and the recent ones. It never ends between a call and its
/// result. Of `room` tokens, the last two turns may take half; longer ones keep only their latest steps.
pub(super) fn older(messages: &[ConversationMessage], room: Option<u64>) -> Range<usize> {
    let start = messages.iter().position(|message| message.role == Role::User).map_or(0, |first| first + 1);
    let is_prompt =
        |position: &usize| messages[*position].role == Role::User && messages[*position].provenance.is_none();
    let turns = (0..messages.len()).rev().filter(is_prompt).nth(KEPT_TURNS - 1).unwrap_or(0);
    let within = |tokens| latest_within(messages, tokens);
    let end = match room {
        Some(room) if within(room / 2) > turns => within(room / 2),
        Some(room) => Some(within(room * RECENT_PERCENT / 100).min(turns))
            .filter(|end| *end > start + 1)
            .unwrap_or(turns),
        None => turns,
    };
    start..end.max(start)
}

/// Where the longest ending of whole groups begins that fits in `tokens`. The last group always counts.
fn latest_within(messages: &[ConversationMessage], tokens: u64) -> usize {
    let (mut start, mut used) = (messages.len(), 0);
    for group in messages.chunk_by(|_, next| next.role == Role::Tool).rev() {
        used += estimate::messages(group);
        if used > tokens && start < messages.len() {
            break;
        }
        start -= group.len();
    }
    start
}

/// Replaces long tool results with their beginnings.
pub(super) fn shorten_results(messages: &mut [ConversationMessage]) {
    for block in messages.iter_mut().flat_map(|message| &mut message.message.content) {
        if let ContentBlock::ToolResult { text, .. } = block
            && let Some(preview) = preview(text, PREVIEW)
        {
            *text = preview;
        }
    }
}

/// What [`shorten_results`] would free at most.
pub(super) fn long_results(messages: &[ConversationMessage]) -> u64 {
    let tokens = |block: &ContentBlock| match block {
        ContentBlock::ToolResult { text, .. } if is_long(text) => estimate::text(text),
        _ => 0,
    };
    messages.iter().flat_map(|message| &message.content).map(tokens).sum()
}

/// The first `characters` of a text that is too long to keep.
pub(super) fn preview(text: &str, characters: usize) -> Option<String> {
    is_long(text).then(|| {
        let start = head(text, characters);
        format!("{start}\n[Shortened to save room: this had {} characters.]", text.chars().count())
    })
}

fn is_long(text: &str) -> bool {
    head(text, LONGEST_RESULT).len() < text.len()
}
