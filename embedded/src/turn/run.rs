//! A run: one attempt to generate a floor, as others can see it while it lasts and afterwards.

use tavern_kit::{api::*, transport::Response};

use crate::{
    ApiError,
    database::{Store, millis, new_id, row},
    error::Result,
    floors,
    sessions::Session,
    wire::{Call, Wire},
};

/// Lets a run's owner report its own timeout before anyone else closes it.
const GRACE_MILLIS: i64 = 5000;

#[derive(Clone)]
pub(crate) struct Run {
    pub floor_id: String,
    id: String,
    pub kind: FloorRunType,
    pub status: FloorRunStatus,
    pub phase: FloorRunPhase,
    phase_seq: i64,
    started_at: i64,
    pub updated_at: i64,
    /// The floor that is to come back if this fails. It is the run's own floor in a retry.
    replaces_id: Option<String>,
    error: Option<FloorRunError>,
}

impl Run {
    pub fn start(
        store: &Store,
        floor_id: &str,
        kind: FloorRunType,
        replaces_id: Option<String>,
    ) -> Result<Self> {
        let id = new_id();
        store.execute("DELETE FROM runs WHERE floor_id = ?", [floor_id])?;
        let sql = "INSERT INTO runs VALUES (?1, ?2, ?3, 'running', 'page_generating', 5, ?4, ?4, ?5, ?6, ?7, NULL, NULL)";
        store.execute(
            sql,
            (floor_id, &id, kind.as_str(), store.now, &store.presence.id, deadline(store), &replaces_id),
        )?;
        floors::set_state(store, floor_id, FloorState::Generating)?;
        Ok(Self {
            floor_id: floor_id.into(),
            id,
            kind,
            status: FloorRunStatus::Running,
            // The phases before generating are over once this is stored, and are announced afterwards.
            phase: FloorRunPhase::InputRecorded,
            phase_seq: 1,
            started_at: store.now,
            updated_at: store.now,
            replaces_id,
            error: None,
        })
    }

    pub fn advance(&mut self, phase: FloorRunPhase, now: i64) {
        (self.phase, self.phase_seq, self.updated_at) = (phase, self.phase_seq + 1, now);
    }

    pub fn set_failed(&mut self, error: &ApiError, now: i64) {
        self.advance(self.phase.clone(), now);
        self.status = FloorRunStatus::Failed;
        self.error = Some(FloorRunError { code: error.code.into(), message: error.message.clone() });
    }

    /// Stores its state and the text that is new since the last time. Fails if another has closed the run.
    pub fn save(&self, store: &Store, new_text: &str) -> Result<()> {
        let sql = "UPDATE runs SET status = ?, phase = ?, phase_seq = ?, updated_at = ?, abandoned_at = ?,
                       error_code = ?, error_message = ?
                   WHERE floor_id = ? AND id = ? AND status = 'running'";
        let Self { floor_id, id, status, phase, phase_seq, updated_at, .. } = self;
        let (code, message) = self.error.as_ref().map(|error| (&error.code, &error.message)).unzip();
        let values = (
            status.as_str(),
            phase.as_str(),
            phase_seq,
            updated_at,
            deadline(store),
            code,
            message,
            floor_id,
            id,
        );
        if store.execute(sql, values)? == 0 {
            return Err(ApiError::conflict("commit_conflict", "The turn was closed while it ran"));
        }
        if self.status == FloorRunStatus::Completed {
            store.execute("DELETE FROM pending_text WHERE floor_id = ?", [floor_id])?;
        } else if !new_text.is_empty() {
            store.execute("INSERT INTO pending_text VALUES (?, ?, ?)", (floor_id, phase_seq, new_text))?;
        }
        Ok(())
    }

    /// Stores a failed run, and puts back what it was to replace.
    pub fn save_failure(&self, store: &Store, new_text: &str) -> Result<()> {
        self.save(store, new_text)?;
        let is_retry = self.replaces_id.as_ref() == Some(&self.floor_id);
        floors::set_state(
            store,
            &self.floor_id,
            if is_retry { FloorState::Committed } else { FloorState::Failed },
        )?;
        if let (Some(old_id), false) = (&self.replaces_id, is_retry) {
            floors::supersede(store, &self.floor_id, Some(old_id))?;
            // Ignored if a floor has been made by hand in its place.
            let sql = "UPDATE OR IGNORE floors SET superseded_at = NULL, superseded_by_floor_id = NULL WHERE id = ?";
            store.execute(sql, [old_id])?;
        }
        Ok(())
    }

    pub fn snapshot(&self, text: &str) -> FloorRunSnapshot {
        let public_phase = public_phase(&self.phase);
        let state = match (&self.status, &public_phase) {
            (FloorRunStatus::Completed, _) | (_, FloorRunPublicPhase::Preparing) => None,
            (FloorRunStatus::Failed, _) => Some(FloorRunPendingOutputState::Failed),
            (_, FloorRunPublicPhase::Generating) if text.is_empty() => {
                Some(FloorRunPendingOutputState::Draft)
            }
            (_, FloorRunPublicPhase::Generating) => Some(FloorRunPendingOutputState::Streaming),
            _ => Some(FloorRunPendingOutputState::Generated),
        };
        let Self { started_at, updated_at, .. } = *self;
        let pending_output = state.map(|state| FloorRunPendingOutput {
            temp_id: format!("temp-{}-1", self.id),
            attempt_no: 1,
            state,
            text: text.into(),
            error: self.error.as_ref().map(|error| error.message.clone()),
            started_at,
            updated_at,
        });
        FloorRunSnapshot {
            run_id: self.id.clone(),
            run_type: self.kind.clone(),
            status: self.status.clone(),
            phase: self.phase.clone(),
            public_phase,
            phase_seq: self.phase_seq,
            attempt_no: 1,
            started_at,
            updated_at,
            completed_at: (self.status != FloorRunStatus::Running).then_some(updated_at),
            pending_output,
            verifier: None,
            error: self.error.clone(),
        }
    }

