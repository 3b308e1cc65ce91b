//! Which function answers a request. Methods and paths come from the client's own declarations.

use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use tavern_kit::{api::operations, call::Operation, transport::Response};

use crate::{
    ApiError, Options, about, branches, characters, database::Store, error::Result, floors, messages, pages,
    projects, revisions, sessions, temporary, timeline, transfer, turn, wire::Call,
};

#[derive(Clone, Copy)]
pub(crate) enum Handler {
    Constant(fn(&Options) -> Result<Response>),
    Read(fn(&Store, &Call) -> Result<Response>),
    Write(fn(&Store, &Call) -> Result<Response>),
    Turn(turn::Begin),
    StreamedTurn(turn::Begin),
    /// Streams when the request accepts events.
    EitherTurn(turn::Begin),
    Feed,
}

/// An operation that streams from the same route as another, such as `retryStream`, goes by that one's name.
fn handler(operation: &str) -> Option<Handler> {
    use Handler::*;
    Some(match operation {
        "health.get" => Constant(about::health),
        "health.getVersion" => Constant(about::version),

        "characters.list" => Read(characters::list),
        "characters.getDetail" => Read(characters::get),
        "characters.listVersions" => Read(characters::list_versions),
        "characters.createVersion" => Write(characters::create_version),
        "characters.rollbackVersion" => Write(characters::roll_back),
        "characters.remove" => Write(characters::remove),
        "characters.restore" => Write(characters::restore),
        "imports.character" => Write(transfer::card::import),
        "exports.character" => Read(transfer::card::export),
        "imports.chat" => Write(transfer::import::chat),
        "exports.chat" => Read(transfer::export::chat),

        "sessions.create" => Write(sessions::create),
        "sessions.list" => Read(sessions::list),
        "sessions.getDetail" => Read(sessions::get),
        "sessions.update" => Write(sessions::update),
        "sessions.remove" => Write(sessions::remove),
        "sessions.syncCharacter" => Write(sessions::sync_character),
        "sessions.batchUpdateStatus" => Write(sessions::set_statuses),
        "sessions.batchDelete" => Write(sessions::remove_many),
        "sessions.getActiveRun" => Read(turn::run::get_active),
        "sessions.timeline" => Read(timeline::get),

        "sessions.respond" => Turn(turn::begin::respond),
        "sessions.respondStream" => StreamedTurn(turn::begin::respond),
        "sessions.regenerate" => Turn(turn::begin::regenerate),
        "sessions.respondDryRun" => Read(turn::dry_run::respond),
        "floors.retry" => Turn(turn::begin::retry),
        "floors.retryStep" => Turn(turn::begin::retry_step),
        "messages.editAndRegenerate" => Turn(turn::begin::edit),

        "sessions.listBranches" => Read(branches::list),
        "sessions.diffBranches" => Read(branches::merge::diff),
        "sessions.resetBranch" => Write(branches::reset),
        "sessions.mergePreview" => Read(branches::merge::preview),
        "sessions.merge" => Write(branches::merge::apply),
        "floors.branch" => Write(branches::create),
        "branches.remove" => Write(branches::remove),

        "floors.list" => Read(floors::list),
        "floors.getDetail" => Read(floors::get),
        "floors.create" => Write(floors::create),
        "floors.update" => Write(floors::update),
        "floors.remove" => Write(floors::remove),
        "floors.getRun" => Read(turn::run::get),
        "floors.getResult" => Read(turn::commit::get_result),

        "pages.list" => Read(pages::list),
        "pages.getDetail" => Read(pages::get),
        "pages.create" => Write(pages::create),
        "pages.update" => Write(pages::update),
        "pages.activate" => Write(pages::activate),
        "pages.remove" => Write(pages::remove),
        "pages.batchDelete" => Write(pages::remove_many),
        "pages.getManualRevisions" => Read(revisions::of_page),
        "pages.createManualRevision" => Write(revisions::revise_page),

        "messages.list" => Read(messages::list),
        "messages.getDetail" => Read(messages::get),
        "messages.create" => Write(messages::create),
        "messages.update" => Write(messages::update),
        "messages.remove" => Write(messages::remove),
        "messages.batchUpdateVisibility" => Write(messages::set_visibility),
        "messages.batchDelete" => Write(messages::remove_many),
        "messages.getManualRevisions" => Read(revisions::of_message),
        "messages.createManualRevision" => Write(revisions::revise_message),

        "sessions.createTemporaryConversation" => Write(temporary::create_from_session),
        "projects.createTemporaryConversation" => Write(temporary::create_in_project),
        "temporaryConversations.getDetail" => Read(temporary::get),
        "temporaryConversations.appendMessage" => Write(temporary::turns::append),
        "temporaryConversations.respond" => EitherTurn(temporary::turns::respond),
        "temporaryConversations.retry" => EitherTurn(temporary::turns::retry),
        "temporaryConversations.retryStep" => EitherTurn(temporary::turns::retry_step),
        "temporaryConversations.getTranscript" => Read(temporary::transcript::get),
        "temporaryConversations.inspect" => Read(temporary::transcript::inspect),
        "temporaryConversations.finalize" => Write(|store, call| temporary::end(store, call, "finalized")),
        "temporaryConversations.discard" => Write(|store, call| temporary::end(store, call, "discarded")),
        "temporaryConversations.cancel" => Write(|store, call| temporary::end(store, call, "cancelled")),
        "temporaryConversations.exportToPageStagedWrite" => Write(temporary::export::stage),

        "sessions.getScope" => Read(projects::scope),
        "projects.list" => Read(projects::list),
        "projects.get" => Read(projects::get),
        "projects.listSessions" => Read(projects::list_sessions),
        "projects.listEvents" => Read(projects::events::list),
        "projects.streamEvents" => Feed,
        _ => return None,
    })
}

