use crate::{api::MessageRole, helpers::TimelineContentFormat};

/// Where a floor says which of its pages are active. Servers of different ages use different fields.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PageSource {
    ActivePage,
    ActivePages,
    /// The `isActive` of each of `pages`.
    Flags,
}

/// Where to find the one page that stands for a floor.
pub fn source_of_one_page(has_active_page: bool, has_active_pages: bool) -> PageSource {
    if has_active_page { PageSource::ActivePage } else { source_of_all_pages(false, has_active_pages) }
}

/// Where to find both the input and the output of a floor.
pub fn source_of_all_pages(has_active_page: bool, has_active_pages: bool) -> PageSource {
    match (has_active_pages, has_active_page) {
        (true, _) => PageSource::ActivePages,
        (false, true) => PageSource::ActivePage,
        (false, false) => PageSource::Flags,
    }
}

pub fn shown_role(role: &str) -> Option<MessageRole> {
    Some(role.into()).filter(|role| !matches!(role, MessageRole::Unrecognized(_)))
}

pub fn shown_format(content_format: &str) -> TimelineContentFormat {
    match content_format.into() {
        TimelineContentFormat::Unrecognized(_) => TimelineContentFormat::Text,
        known => known,
    }
}
