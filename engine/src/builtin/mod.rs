//! The tools that come with the engine.

#[cfg(feature = "files")]
pub(crate) mod files;
#[cfg(feature = "shell")]
mod shell;

use std::{
    collections::BTreeMap,
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::{Deserialize, Serialize};

use crate::{
    Result,
    permission::Policy,
    tool::{Tool, ToolboxOptions},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Builtin {
    Read,
    List,
    Glob,
    Grep,
    Write,
    Edit,
    Shell,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ShellOptions {
    /// Added to the few variables that commands inherit, such as `PATH` and `HOME`.
    pub env: BTreeMap<String, String>,
}

impl Builtin {
    /// In the order in which the model is shown them.
    pub const ALL: [Self; 7] =
        [Self::Read, Self::List, Self::Glob, Self::Grep, Self::Write, Self::Edit, Self::Shell];

    /// What the model and the rules call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Read => "Read",
            Self::List => "List",
            Self::Glob => "Glob",
            Self::Grep => "Grep",
            Self::Write => "Write",
            Self::Edit => "Edit",
            Self::Shell => "Shell",
        }
    }
}

impl fmt::Debug for ShellOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ShellOptions").field("env", &self.env.keys()).finish()
    }
}

#[cfg_attr(not(feature = "files"), allow(unused_variables))]
pub(crate) fn tools(
    selected: &[Builtin],
    cwd: &Path,
    options: &ToolboxOptions,
    state_dirs: &[PathBuf],
    policy: &Arc<Policy>,
) -> Result<Vec<Tool>> {
    if selected.is_empty() {
        return Ok(Vec::new());
    }
    #[cfg(feature = "files")]
    let workspace = Arc::new(files::Workspace::new(cwd, &options.roots, state_dirs, policy.clone())?);
    let tool = |builtin: &Builtin| match builtin {
        #[cfg(feature = "shell")]
        Builtin::Shell => shell::tool(cwd, &options.shell),
        #[cfg(not(feature = "shell"))]
        Builtin::Shell => Err(crate::tool::not_built("shell")),
        #[cfg(feature = "files")]
        _ => files::tool(*builtin, workspace.clone()),
        #[cfg(not(feature = "files"))]
        _ => Err(crate::tool::not_built("files")),
    };
    selected.iter().map(tool).collect()
}
