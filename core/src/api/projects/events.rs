//! A project's event log.

use tavern_kit_macros::{choice, record, union};

use super::*;

/// Who receives an event: every member, only the owner, or nobody.
#[choice]
pub enum ProjectEventVisibility {
    Project,
    Owner,
    Internal,
}

/// The part of the server that caused an event.
#[choice]
pub enum ProjectEventSource {
    Api,
    RuntimeJob,
    Migration,
    System,
}

/// Something that happened in a project.
#[record]
pub struct ProjectEventRecord {
    pub id: String,
    pub workspace_id: String,
    pub project_id: String,
    /// Counts from 1 within the project; the cursor for polling and for resuming.
    pub sequence: i64,
    /// An open set, with names such as `floor.committed`, `session.updated`, `message.created`,
    /// `derived_output.created`, `project_inbox.item.accepted` and `project.lifecycle.archived`.
    pub r#type: String,
    pub visibility: ProjectEventVisibility,
    pub source: ProjectEventSource,
    pub actor_account_id: Nullable<String>,
    pub actor_client_id: Nullable<String>,
    pub session_id: Nullable<String>,
    pub branch_id: Nullable<String>,
    pub floor_id: Nullable<String>,
    pub page_id: Nullable<String>,
    pub message_id: Nullable<String>,
    pub operation_log_id: Nullable<String>,
    /// Ties related events together; often the id of the request.
    pub correlation_id: Nullable<String>,
    /// The event that led to this one.
    pub causation_event_id: Nullable<String>,
    /// A short summary, never full text; its keys stay in snake_case.
    pub payload: Json,
    pub created_at: i64,
}

/// A page of a project's events.
#[record]
pub struct ProjectsListEventsResult {
    /// By ascending sequence.
    #[items]
    pub items: Vec<ProjectEventRecord>,
    /// The last item's sequence; on an empty page the `after` that was asked for (0 without one).
    pub next_after: Nullable<i64>,
    pub has_more: bool,
}

/// What `projects.listEvents` takes.
#[record(on_write = write_event_filter)]
pub struct ProjectsListEventsQuery {
    /// Only events with a greater sequence; the server's default is 0.
    pub after: Option<ProjectEventPosition>,
    /// At most 20 exact names.
    pub types: Option<ProjectEventTypes>,
    pub session_id: Option<String>,
    /// 1 to 500; the server's default is 100.
    pub limit: Option<i64>,
}

/// What `projects.streamEvents` takes.
#[record(on_write = write_event_filter)]
pub struct ProjectsStreamEventsQuery {
    /// Only events with a greater sequence; the server's default is 0.
    pub after: Option<ProjectEventPosition>,
    /// At most 20 exact names.
    pub types: Option<ProjectEventTypes>,
    pub session_id: Option<String>,
    /// The cursor as a header, used only without `after`. Prefer `after`: the server's CORS rules refuse the
    /// header.
    #[wire("last-event-id")]
    #[header]
    pub last_event_id: Option<ProjectEventPosition>,
}

fn write_event_filter(query: &mut Fields<'_>) -> Result<(), Mismatch> {
    let listed = query
        .items("types")
        .chain(query.get("types"))
        .filter_map(JsonText::text)
        .collect::<Vec<_>>()
        .join(",");
    match listed.split(',').map(str::trim).filter(|name| !name.is_empty()).collect::<Vec<_>>() {
        names if names.is_empty() => query.remove("types"),
        names => query.set("types", quoted(&names.join(","))),
    }
    if query.get("after").is_some() {
        query.remove("last-event-id");
    }
    Ok(())
}

/// The sequence of the last event that has been seen.
#[union]
pub enum ProjectEventPosition {
    Sequence(i64),
    Text(String),
}

/// Names of events: a list, or one text with commas.
#[union]
pub enum ProjectEventTypes {
    List(Vec<String>),
    Text(String),
}
