//! A branch's story, floor by floor.

use tavern_kit_macros::record;

use super::*;

/// A message as the timeline shows it.
#[record]
pub struct TimelineMessage {
    pub content: String,
    /// Such as "text" or "markdown".
    #[default("text")]
    pub content_format: String,
    pub id: String,
    pub role: String,
    /// The order within the page.
    pub seq: i64,
}

/// A page as the timeline shows it, with its messages.
#[record]
pub struct TimelinePage {
    pub id: String,
    #[default(true)]
    pub is_active: bool,
    pub messages: Vec<TimelineMessage>,
    /// Such as input or output.
    pub page_kind: String,
    pub page_no: i64,
    /// From 1; versions of one page share its `pageNo`, and one of them is active.
    pub version: i64,
}

/// A committed turn, with its pages and messages.
#[record(on_read = complete_pages)]
pub struct TimelineFloor {
    /// The only member of `activePages`, and null when that has none or several (as in a turn with input and
    /// output).
    pub active_page: Nullable<TimelinePage>,
    /// The active version of each slot.
    pub active_pages: Vec<TimelinePage>,
    pub created_at: i64,
    pub floor_no: i64,
    pub id: String,
    /// The messages of the active pages, in order.
    pub messages: Vec<TimelineMessage>,
    /// Inactive versions included, so it can exceed the length of pages.
    pub page_count: i64,
    /// The versions that the server sent. Current servers send only the active ones.
    pub pages: Vec<TimelinePage>,
    pub state: String,
    pub token_in: i64,
    pub token_out: i64,
}

/// Older servers send `active_page` alone, and some send only `pages`.
fn complete_pages(floor: &mut Fields<'_>) -> Result<(), Mismatch> {
    if !floor.has("pages")
        && let Some(page) = floor.get("activePage")
    {
        let pages = JsonText::list([page]);
        floor.set("pages", &pages);
        floor.set("activePages", pages);
    } else if !floor.has("activePages") {
        let is_active = |page: &JsonText<'_>| page.get("isActive").is_some_and(JsonText::is_true);
        floor.set("activePages", JsonText::list(floor.items("pages").filter(is_active)));
    }
    if !floor.has("messages") {
        let messages =
            floor.items("activePages").filter_map(|page| page.get("messages")).flat_map(JsonText::items);
        floor.set("messages", JsonText::list(messages));
    }
    match floor.get("activePages").and_then(JsonText::sole_item) {
        page if page == floor.get("activePage") => {}
        page => floor.set("activePage", page.map_or(b"null".to_vec(), |page| page.0.to_vec())),
    }
    Ok(())
}

/// A stretch of one branch's story.
#[record]
pub struct SessionTimeline {
    pub branch_id: Option<String>,
    #[items]
    pub floors: Vec<TimelineFloor>,
    pub session_id: Option<String>,
}

/// What `sessions.timeline` takes.
#[record]
pub struct SessionsTimelineQuery {
    #[default("main")]
    pub branch_id: Option<String>,
    /// 1 to 200.
    #[default(200)]
    pub limit: Option<i64>,
    #[default(0)]
    pub offset: Option<i64>,
}
