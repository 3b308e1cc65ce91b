//! A turn: begun in one transaction, generated outside any, and committed or failed in another.

mod audience;
pub(crate) mod begin;
pub(crate) mod commit;
pub(crate) mod dry_run;
mod generation;
pub(crate) mod run;
mod settings;

use std::sync::Arc;

use serde_json::json;
use tavern_engine::model::ModelRequest;
use tavern_kit::{
    JsonObject,
    api::{FloorRecord, FloorRunType, PromptSnapshotPreview},
    transport::Response,
};
use tokio::sync::oneshot;

pub(crate) use self::settings::Settings;
use self::{audience::Audience, run::Run};
use crate::{
    ApiError,
    database::{Access, Store},
    embedded::Instance,
    error::Result,
    wire::{Call, Wire},
};

pub(crate) type Begin = fn(&Store, &Call) -> Result<Turn>;

/// A turn whose floor and run are stored.
pub(crate) struct Turn {
    floor: FloorRecord,
    run: Run,
    /// The `page_no` of the reply.
    slot: i64,
    is_temporary: bool,
    request: ModelRequest,
    prompt_tokens: i64,
    snapshot: Option<PromptSnapshotPreview>,
    names_branch: bool,
    /// What the result says beyond that of a plain turn.
    told: JsonObject,
}

/// Waits for the reply. The turn goes on if the caller does not.
pub(crate) async fn answer(instance: Arc<Instance>, begin: Begin, call: Call) -> Result<Response> {
    let (caller, answer) = oneshot::channel();
    instance.spawn(|instance, mut closing| async move {
        let outcome = async {
            let turn = instance.database.transact(Access::Write, move |store| begin(store, &call)).await?;
            generation::drive(&instance, turn, &Audience::default(), &mut closing).await
        };
        let outcome = outcome.await;
        // A caller who then drops its handle finds the files closed.
        drop(instance);
        let _ = caller.send(outcome);
    });
    answer.await.map_err(|_| ApiError::closed())?.map(Wire::ok)
}

pub(crate) async fn stream(instance: Arc<Instance>, begin: Begin, call: Call) -> Result<Response> {
    let (caller, answer) = oneshot::channel();
    instance.spawn(|instance, mut closing| async move {
        let turn = match instance.database.transact(Access::Write, move |store| begin(store, &call)).await {
            Err(refusal) if precedes_stream(&refusal) => return drop(caller.send(Err(refusal))),
            turn => turn,
        };
        let (audience, response) = Audience::new();
        drop(caller.send(Ok(response)));
        let outcome = async {
            let turn = turn?;
            let lacks_summaries = turn.is_temporary && turn.run.kind == FloorRunType::Respond;
            let result = generation::drive(&instance, turn, &audience, &mut closing).await?;
            Ok(if lacks_summaries { result.with("summaries", &json!([])) } else { result })
        };
        let outcome: Result<Wire> = outcome.await;
        drop(instance);
        match outcome {
            Ok(result) => audience.tell("done", &result),
            Err(error) => {
                audience.tell("error", &Wire::plain(&json!({ "code": error.code, "message": error.message })))
            }
        }
    });
    answer.await.map_err(|_| ApiError::closed())?
}

/// The server judges the request and the caller's access first. What fails later is an event under status 200.
fn precedes_stream(refusal: &ApiError) -> bool {
    matches!(
        refusal.code,
        "validation_error" | "not_found" | "conversation_not_found" | "not_supported_embedded"
    )
}
