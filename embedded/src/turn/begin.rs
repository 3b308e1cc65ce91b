//! The ways to begin a turn in a session. Each chooses a floor, and stores what the model is to answer.

use tavern_engine::model::ModelRequest;
use tavern_kit::{JsonObject, api::*};

use super::{Settings, Turn, dry_run, run, run::Run};
use crate::{
    ApiError,
    branches::{self, MAIN},
    database::{Store, row},
    error::Result,
    floors, messages, pages,
    prompt::{self, history},
    sessions::Session,
    wire::{Call, check},
};

pub(crate) fn respond(store: &Store, call: &Call) -> Result<Turn> {
    let input: SessionRespondFields = call.body()?;
    check::filled("message", Some(&input.message))?;
    check::filled("branch_id", input.branch_id.as_ref())?;
    check::word("prompt_intent", input.prompt_intent.as_ref())?;
    let settings = Settings::of_session(store, call)?;
    let branch_id = input.branch_id.as_deref().unwrap_or(MAIN);
    let session = ready_session(store, call.id(), branch_id)?;
    let floor = branches::next_floor(store, session.id(), branch_id, input.source_floor_id.as_deref())?;
    ask(store, &floor, &input.message)?;
    Turn::start(store, &session, floor, FloorRunType::Respond, None, settings)
}

pub(crate) fn regenerate(store: &Store, call: &Call) -> Result<Turn> {
    let settings = Settings::of_session(store, call)?;
    let session = ready_session(store, call.id(), MAIN)?;
    let old = floors::last_committed(store, session.id(), MAIN)?;
    let old =
        old.ok_or_else(|| ApiError::new(404, "no_floor_to_regenerate", "The session has no turn yet"))?;
    let message = user_message(store, &old.id)?.ok_or_else(no_user_message)?;
    let floor = floors::beside(store, &old, MAIN);
    floors::supersede(store, &old.id, Some(&floor.id))?;
    ask(store, &floor, &message)?;
    let turn =
        Turn::start(store, &session, floor, FloorRunType::RegeneratePage, Some(old.id.clone()), settings)?;
    Ok(Turn { names_branch: false, ..turn }.telling("previous_floor_id", old.id))
}

pub(crate) fn retry(store: &Store, call: &Call) -> Result<Turn> {
    retry_as(store, call, FloorRunType::RetryTurn)
}

pub(crate) fn retry_step(store: &Store, call: &Call) -> Result<Turn> {
    let input: FloorsRetryStepInput = call.body()?;
    retry_as(store, call, FloorRunType::RetryStep)?.at_step(input.from_step_index)
}

pub(crate) fn edit(store: &Store, call: &Call) -> Result<Turn> {
    let input: MessagesEditAndRegenerateInput = call.body()?;
    check::filled("content", Some(&input.content))?;
    let settings = Settings::of_session(store, call)?;
    let message = messages::find(store, call.id()).map_err(|error| error.or_code("message_not_found"))?;
    if message.role != MessageRole::User {
        return Err(ApiError::new(400, "invalid_message_role", "Only the user's messages can be edited"));
    }
    let page = pages::find(store, &message.page_id)?;
    if page.page_kind != PageKind::Input || !page.is_active {
        return Err(ApiError::new(
            400,
            "invalid_message_scope",
            "The message is not on an active input page",
        ));
    }
    let source = committed(floors::find(store, &page.floor_id)?)?;
    let branch_id = branches::free_id(store, &source.session_id, input.branch_id)?;
    let session = ready_session(store, &source.session_id, &branch_id)?;
    let floor = floors::beside(store, &source, &branch_id);
    ask(store, &floor, &input.content)?;
    let turn = Turn::start(store, &session, floor, FloorRunType::EditAndRegenerate, None, settings)?;
    Ok(turn.telling("source_floor_id", source.id).telling("source_message_id", message.id))
}

impl Turn {
    /// Starts a run on a stored floor. `replaces_id` is the floor to put back if it fails.
    pub fn start(
        store: &Store,
        session: &Session,
        floor: FloorRecord,
        kind: FloorRunType,
        replaces_id: Option<String>,
        settings: Settings,
    ) -> Result<Self> {
        // A retry writes in the slot of the last reply, and any other turn in a new one.
        let sql = "SELECT page_no + (page_kind != 'output') FROM pages WHERE floor_id = ? ORDER BY page_no DESC LIMIT 1";
        let slot = store.value(sql, [&floor.id])?;
        let input = history::within(store, &floor.id, slot)?;
        let prompt = prompt::assemble(store, &session.cast(), &floor, input, &settings.scope)?;
        Ok(Self {
            run: Run::start(store, &floor.id, kind, replaces_id)?,
            floor,
            slot,
            is_temporary: session.is_temporary,
            prompt_tokens: prompt.tokens,
            snapshot: settings.wants_snapshot.then(|| dry_run::snapshot(session, &prompt)),
            request: ModelRequest { params: settings.params, ..ModelRequest::new(prompt.messages) },
            names_branch: true,
            told: JsonObject::new(),
        })
    }

    /// Without tools a turn has one step, so retrying from it is retrying the turn.
    pub fn at_step(self, index: i64) -> Result<Self> {
        if index != 1 {
            return Err(ApiError::new(
                400,
                "invalid_from_step_index",
                format!("The turn has no step {index}"),
            ));
        }
        Ok(self.telling("discarded_from_step_index", 1).telling("irreversible_side_effects", [(); 0]))
    }

    fn telling(mut self, key: &str, value: impl Into<serde_json::Value>) -> Self {
        self.told.insert(key.into(), value.into());
        self
    }
}

fn retry_as(store: &Store, call: &Call, kind: FloorRunType) -> Result<Turn> {
    let settings = Settings::of_session(store, call)?;
    let floor = committed(floors::find(store, call.id()).map_err(|error| error.or_code("floor_not_found"))?)?;
    let session = ready_session(store, &floor.session_id, &floor.branch_id)?;
    user_message(store, &floor.id)?.ok_or_else(no_user_message)?;
    Turn::start(store, &session, floor, kind, Some(call.id().into()), settings)
}

pub(super) fn active_session(store: &Store, id: &str) -> Result<Session> {
    let session = Some(Session::find(store, id)?).filter(|session| session.record.status != "archived");
    session.ok_or_else(|| ApiError::conflict("session_archived", "The session is archived"))
}

fn ready_session(store: &Store, id: &str, branch_id: &str) -> Result<Session> {
    let session = active_session(store, id)?;
    run::require_idle(store, id, Some(branch_id), "generation_conflict").map(|()| session)
}

fn ask(store: &Store, floor: &FloorRecord, message: &str) -> Result<()> {
    floors::insert(store, floor)?;
    let page_id = pages::add(store, &floor.id, 0, PageKind::Input)?;
    messages::add(store, &page_id, "user", message, "api").map(drop)
}

fn committed(floor: FloorRecord) -> Result<FloorRecord> {
    let refusal =
        ApiError::conflict("invalid_state", format!("Floor '{}' is not live and committed", floor.id));
    Some(floor).filter(floors::is_shown).ok_or(refusal)
}

fn user_message(store: &Store, floor_id: &str) -> Result<Option<String>> {
    let sql = "SELECT content FROM pages p JOIN messages ON page_id = p.id
               WHERE floor_id = ? AND is_active AND role = 'user' AND NOT is_hidden
               ORDER BY page_no DESC, seq DESC LIMIT 1";
    store.first(sql, [floor_id], row::first)
}

fn no_user_message() -> ApiError {
    ApiError::new(404, "no_user_message", "The floor has no message from the user to answer again")
}
