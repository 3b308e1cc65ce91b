//! One run: its items within a bound, the approvals it waits for, and how it ended.

use std::{
    collections::VecDeque,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use serde::Serialize;
use tavern_kit::portable::BoxFuture;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::{RunAddress, RunItem, RunItemKind};
use crate::{
    EngineError, ErrorCode, Platform, Result,
    conversation::TurnResult,
    event::SessionStreamEvent,
    id::{ExecutionId, PermissionRequestId},
    permission::{Approval, Approver},
    tool::{BoxError, Invocation},
};

/// Clones are the same run, and dropping them all does not cancel it.
#[derive(Clone)]
pub struct Run(Arc<Shared>);

struct Shared {
    id: ExecutionId,
    address: RunAddress,
    platform: Platform,
    most_items: usize,
    cancel: CancellationToken,
    state: watch::Sender<State>,
}

#[derive(Default)]
struct State {
    items: VecDeque<RunItem>,
    /// The last item that any subscriber has had. Those after it may still change.
    handed_out: AtomicU64,
    questions: Vec<(PendingApproval, Option<Approval>)>,
    outcome: Option<Result<TurnResult>>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PendingApproval {
    pub request_id: PermissionRequestId,
    pub call: Invocation,
}

/// One subscriber's cursor.
pub struct RunEvents {
    state: watch::Receiver<State>,
    after: u64,
}

impl Run {
    pub(super) fn new(address: RunAddress, platform: Platform, most_items: usize) -> Self {
        let (id, cancel, state) =
            (ExecutionId::generate(&platform), CancellationToken::new(), watch::Sender::default());
        Self(Arc::new(Shared { id, address, platform, most_items, cancel, state }))
    }

    pub fn id(&self) -> &ExecutionId {
        &self.0.id
    }

    pub fn address(&self) -> &RunAddress {
        &self.0.address
    }

    /// Replays the items that follow `after`, and then follows the run.
    pub fn events(&self, after: u64) -> Result<RunEvents> {
        self.0.state.borrow().check_cursor(after)?;
        Ok(RunEvents { state: self.0.state.subscribe(), after })
    }

    /// All that came of the turn, for the host. A run that was cancelled is the error `run_cancelled`.
    pub async fn result(&self) -> Result<TurnResult> {
        self.until(|state| state.outcome.clone()).await
    }

    /// False if the run had ended. Otherwise it ends as cancelled, even if its turn has just succeeded.
    pub fn cancel(&self) -> bool {
        self.0.state.send_if_modified(|state| {
            state.questions.clear();
            state.outcome.is_none().then(|| self.0.cancel.cancel()).is_some()
        })
    }

    /// The oldest call that waits for an answer.
    pub fn pending_approval(&self) -> Option<PendingApproval> {
        self.0
            .state
            .borrow()
            .questions
            .iter()
            .find(|(_, answer)| answer.is_none())
            .map(|(pending, _)| pending.clone())
    }

    /// False if that request is not waiting, so that a late answer never approves the next call.
    pub fn resolve_approval(&self, request_id: &PermissionRequestId, approval: Approval) -> bool {
        self.0.state.send_if_modified(|state| {
            let open = state
                .questions
                .iter_mut()
                .find(|(pending, answer)| pending.request_id == *request_id && answer.is_none());
            open.map(|(_, answer)| *answer = Some(approval)).is_some()
        })
    }

    pub(super) fn signal(&self) -> CancellationToken {
        self.0.cancel.clone()
    }

    /// Text that nobody has read yet is joined, so that a long reply does not push its own start out.
    pub(super) fn publish(&self, event: &SessionStreamEvent) {
        self.0.state.send_modify(|state| {
            let handed_out = state.handed_out.load(Relaxed);
            if let Some(RunItem { kind: RunItemKind::Activity { activity }, .. }) =
                state.items.back_mut().filter(|last| last.sequence > handed_out)
                && activity.absorb(event)
            {
                return;
            }
            self.push(state, RunItemKind::Activity { activity: event.clone().for_remote_clients().into() });
        });
    }

    pub(super) fn finish(&self, ending: RunItemKind, outcome: Result<TurnResult>) {
        self.0.state.send_modify(|state| {
            let cancelled = (
                RunItemKind::Cancelled,
                Err(EngineError::new(ErrorCode::RunCancelled, "The run was cancelled")),
            );
            let (ending, outcome) = if self.0.cancel.is_cancelled() { cancelled } else { (ending, outcome) };
            self.push(state, ending);
            state.outcome = Some(outcome);
        });
    }

    fn push(&self, state: &mut State, kind: RunItemKind) {
        let (run_id, sequence, timestamp) = (self.0.id.clone(), state.head() + 1, self.0.platform.now_ms());
        state.items.push_back(RunItem { run_id, sequence, timestamp, kind });
        if state.items.len() > self.0.most_items {
            state.items.pop_front();
        }
    }

    async fn until<T>(&self, find: impl Fn(&State) -> Option<T>) -> T {
        let mut found = None;
        let _ = self
            .0
            .state
            .subscribe()
            .wait_for(|state| {
                found = find(state);
                found.is_some()
            })
            .await;
        found.expect("the run outlives this wait")
    }
}

impl Approver for Run {
    fn ask(&self, call: Invocation, _: CancellationToken) -> BoxFuture<'_, Result<Approval, BoxError>> {
        Box::pin(async move {
            let request_id = call.permission_request_id().ok_or("the question has no id")?.clone();
            let pending = PendingApproval { request_id: request_id.clone(), call };
            self.0.state.send_modify(|state| state.questions.push((pending, None)));
            let _withdrawn = Withdrawal(self, &request_id);
            Ok(self
                .until(|state| {
                    state.questions.iter().find(|(pending, _)| pending.request_id == request_id)?.1.clone()
                })
                .await)
        })
    }
}

/// Takes a question back when it is answered, or no longer waited for.
struct Withdrawal<'a>(&'a Run, &'a PermissionRequestId);

impl Drop for Withdrawal<'_> {
    fn drop(&mut self) {
        self.0
            .0
            .state
            .send_modify(|state| state.questions.retain(|(pending, _)| pending.request_id != *self.1));
    }
}

impl State {
    fn head(&self) -> u64 {
        self.items.back().map_or(0, |last| last.sequence)
    }

    fn check_cursor(&self, after: u64) -> Result<()> {
        let kept = self.head() - self.items.len() as u64..=self.head();
        let message = || {
            format!("This run replays only after items {} to {}, and not {after}", kept.start(), kept.end())
        };
        kept.contains(&after).then_some(()).ok_or_else(|| EngineError::new(ErrorCode::StaleCursor, message()))
    }
}

impl RunEvents {
    /// All that has arrived, or `None` at the end. A reader that fell behind the buffer gets `stale_cursor`.
    pub async fn next_batch(&mut self) -> Result<Option<Vec<RunItem>>> {
        let after = self.after;
        let Ok(state) = self.state.wait_for(|state| state.head() > after || state.outcome.is_some()).await
        else {
            return Ok(None);
        };
        state.check_cursor(after)?;
        self.after = state.head();
        state.handed_out.fetch_max(self.after, Relaxed);
        let batch: Vec<_> =
            state.items.range(state.items.len() - (self.after - after) as usize..).cloned().collect();
        Ok(Some(batch).filter(|batch| !batch.is_empty()))
    }
}