struct Route {
    operation: &'static Operation,
    segments: Vec<&'static str>,
    handler: Option<Handler>,
}

/// Of the routes that fit a path, the first has a handler if any does, and the fewest placeholders.
static ROUTES: LazyLock<Vec<Route>> = LazyLock::new(|| {
    let route = |operation: &'static Operation| Route {
        operation,
        segments: operation.route.split('/').collect(),
        handler: handler(&operation.full_name()),
    };
    let mut routes: Vec<Route> = operations().map(route).collect();
    routes.sort_by_key(|route| (route.handler.is_none(), route.operation.path_names().count()));
    routes
});

/// The handler, and the values of the route's placeholders.
pub(crate) fn find(method: &str, path: &str, options: &Options) -> Result<(Handler, Vec<String>)> {
    if (method, path) == ("GET", "/openapi.json") {
        return Ok((Handler::Constant(about::openapi), Vec::new()));
    }
    let segments: Vec<&str> = path.split('/').collect();
    let Some(route) = ROUTES.iter().find(|route| route.operation.method == method && route.fits(&segments))
    else {
        return Err(ApiError::new(404, "not_found", format!("Route {method}:{path} not found")));
    };
    if let Some(endpoint) = route.switched_off(options) {
        return Err(ApiError::new(404, "not_found", format!("{endpoint} endpoint is disabled")));
    }
    let handler = route.handler.ok_or_else(|| ApiError::not_supported(&route.operation.full_name()))?;
    let ids = route.segments.iter().zip(segments).filter(|(own, _)| own.starts_with('{'));
    Ok((handler, ids.map(|(_, id)| percent_decode_str(id).decode_utf8_lossy().into_owned()).collect()))
}

pub(crate) fn supported(options: &Options) -> impl Iterator<Item = &'static Operation> {
    let routes =
        ROUTES.iter().filter(|route| route.handler.is_some() && route.switched_off(options).is_none());
    routes.map(|route| route.operation)
}

impl Route {
    fn fits(&self, segments: &[&str]) -> bool {
        let fits = |(own, given): (&&str, &&str)| own == given || own.starts_with('{') && !given.is_empty();
        self.segments.len() == segments.len() && self.segments.iter().zip(segments).all(fits)
    }

    fn switched_off(&self, options: &Options) -> Option<&'static str> {
        match (self.operation.resource, self.operation.name) {
            ("sessions", "respondStream") if !options.streaming => Some("Stream"),
            ("sessions", "respondDryRun") if !options.dry_run => Some("Dry-run"),
            _ => None,
        }
    }
}
