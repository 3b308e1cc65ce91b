use std::{path::PathBuf, sync::Arc};

use serde::Deserialize;
use tavern_kit::Timer;

use super::{ArtifactSink, Hooks, NoticeListener, Tool};
use crate::{
    builtin::{Builtin, ShellOptions},
    id::SessionId,
    model::Secrets,
    permission::{Adjudicator, Capabilities, PermissionOptions},
    skill::SkillOptions,
};

/// What the application decides about a session's tools. The default is no tool at all.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ToolboxOptions {
    /// Where relative paths start and commands run.
    pub cwd: Option<PathBuf>,
    /// The folders that file tools stay inside. By default, `cwd`.
    pub roots: Vec<PathBuf>,
    pub tools: ToolSelection,
    /// Without these, whatever the other options name is granted.
    pub capabilities: Option<Capabilities>,
    pub permission: PermissionOptions,
    #[serde(skip)]
    pub adjudicator: Option<Adjudicator>,
    #[serde(skip)]
    pub hooks: Hooks,
    #[cfg(feature = "mcp")]
    pub mcp: Option<crate::mcp::Mcp>,
    /// This build has no MCP, so it only refuses the option.
    #[cfg(not(feature = "mcp"))]
    pub mcp: Option<serde::de::IgnoredAny>,
    pub skills: SkillOptions,
    pub shell: ShellOptions,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ToolSelection {
    /// By default, the four read-only tools when a folder is named, and otherwise none.
    pub builtin: Option<Vec<Builtin>>,
    #[serde(skip)]
    pub custom: Vec<Tool>,
}

/// What the session gives its tools.
#[derive(Clone)]
pub struct ToolboxServices {
    pub session_id: SessionId,
    pub timer: Arc<dyn Timer>,
    pub notify: Arc<dyn NoticeListener>,
    /// Credentials, which are masked in whatever a tool gives back.
    pub secrets: Vec<String>,
    /// Credentials that are renewed while the session lives, masked likewise.
    pub tokens: Secrets,
    /// Where the engine keeps its own state, which is guarded as secret files are.
    pub state_dirs: Vec<PathBuf>,
    pub artifacts: Option<Arc<dyn ArtifactSink>>,
    /// The engine's own tools, which need no capability and run unless a rule or plan mode says otherwise.
    pub own_tools: Vec<Tool>,
}

impl ToolboxServices {
    pub fn new(session_id: SessionId, timer: Arc<dyn Timer>) -> Self {
        Self {
            session_id,
            timer,
            notify: Arc::new(drop),
            secrets: Vec::new(),
            tokens: Secrets::default(),
            state_dirs: Vec::new(),
            artifacts: None,
            own_tools: Vec::new(),
        }
    }
}

#[cfg(not(all(feature = "files", feature = "mcp", feature = "shell")))]
pub(crate) fn not_built(feature: &str) -> crate::EngineError {
    crate::EngineError::invalid_options(format!("This build of the engine lacks the `{feature}` feature"))
}