    fn read(row: &rusqlite::Row) -> rusqlite::Result<Self> {
        let error = Option::zip(row.get("error_code")?, row.get("error_message")?);
        Ok(Self {
            floor_id: row.get("floor_id")?,
            id: row.get("id")?,
            kind: row::choice(row, "type")?,
            status: row::choice(row, "status")?,
            phase: row::choice(row, "phase")?,
            phase_seq: row.get("phase_seq")?,
            started_at: row.get("started_at")?,
            updated_at: row.get("updated_at")?,
            replaces_id: row.get("replaces_id")?,
            error: error.map(|(code, message)| FloorRunError { code, message }),
        })
    }
}

pub(crate) fn get(store: &Store, call: &Call) -> Result<Response> {
    let floor = floors::find(store, call.id())?;
    let run = store.first("SELECT * FROM runs WHERE floor_id = ?", [&floor.id], Run::read)?;
    let sql = "SELECT text FROM pending_text WHERE floor_id = ? ORDER BY phase_seq";
    let text = store.all::<String>(sql, [&floor.id], row::first)?.concat();
    let run = run.map(|run| run.snapshot(&text));
    Ok(Wire::of(&FloorRunRecord { floor_id: floor.id, state: floor.state, run })?.ok())
}

pub(crate) fn get_active(store: &Store, call: &Call) -> Result<Response> {
    Session::project_of(store, call.id())?;
    let active_run = running(store, call.id(), None)?.map(|(run, branch_id)| SessionActiveRunSummary {
        active_run_type: Some(run.kind.as_str().into()),
        public_phase: Some(public_phase(&run.phase).as_str().into()),
        active_run_id: Some(run.id),
        branch_id,
        busy: true,
        latest_floor_id: Some(run.floor_id),
        updated_at: run.updated_at,
    });
    Ok(Wire::of(&SessionActiveRunRecord { active_run, session_id: call.id().into() })?.ok())
}

/// The run that moved last, with its branch: on that branch, or on any.
pub(crate) fn running(
    store: &Store,
    session_id: &str,
    branch_id: Option<&str>,
) -> Result<Option<(Run, String)>> {
    let sql =
        "SELECT r.*, f.branch_id FROM runs r INDEXED BY running CROSS JOIN floors f ON f.id = r.floor_id
               WHERE r.status = 'running' AND f.session_id = ?1 AND f.branch_id = coalesce(?2, f.branch_id)
               ORDER BY r.updated_at DESC LIMIT 1";
    store.first(sql, (session_id, branch_id), |row| Ok((Run::read(row)?, row.get("branch_id")?)))
}

/// Each route has its own `code` for the refusal.
pub(crate) fn require_idle(
    store: &Store,
    session_id: &str,
    branch_id: Option<&str>,
    code: &'static str,
) -> Result<()> {
    match running(store, session_id, branch_id)? {
        Some((_, branch_id)) => {
            Err(ApiError::conflict(code, format!("A turn is running on branch '{branch_id}'")))
        }
        None => Ok(()),
    }
}

/// The runs whose process has died, or has been silent for too long.
pub(crate) fn abandoned(store: &Store) -> Result<Vec<Run>> {
    let sql = "SELECT * FROM runs WHERE status = 'running' AND (owner != ?1 OR abandoned_at < ?2)";
    let runs = store.all(sql, (&store.presence.id, store.now), |row| {
        let is_overdue = row.get::<_, i64>("abandoned_at")? < store.now;
        (is_overdue || !store.presence.is_alive(&row.get::<_, String>("owner")?))
            .then(|| Run::read(row))
            .transpose()
    })?;
    Ok(runs.into_iter().flatten().collect())
}

pub(crate) fn close_abandoned(store: &Store) -> Result<()> {
    let error =
        ApiError::new(500, "generation_interrupted", "The program stopped before the reply was whole");
    abandoned(store)?.into_iter().try_for_each(|mut run| {
        run.set_failed(&error, store.now);
        run.save_failure(store, "")
    })
}

fn deadline(store: &Store) -> i64 {
    store.now + millis(store.options.generation_timeout) + GRACE_MILLIS
}

fn public_phase(phase: &FloorRunPhase) -> FloorRunPublicPhase {
    use FloorRunPhase::*;
    match phase {
        PageGenerating => FloorRunPublicPhase::Generating,
        CandidateGenerated | VerifierChecked => FloorRunPublicPhase::Verifying,
        TransactionPrepared | TransactionCommitted => FloorRunPublicPhase::Committing,
        PostCommitScheduled => FloorRunPublicPhase::PostProcessing,
        _ => FloorRunPublicPhase::Preparing,
    }
}
