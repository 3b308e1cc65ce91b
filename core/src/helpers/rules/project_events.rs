use super::order::numbered;

/// What a field must hold.
#[derive(Clone, Copy, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Expected {
    Text,
    TextOrNull,
    PositiveInteger,
    FiniteNumber,
    Anything,
    #[serde(untagged)]
    OneOf(&'static [&'static str]),
}

pub const VISIBILITIES: &[&str] = &["project", "owner", "internal"];
pub const SOURCES: &[&str] = &["api", "runtime_job", "migration", "system"];

/// A project event has every one of these keys.
pub const FIELDS: &[(&str, Expected)] = &[
    ("id", Expected::Text),
    ("workspaceId", Expected::Text),
    ("projectId", Expected::Text),
    ("type", Expected::Text),
    ("sequence", Expected::PositiveInteger),
    ("createdAt", Expected::FiniteNumber),
    ("visibility", Expected::OneOf(VISIBILITIES)),
    ("source", Expected::OneOf(SOURCES)),
    ("actorAccountId", Expected::TextOrNull),
    ("sessionId", Expected::TextOrNull),
    ("branchId", Expected::TextOrNull),
    ("floorId", Expected::TextOrNull),
    ("pageId", Expected::TextOrNull),
    ("messageId", Expected::TextOrNull),
    ("operationLogId", Expected::TextOrNull),
    ("correlationId", Expected::TextOrNull),
    ("causationEventId", Expected::TextOrNull),
    ("payload", Expected::Anything),
];

/// A cursor never goes back, and a negative one is none.
pub fn advance_cursor(previous: Option<i64>, sequence: Option<i64>) -> Option<i64> {
    previous.filter(|&previous| previous >= 0).max(sequence)
}

/// The positions at which a pair of project and sequence first appears.
pub fn first_appearances<'a>(mut events: impl Iterator<Item = (&'a str, i64)>) -> Vec<usize> {
    let mut firsts = Vec::new();
    for (position, number) in numbered(&mut events).into_iter().enumerate() {
        firsts.extend((number == firsts.len()).then_some(position));
    }
    firsts
}
