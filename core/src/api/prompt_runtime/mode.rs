//! The mode in which a session's prompts are assembled.

use tavern_kit_macros::{choice, record};

/// Where a session's prompt mode comes from.
#[choice]
pub enum PromptRuntimeModeSource {
    Session,
    LegacyMetadata,
    Default,
}

/// The mode in which a session's prompts are assembled.
#[record]
pub struct PromptRuntimeModeView {
    /// The same as `effectivePromptMode`.
    pub prompt_mode: PromptSnapshotMode,
    /// What is stored on the session.
    pub session_prompt_mode: Nullable<PromptSnapshotMode>,
    /// The session's value, else one left in its metadata by an older server, else the default.
    pub effective_prompt_mode: PromptSnapshotMode,
    pub default_prompt_mode: PromptSnapshotMode,
    /// The value came from the metadata.
    pub legacy_fallback: bool,
    pub source: PromptRuntimeModeSource,
}

/// A session's new prompt mode.
#[record]
pub struct PromptRuntimeUpdateModeRequest {
    /// Null clears the session's own value.
    pub prompt_mode: Nullable<PromptSnapshotMode>,
}

/// How prompts are assembled: as SillyTavern does it, that with extensions, or the server's own way.
#[choice]
pub enum PromptSnapshotMode {
    CompatStrict,
    CompatPlus,
    Native,
}
