use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::{Serialize, Serializer, ser::SerializeStruct};
use tavern_kit::Json;

use super::{Tool, ToolBehavior};
use crate::{
    id::{PermissionRequestId, ToolUseId},
    permission::CommandLine,
};

/// A call whose arguments are valid. Nothing can change it, so what is approved is what runs: other
/// arguments make another invocation. As JSON it is `{id, name, args, behavior, paths, signature, permissionRequestId}`.
#[derive(Clone, Debug)]
pub struct Invocation(Arc<Snapshot>, Option<PermissionRequestId>);

#[derive(Debug)]
struct Snapshot {
    id: ToolUseId,
    tool: Tool,
    arguments: Json,
    target: Target,
}

/// What a call acts on, which is what a rule's specifier is matched with.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(not(all(feature = "files", feature = "shell")), allow(dead_code))]
pub(crate) enum Target {
    None,
    Path {
        /// As it was written, made absolute.
        named: PathBuf,
        /// With every link resolved.
        real: PathBuf,
        /// Why a person should look first, whatever the mode.
        caution: Option<&'static str>,
    },
    Command(CommandLine),
}

impl Invocation {
    pub(super) fn new(id: ToolUseId, tool: Tool, arguments: Json, target: Target) -> Self {
        Self(Arc::new(Snapshot { id, tool, arguments, target }), None)
    }

    pub fn id(&self) -> &ToolUseId {
        &self.0.id
    }

    /// For an approver: the id of the question, as in the `tool.permission.requested` event.
    pub fn permission_request_id(&self) -> Option<&PermissionRequestId> {
        self.1.as_ref()
    }

    pub(crate) fn asked_as(self, id: PermissionRequestId) -> Self {
        Self(self.0, Some(id))
    }

    pub fn name(&self) -> &str {
        self.0.tool.name()
    }

    pub fn args(&self) -> &Json {
        &self.0.arguments
    }

    pub fn behavior(&self) -> ToolBehavior {
        self.0.tool.static_behavior()
    }

    /// The files and folders that a file tool would touch, with links resolved.
    pub fn paths(&self) -> Vec<&Path> {
        if let Target::Path { real, .. } = self.target() { vec![real] } else { Vec::new() }
    }

    /// Such as `Shell(git status)`. Calls with the same signature get the same answer from the rules.
    pub fn signature(&self) -> String {
        match self.target() {
            Target::None => self.name().into(),
            Target::Path { real, .. } => format!("{}({})", self.name(), real.display()),
            Target::Command(line) => format!("{}({})", self.name(), line.text),
        }
    }

    pub(crate) fn tool(&self) -> &Tool {
        &self.0.tool
    }

    pub(crate) fn target(&self) -> &Target {
        &self.0.target
    }
}

impl Serialize for Invocation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let paths: Vec<_> = self.paths().into_iter().map(Path::to_string_lossy).collect();
        let mut call = serializer.serialize_struct("Invocation", 7)?;
        call.serialize_field("id", self.id())?;
        call.serialize_field("name", self.name())?;
        call.serialize_field("args", self.args())?;
        call.serialize_field("behavior", &self.behavior())?;
        call.serialize_field("paths", &paths)?;
        call.serialize_field("signature", &self.signature())?;
        call.serialize_field("permissionRequestId", &self.1)?;
        call.end()
    }
}
