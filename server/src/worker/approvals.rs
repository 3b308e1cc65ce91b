//! Puts a session's questions to its remote client. The events carry them out, and the route brings the answers.

use std::{
    sync::{Mutex, PoisonError},
    time::Duration,
};

use tavern_engine::{
    permission::{Approval, Approver},
    remote::ApprovalScope,
    tool::{BoxError, CancellationToken, Invocation},
};
use tavern_kit::portable::BoxFuture;
use tokio::{sync::watch, time::timeout};

use crate::runtime::Route;

pub(super) struct RemoteApprover {
    route: watch::Receiver<Route>,
    patience: Duration,
    /// Approvals for the whole session, until the route has them.
    new_grants: Mutex<Vec<(String, String)>>,
}

impl RemoteApprover {
    pub fn new(route: watch::Receiver<Route>, patience: Duration) -> Self {
        Self { route, patience, new_grants: Mutex::default() }
    }

    pub fn grants(&self) -> Vec<(String, String)> {
        self.new_grants.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    async fn answer(&self, call: Invocation) -> Result<Approval, BoxError> {
        let mut route = self.route.clone();
        loop {
            let question = {
                let route = route.borrow_and_update();
                let question = route
                    .questions
                    .iter()
                    .find(|it| Some(&it.request.permission_request_id) == call.permission_request_id());
                question.map(|question| {
                    let grant = (question.subject.clone(), call.signature());
                    (
                        route.grants.contains(&grant) || self.grants().contains(&grant),
                        grant,
                        question.answer.clone(),
                    )
                })
            };
            match question {
                Some((true, ..) | (_, _, Some((true, _, ApprovalScope::Once)))) => {
                    return Ok(Approval::Allow);
                }
                Some((_, grant, Some((true, _, ApprovalScope::Session)))) => {
                    self.new_grants.lock().unwrap_or_else(PoisonError::into_inner).push(grant);
                    return Ok(Approval::Allow);
                }
                Some((_, _, Some((false, reason, _)))) => return Ok(Approval::Deny { reason }),
                _ => route.changed().await?,
            }
        }
    }
}

impl Approver for RemoteApprover {
    fn ask(&self, call: Invocation, _: CancellationToken) -> BoxFuture<'_, Result<Approval, BoxError>> {
        Box::pin(async {
            timeout(self.patience, self.answer(call)).await.map_err(|_| "nobody answered in time")?
        })
    }
}
