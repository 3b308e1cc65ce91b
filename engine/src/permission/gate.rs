//! The only place where a call is approved.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
    time::Duration,
};

use serde::{Deserialize, Serialize};
use tavern_kit::Json;

use super::{Adjudicator, Approval, Approver, Policy, policy::Ruling};
use crate::tool::{
    Cut, HookEvent, HookInput, Invocation, ToolErrorKind, ToolNotice, ToolResult, Toolbox, TurnControl,
};

const CONSULTATIONS: u32 = 200;
const VERDICT_LIMIT: Duration = Duration::from_secs(30);

#[derive(Debug)]
pub enum Authorization {
    Decided(Decision),
    /// A person must answer, through [`Toolbox::ask`].
    Ask(PermissionRequest),
}

#[derive(Debug)]
pub struct PermissionRequest {
    call: Invocation,
    reason: String,
}

#[derive(Debug)]
pub struct Decision {
    pub source: DecisionSource,
    /// Why it was refused.
    pub reason: Option<String>,
    /// Leave to run, or what the model is told instead.
    pub outcome: Result<Approved, ToolResult>,
}

/// Leave to run one call once.
#[derive(Debug)]
pub struct Approved(Invocation);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DecisionSource {
    Rule,
    Mode,
    Hook,
    Adjudicator,
    User,
    /// There was nobody to ask, asking failed, or the turn was stopped first.
    Unanswered,
}

pub(crate) struct Gate {
    policy: Arc<Policy>,
    approver: Option<Arc<dyn Approver>>,
    adjudicator: Option<Adjudicator>,
    consultations: AtomicU32,
}

impl Gate {
    pub fn new(
        policy: Arc<Policy>,
        approver: Option<Arc<dyn Approver>>,
        adjudicator: Option<Adjudicator>,
    ) -> Self {
        Self { policy, approver, adjudicator, consultations: AtomicU32::new(0) }
    }

    pub async fn authorize(&self, call: Invocation, toolbox: &Toolbox, turn: &TurnControl) -> Authorization {
        let decided = |decision: Decision| Authorization::Decided(decision.masked(toolbox));
        let mut request = match self.screen(call) {
            Ok(request) => request,
            Err(decision) => return decided(*decision),
        };
        if toolbox.hooks().has(HookEvent::PermissionRequest) {
            let (call, session_id) = (&request.0.call, toolbox.surroundings().session_id.clone());
            let (id, name, args) = (call.id().clone(), call.name().into(), call.args().clone());
            let input = HookInput::PermissionRequest { session_id, id, name, args };
            let output = match toolbox.consult_hooks(input, turn).await {
                Ok(output) => output,
                Err(refusal) => return decided(Decision::refused(DecisionSource::Hook, refusal)),
            };
            if output.allow {
                return decided(self.approve(call, output.args, DecisionSource::Hook));
            }
            if let Some(arguments) = output.args {
                request = match call.tool().prepare(call.id(), arguments).map(|call| self.screen(call)) {
                    Ok(Ok(request)) => request,
                    Ok(Err(decision)) => return decided(*decision),
                    Err(refusal) => return decided(Decision::refused(DecisionSource::Hook, refusal)),
                };
            }
        }
        let (request, is_reviewable) = request;
        if is_reviewable && self.is_found_safe(&request.call, toolbox, turn).await {
            return decided(Decision::allowed(DecisionSource::Adjudicator, request.call));
        }
        Authorization::Ask(request)
    }

    pub async fn ask(&self, request: PermissionRequest, toolbox: &Toolbox, turn: &TurnControl) -> Decision {
        let PermissionRequest { call, reason } = request;
        let unanswered =
            |cause| Decision::denied(DecisionSource::Unanswered, format!("{reason}, and {cause}"));
        let Some(approver) = turn.approver.as_ref().or(self.approver.as_ref()) else {
            return unanswered("there is nobody to ask".into());
        };
        let cancel = turn.cancel.child_token();
        let _ends_with_the_question = cancel.clone().drop_guard();
        let asked = async { approver.ask(call.clone(), cancel).await };
        let answer = toolbox.patience(turn, None).wait(asked).await;
        let decision = match if turn.cancel.is_cancelled() { Err(Cut::Cancelled) } else { answer } {
            Ok(Ok(Approval::Allow)) => self.approve(&call, None, DecisionSource::User),
            Ok(Ok(Approval::AllowWith(arguments))) => {
                self.approve(&call, Some(arguments), DecisionSource::User)
            }
            Ok(Ok(Approval::Deny { reason })) => {
                Decision::denied(DecisionSource::User, reason.unwrap_or("the user said no".into()))
            }
            Ok(Err(cause)) => unanswered(format!("asking failed: {cause}")),
            Err(Cut::Cancelled) => {
                let stopped =
                    Cut::Cancelled.result("The turn was stopped before this call was approved".into());
                Decision::refused(DecisionSource::Unanswered, stopped)
            }
            Err(cut) => unanswered(cut.describe("the approver")),
        };
        decision.masked(toolbox)
    }

