use serde::{Deserialize, Serialize};

use crate::{EngineError, ErrorCode, builtin::Builtin};

/// What a session may be given. By default: the read-only tools and the application's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Capabilities {
    pub read: bool,
    pub glob: bool,
    pub grep: bool,
    pub list: bool,
    pub custom_tools: bool,
    pub write: bool,
    pub edit: bool,
    pub shell: bool,
    pub skills: bool,
    pub mcp: bool,
}

impl Default for Capabilities {
    fn default() -> Self {
        Self {
            read: true,
            glob: true,
            grep: true,
            list: true,
            custom_tools: true,
            write: false,
            edit: false,
            shell: false,
            skills: false,
            mcp: false,
        }
    }
}

impl Capabilities {
    pub const ALL: Self = Self {
        read: true,
        glob: true,
        grep: true,
        list: true,
        custom_tools: true,
        write: true,
        edit: true,
        shell: true,
        skills: true,
        mcp: true,
    };

    pub(crate) fn has(self, builtin: Builtin) -> bool {
        match builtin {
            Builtin::Read => self.read,
            Builtin::List => self.list,
            Builtin::Glob => self.glob,
            Builtin::Grep => self.grep,
            Builtin::Write => self.write,
            Builtin::Edit => self.edit,
            Builtin::Shell => self.shell,
        }
    }

    pub(crate) fn require(name: &str, is_met: bool) -> Result<(), EngineError> {
        is_met.then_some(()).ok_or_else(|| EngineError {
            code: ErrorCode::CapabilityDisabled,
            message: format!("The `{name}` capability is not granted to this session"),
        })
    }
}
