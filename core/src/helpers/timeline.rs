//! Which pages of a floor are shown, and their messages.

use serde::{Deserialize, Serialize};
use tavern_kit_macros::{choice, record};

use super::rules::timeline::{PageSource, shown_format, shown_role, source_of_all_pages, source_of_one_page};
use crate::api::{MessageRole, TavernRespondRunPendingOutputPayload, TimelineFloor, TimelinePage};

#[choice]
pub enum TimelineContentFormat {
    Json,
    Markdown,
    Text,
}

/// A message, with what a list needs to know of its page and floor.
#[record]
pub struct TimelineMessageView {
    pub id: String,
    pub role: MessageRole,
    pub content: String,
    pub content_format: TimelineContentFormat,
    pub seq: i64,
    pub page_id: String,
    pub floor_id: String,
    pub floor_no: i64,
    pub floor_state: String,
    /// When the floor was made.
    pub at: i64,
    /// The floor's count, repeated on each of its messages.
    pub token_in: i64,
    /// The floor's count, repeated on each of its messages.
    pub token_out: i64,
}

/// What a floor has to show: the text that a run is writing, and the stored pages.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
pub struct DisplayPageInput {
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub pending_output: Option<TavernRespondRunPendingOutputPayload>,
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub active_page: Option<TimelinePage>,
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub pages: Vec<TimelinePage>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[cfg_attr(feature = "uniffi", derive(uniffi::Enum))]
pub enum DisplayPage {
    Pending(TavernRespondRunPendingOutputPayload),
    Stored(TimelinePage),
}

/// One active page of the floor, or else its first page.
pub fn get_active_page(floor: &TimelineFloor) -> Option<&TimelinePage> {
    pick_page(floor.active_page.as_ref(), &floor.active_pages, &floor.pages)
}

/// The text that is being generated if there is any, and otherwise the active page.
#[cfg_attr(feature = "uniffi", uniffi::export)]
pub fn get_display_page(input: DisplayPageInput) -> Option<DisplayPage> {
    let stored = || pick_page(input.active_page.as_ref(), &[], &input.pages).cloned();
    input.pending_output.map(DisplayPage::Pending).or_else(|| stored().map(DisplayPage::Stored))
}

/// The messages of the floors' active pages as one list, in the order given. Unknown roles are left out.
#[cfg_attr(feature = "uniffi", uniffi::export)]
pub fn build_timeline_messages(floors: &[TimelineFloor]) -> Vec<TimelineMessageView> {
    let mut views = Vec::new();
    for floor in floors {
        for page in active_pages(floor) {
            views.extend(page.messages.iter().filter_map(|message| {
                Some(TimelineMessageView {
                    role: shown_role(&message.role)?,
                    id: message.id.clone(),
                    content: message.content.clone(),
                    content_format: shown_format(&message.content_format),
                    seq: message.seq,
                    page_id: page.id.clone(),
                    floor_id: floor.id.clone(),
                    floor_no: floor.floor_no,
                    floor_state: floor.state.clone(),
                    at: floor.created_at,
                    token_in: floor.token_in,
                    token_out: floor.token_out,
                })
            }));
        }
    }
    views
}

fn pick_page<'a>(
    active_page: Option<&'a TimelinePage>,
    active_pages: &'a [TimelinePage],
    pages: &'a [TimelinePage],
) -> Option<&'a TimelinePage> {
    match source_of_one_page(active_page.is_some(), !active_pages.is_empty()) {
        PageSource::ActivePage => active_page,
        PageSource::ActivePages => active_pages.first(),
        PageSource::Flags => pages.iter().find(|page| page.is_active).or(pages.first()),
    }
}

fn active_pages(floor: &TimelineFloor) -> impl Iterator<Item = &TimelinePage> {
    let source = source_of_all_pages(floor.active_page.is_some(), !floor.active_pages.is_empty());
    let pages = match source {
        PageSource::ActivePage => floor.active_page.as_slice(),
        PageSource::ActivePages => &floor.active_pages,
        PageSource::Flags => &floor.pages,
    };
    pages.iter().filter(move |page| source != PageSource::Flags || page.is_active)
}
