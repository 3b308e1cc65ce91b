//! Cursors and repeats in a project's events. A cursor is the `sequence` of the last event seen.

use super::rules::{
    order::by_position,
    project_events::{Expected, FIELDS, SOURCES, VISIBILITIES, advance_cursor, first_appearances},
};
use crate::{Json, api::ProjectEventRecord};

/// Whether the value is a whole event in camelCase, with a known visibility and source.
#[cfg_attr(feature = "uniffi", uniffi::export)]
pub fn is_project_event(value: &Json) -> bool {
    FIELDS.iter().all(|&(name, expected)| value.get(name).is_some_and(|field| fits(field, expected)))
}

/// The event's `sequence`, unless the event would fail `is_project_event`.
#[cfg_attr(feature = "uniffi", uniffi::export)]
pub fn get_project_event_cursor(event: &ProjectEventRecord) -> Option<i64> {
    let is_known =
        VISIBILITIES.contains(&event.visibility.as_str()) && SOURCES.contains(&event.source.as_str());
    (is_known && event.sequence > 0).then_some(event.sequence)
}

/// The cursor after this event. It never goes back.
#[cfg_attr(feature = "uniffi", uniffi::export)]
pub fn apply_project_event_cursor(previous: Option<i64>, event: &ProjectEventRecord) -> Option<i64> {
    advance_cursor(previous, get_project_event_cursor(event))
}

/// The first event for each pair of project and sequence, in the order given. One without a cursor is dropped.
#[cfg_attr(feature = "uniffi", uniffi::export)]
pub fn dedupe_project_events(events: Vec<ProjectEventRecord>) -> Vec<ProjectEventRecord> {
    let events: Vec<_> =
        events.into_iter().filter(|event| get_project_event_cursor(event).is_some()).collect();
    let kept = first_appearances(events.iter().map(|event| (&*event.project_id, event.sequence)));
    kept.into_iter().filter_map(by_position(events)).collect()
}

fn fits(field: &Json, expected: Expected) -> bool {
    match expected {
        Expected::Text => field.is_string(),
        Expected::TextOrNull => field.is_string() || field.is_null(),
        Expected::PositiveInteger => {
            field.as_f64().is_some_and(|number| number > 0.0 && number.fract() == 0.0)
        }
        Expected::FiniteNumber => field.is_number(),
        Expected::Anything => true,
        Expected::OneOf(words) => field.as_str().is_some_and(|word| words.contains(&word)),
    }
}