    /// What is left to ask, and whether the adjudicator may answer; or what the policy has settled.
    fn screen(&self, call: Invocation) -> Result<(PermissionRequest, bool), Box<Decision>> {
        match self.policy.rule_on(&call) {
            Ruling::Ask { reason, is_reviewable } => Ok((PermissionRequest { call, reason }, is_reviewable)),
            Ruling::Allow(source) => Err(Decision::allowed(source, call).into()),
            Ruling::Deny(source, reason) => Err(Decision::denied(source, reason).into()),
        }
    }

    /// Whoever changes the arguments has approved them, but cannot get them past a denial.
    fn approve(&self, call: &Invocation, arguments: Option<Json>, source: DecisionSource) -> Decision {
        let Some(arguments) = arguments else { return Decision::allowed(source, call.clone()) };
        match call.tool().prepare(call.id(), arguments) {
            Ok(changed) => match self.policy.rule_on(&changed) {
                Ruling::Deny(source, reason) => Decision::denied(source, reason),
                Ruling::Allow(_) | Ruling::Ask { .. } => Decision::allowed(source, changed),
            },
            Err(refusal) => Decision::refused(source, refusal),
        }
    }

    async fn is_found_safe(&self, call: &Invocation, toolbox: &Toolbox, turn: &TurnControl) -> bool {
        let Some(adjudicator) = &self.adjudicator else { return false };
        let surroundings = toolbox.surroundings();
        let (code, message) = match self.consultations.fetch_add(1, Ordering::Relaxed) {
            ..CONSULTATIONS => {
                let verdict = adjudicator.finds_safe(call, &surroundings.mask);
                match toolbox.patience(turn, Some(VERDICT_LIMIT)).wait(verdict).await {
                    Ok(Ok(is_safe)) => return is_safe,
                    Err(Cut::Cancelled) => return false,
                    Ok(Err(cause)) => ("adjudicator_failed", format!("The adjudicator failed: {cause}")),
                    Err(cut) => ("adjudicator_failed", cut.describe("The adjudicator")),
                }
            }
            CONSULTATIONS => {
                ("adjudicator_spent", format!("The adjudicator has had its {CONSULTATIONS} cases"))
            }
            _ => return false,
        };
        (surroundings.notify)(ToolNotice::Warning { scope: "permission", code, message });
        false
    }
}

impl Decision {
    fn allowed(source: DecisionSource, call: Invocation) -> Self {
        Self { source, reason: None, outcome: Ok(Approved(call)) }
    }

    fn denied(source: DecisionSource, reason: String) -> Self {
        let refusal = ToolResult::error(ToolErrorKind::Denied, format!("This call was denied: {reason}"));
        Self { source, reason: Some(reason), outcome: Err(refusal) }
    }

    fn refused(source: DecisionSource, refusal: ToolResult) -> Self {
        Self { source, reason: Some(refusal.model.clone()), outcome: Err(refusal) }
    }

    fn masked(self, toolbox: &Toolbox) -> Self {
        let reason = self.reason.map(|reason| toolbox.surroundings().mask.text(reason));
        Self { reason, outcome: self.outcome.map_err(|refusal| toolbox.masked(refusal)), ..self }
    }
}

impl PermissionRequest {
    pub(crate) fn with_id(self, id: crate::id::PermissionRequestId) -> Self {
        Self { call: self.call.asked_as(id), ..self }
    }

    pub fn invocation(&self) -> &Invocation {
        &self.call
    }

    /// Why the call cannot simply run.
    pub fn reason(&self) -> &str {
        &self.reason
    }
}

impl Approved {
    pub fn invocation(&self) -> &Invocation {
        &self.0
    }
}

impl DecisionSource {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Rule => "rule",
            Self::Mode => "mode",
            Self::Hook => "hook",
            Self::Adjudicator => "adjudicator",
            Self::User => "user",
            Self::Unanswered => "unanswered",
        }
    }
}
