//! What the rules and the mode say of a call.

use std::{path::Path, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{
    Approver, DecisionSource,
    command_line::Clarity,
    rule::{Reading, Rule, Specifier},
};
use crate::{
    EngineError,
    tool::{Invocation, Target, Tool, ToolKind},
};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PermissionOptions {
    pub mode: Option<PermissionMode>,
    pub rules: PermissionRules,
    /// Without it, a call that must be asked about is denied.
    #[serde(skip)]
    pub ask_user: Option<Arc<dyn Approver>>,
}

/// Deny beats ask, and ask beats allow, however specific they are and in whatever order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PermissionRules {
    pub allow: Vec<String>,
    pub ask: Vec<String>,
    pub deny: Vec<String>,
}

/// What happens to a call that no rule covers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum PermissionMode {
    /// Read-only tools run, and the rest ask.
    #[default]
    Default,
    /// Tools of the kind `write` run too.
    AcceptEdits,
    /// Read-only tools run, and the rest are denied.
    Plan,
    /// Whatever would ask is denied.
    DontAsk,
    /// Everything runs.
    BypassPermissions,
}

pub(crate) struct Policy {
    mode: PermissionMode,
    allow: Vec<Rule>,
    ask: Vec<Rule>,
    deny: Vec<Rule>,
    own_tools: Vec<String>,
}

pub(super) enum Ruling {
    Allow(DecisionSource),
    /// The reason, and whether the adjudicator may answer in a person's place.
    Ask {
        reason: String,
        is_reviewable: bool,
    },
    Deny(DecisionSource, String),
}

impl Policy {
    pub fn new(
        options: &PermissionOptions,
        cwd: &Path,
        custom: &[Tool],
        own: &[Tool],
    ) -> Result<Self, EngineError> {
        let parse = |rules: &[String], reading| -> Result<Vec<_>, _> {
            let malformed = |text, cause| {
                EngineError::invalid_options(format!("The rule {text:?} is malformed: {cause}"))
            };
            let parse =
                |text| Rule::parse(text, reading, cwd, custom).map_err(|cause| malformed(text, cause));
            rules.iter().map(String::as_str).map(parse).collect()
        };
        Ok(Self {
            mode: options.mode.unwrap_or_default(),
            allow: parse(&options.rules.allow, Reading::Narrow)?,
            ask: parse(&options.rules.ask, Reading::Wide)?,
            deny: parse(&options.rules.deny, Reading::Wide)?,
            own_tools: own.iter().map(|tool| tool.name().into()).collect(),
        })
    }

    pub(super) fn rule_on(&self, call: &Invocation) -> Ruling {
        match self.without_dont_ask(call) {
            Ruling::Ask { reason, .. } if self.mode == PermissionMode::DontAsk => {
                Ruling::Deny(DecisionSource::Mode, format!("{reason}, and this session never asks"))
            }
            ruling => ruling,
        }
    }

    /// Whether a search by `tool` must pass over a file that it comes upon.
    #[cfg(feature = "files")]
    pub fn hides(&self, tool: &str, path: &Path) -> bool {
        // A rule that asks about the whole tool has had its answer by now.
        let asking = self.ask.iter().filter(|rule| !matches!(rule.specifier, Specifier::Anything));
        let for_tool = self.deny.iter().chain(asking).filter(|rule| rule.is_for(tool));
        let for_reading =
            self.deny.iter().chain(&self.ask).filter(|rule| tool == "Grep" && rule.is_for("Read"));
        for_tool.chain(for_reading).any(|rule| rule.covers_path(path))
    }

    fn without_dont_ask(&self, call: &Invocation) -> Ruling {
        let for_a_person = |reason| Ruling::Ask { reason, is_reviewable: false };
        if let Some(rule) = self.deny.iter().find(|rule| restricts(rule, call)) {
            return Ruling::Deny(DecisionSource::Rule, format!("the rule {} forbids it", rule.text));
        }
        if let Some(rule) = self.ask.iter().find(|rule| restricts(rule, call)) {
            return for_a_person(format!("the rule {} asks for approval", rule.text));
        }
        if self.allows(call) {
            return Ruling::Allow(DecisionSource::Rule);
        }
        let kind = call.behavior().kind;
        if self.mode == PermissionMode::Plan && kind != ToolKind::Readonly {
            return Ruling::Deny(DecisionSource::Mode, "only read-only tools run in plan mode".into());
        }
        match (call.target(), self.mode, kind) {
            (Target::Path { caution: Some(caution), .. }, ..) => for_a_person((*caution).into()),
            (Target::Command(line), ..)
                if line.clarity == Clarity::Unknown
                    && self.deny.iter().chain(&self.ask).any(|rule| rule.is_for(call.name())) =>
            {
                for_a_person("the command cannot be checked against the rules".into())
            }
            (_, _, ToolKind::Readonly)
            | (_, PermissionMode::AcceptEdits, ToolKind::Write)
            | (_, PermissionMode::BypassPermissions, _) => Ruling::Allow(DecisionSource::Mode),
            _ if self.own_tools.iter().any(|own| own == call.name()) => Ruling::Allow(DecisionSource::Mode),
            _ => Ruling::Ask { reason: format!("{} needs approval", call.name()), is_reviewable: true },
        }
    }

    fn allows(&self, call: &Invocation) -> bool {
        let rules = || self.allow.iter().filter(|rule| rule.is_for(call.name()));
        let allows_any_use = rules().any(|rule| matches!(rule.specifier, Specifier::Anything));
        match call.target() {
            Target::None => allows_any_use,
            Target::Path { real, .. } => rules().any(|rule| rule.covers_path(real)),
            Target::Command(line) => match line.clarity {
                Clarity::Plain => line.parts.iter().all(|part| rules().any(|rule| rule.covers_command(part))),
                Clarity::Intricate => allows_any_use,
                Clarity::Substituting | Clarity::Unknown => false,
            },
        }
    }
}

fn restricts(rule: &Rule, call: &Invocation) -> bool {
    rule.is_for(call.name())
        && match call.target() {
            Target::None => true,
            Target::Path { named, real, .. } => rule.covers_path(real) || rule.covers_path(named),
            Target::Command(line) => {
                matches!(rule.specifier, Specifier::Anything)
                    || line.parts.iter().chain(&line.disguised).any(|part| rule.covers_command(part))
            }
        }
}
