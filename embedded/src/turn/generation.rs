//! Drives a turn from its first event to its commit or failure.

use std::{mem, panic::AssertUnwindSafe};

use futures_util::{FutureExt, StreamExt};
use serde_json::json;
use tavern_engine::model::{ModelError, ModelEvent};
use tavern_kit::api::{FloorRunPhase, FloorRunStatus};
use tokio::time::timeout;

use super::{
    Turn,
    audience::Audience,
    commit::{Reply, commit},
    run::Run,
};
use crate::{
    ApiError,
    database::{Access, now},
    embedded::{Closing, Instance},
    error::Result,
    wire::Wire,
};

/// A snapshot is due after this long or this many characters, whichever comes first.
const SNAPSHOT_MILLIS: i64 = 500;
const SNAPSHOT_CHARACTERS: usize = 1024;

struct Generation<'a> {
    instance: &'a Instance,
    audience: &'a Audience,
    run: Run,
    reply: Reply,
    /// How much of the reply's text has been stored.
    saved: usize,
}

pub(super) async fn drive(
    instance: &Instance,
    mut turn: Turn,
    audience: &Audience,
    closing: &mut Closing,
) -> Result<Wire> {
    let floor = &turn.floor;
    let start = json!({ "floor_id": floor.id, "floor_no": floor.floor_no, "branch_id": floor.branch_id });
    audience.tell("start", &Wire::plain(&start));
    let mut generation =
        Generation { instance, audience, run: turn.run.clone(), reply: Reply::default(), saved: 0 };
    let cancelled = |cause: &str| Err(ApiError::new(499, "generation_cancelled", cause));
    let generated = tokio::select! {
        biased;
        () = audience.left() => cancelled("The client hung up"),
        () = closing.requested() => cancelled("The embedded server was closed"),
        outcome = AssertUnwindSafe(generation.generate(&mut turn)).catch_unwind() => {
            outcome.unwrap_or_else(|_| Err(ApiError::internal("The model panicked")))
        }
    };
    let outcome = match generated {
        Ok(()) => generation.commit(turn).await,
        Err(error) => Err(error),
    };
    if let Err(error) = &outcome {
        generation.fail(error).await;
    }
    outcome
}

impl Generation<'_> {
    async fn generate(&mut self, turn: &mut Turn) -> Result<()> {
        use FloorRunPhase::*;
        self.pass([SemanticResolved, Prechecked, PromptAssembled, PageGenerating]);
        let limit = self.instance.options.generation_timeout;
        let silent =
            |_| ApiError::new(504, "generation_timeout", format!("The model was silent for {limit:?}"));
        let mut events = self.instance.model.stream(mem::take(&mut turn.request));
        let mut unsaved = 0;
        while let Some(event) = timeout(limit, events.next()).await.map_err(silent)? {
            match event.map_err(failure)? {
                ModelEvent::Text(piece) => {
                    self.audience.tell("chunk", &Wire::plain(&json!({ "chunk": piece })));
                    unsaved += piece.encode_utf16().count();
                    self.reply.text += &piece;
                }
                ModelEvent::Reasoning(piece) if turn.is_temporary => {
                    self.audience.tell("reasoning", &Wire::plain(&json!({ "delta": piece })));
                    self.reply.reasoning += &piece;
                }
                ModelEvent::Reasoning(_) => {}
                ModelEvent::Finished { usage, .. } => {
                    self.reply.usage = usage;
                    return Ok(());
                }
            }
            if unsaved >= SNAPSHOT_CHARACTERS || now() - self.run.updated_at >= SNAPSHOT_MILLIS {
                self.save_progress().await?;
                if mem::take(&mut unsaved) > 0 && !self.audience.is_far_behind() {
                    self.announce();
                }
            }
        }
        Err(ApiError::new(500, "orchestration_failed", "The model's reply broke off"))
    }

    async fn save_progress(&mut self) -> Result<()> {
        self.run.advance(FloorRunPhase::PageGenerating, now());
        let (run, text) = (self.run.clone(), self.take_unsaved());
        self.instance.database.transact(Access::Progress, move |store| run.save(store, &text)).await
    }

    async fn commit(&mut self, mut turn: Turn) -> Result<Wire> {
        use FloorRunPhase::*;
        self.pass([CandidateGenerated, VerifierChecked, TransactionPrepared]);
        turn.run = self.run.clone();
        for phase in [TransactionCommitted, PostCommitScheduled, PostCommitScheduled] {
            turn.run.advance(phase, now());
        }
        turn.run.status = FloorRunStatus::Completed;
        let (completed, reply) = (turn.run.clone(), self.reply.clone());
        let result =
            self.instance.database.transact(Access::Write, move |store| commit(store, turn, &reply)).await?;
        for phase in [TransactionCommitted, PostCommitScheduled] {
            self.run.advance(phase, completed.updated_at);
            self.announce();
        }
        self.run = completed;
        self.announce();
        Ok(result)
    }

    async fn fail(&mut self, error: &ApiError) {
        self.run.set_failed(error, now());
        let (run, text) = (self.run.clone(), self.take_unsaved());
        // If even this cannot be written, the run is closed later as abandoned.
        let _ =
            self.instance.database.transact(Access::Write, move |store| run.save_failure(store, &text)).await;
        self.announce();
    }

    fn take_unsaved(&mut self) -> String {
        self.reply.text[mem::replace(&mut self.saved, self.reply.text.len())..].into()
    }

    fn pass(&mut self, phases: impl IntoIterator<Item = FloorRunPhase>) {
        for phase in phases {
            self.run.advance(phase, now());
            self.announce();
        }
    }

    fn announce(&self) {
        if self.audience.is_present()
            && let Ok(snapshot) = Wire::of(&self.run.snapshot(&self.reply.text))
        {
            self.audience.tell("run", &snapshot.with("floor_id", &self.run.floor_id));
        }
    }
}

fn failure(error: ModelError) -> ApiError {
    let (status, code) =
        if error.is_timeout() { (504, "generation_timeout") } else { (500, "orchestration_failed") };
    ApiError::new(status, code, error.message)
}
