use serde::{Deserialize, Serialize};

use super::{ActiveTool, ViewError, ViewMessage, ViewPart, ViewState, ViewStatus, ViewUsage};

/// One change to a [`ViewState`]. Whatever it does not name stays as it is, so a copy of the state in another
/// language can keep those parts' identity. Those with `start` are splices: at that position, `removed` items
/// give way to `added`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum ViewPatch {
    Messages {
        start: usize,
        removed: usize,
        added: Vec<ViewMessage>,
    },
    Parts {
        message: usize,
        start: usize,
        removed: usize,
        added: Vec<ViewPart>,
    },
    /// Adds to the text of a part.
    Append {
        message: usize,
        part: usize,
        text: String,
    },
    ActiveTools {
        start: usize,
        removed: usize,
        added: Vec<ActiveTool>,
    },
    Notices {
        start: usize,
        removed: usize,
        added: Vec<ViewError>,
    },
    Status {
        status: ViewStatus,
    },
    Usage {
        usage: ViewUsage,
    },
    LastError {
        last_error: Option<ViewError>,
    },
}

impl ViewState {
    /// # Panics
    ///
    /// If the patch was made for another state.
    pub fn apply(&mut self, patch: &ViewPatch) {
        fn splice<T: Clone>(list: &mut Vec<T>, start: &usize, removed: &usize, added: &[T]) {
            list.splice(*start..start + removed, added.iter().cloned());
        }
        match patch {
            ViewPatch::Messages { start, removed, added } => {
                splice(&mut self.messages, start, removed, added)
            }
            ViewPatch::Parts { message, start, removed, added } => {
                splice(&mut self.messages[*message].parts, start, removed, added);
            }
            ViewPatch::Append { message, part, text: more } => {
                if let ViewPart::Text { text } | ViewPart::Thinking { text } =
                    &mut self.messages[*message].parts[*part]
                {
                    text.push_str(more);
                }
            }
            ViewPatch::ActiveTools { start, removed, added } => {
                splice(&mut self.active_tools, start, removed, added)
            }
            ViewPatch::Notices { start, removed, added } => splice(&mut self.notices, start, removed, added),
            ViewPatch::Status { status } => self.status = *status,
            ViewPatch::Usage { usage } => self.usage = *usage,
            ViewPatch::LastError { last_error } => self.last_error.clone_from(last_error),
        }
    }
}
