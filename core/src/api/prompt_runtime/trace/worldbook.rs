//! Which worldbook entries matched.

use tavern_kit_macros::{choice, record};

use super::*;

/// The texts that are searched for an entry's keys.
#[choice]
pub enum PromptRuntimeWorldbookMatchSourceKind {
    Message,
    PersonaDescription,
    CharacterDescription,
    CharacterPersonality,
    CharacterDepthPrompt,
    Scenario,
    CreatorNotes,
    Injection,
    RecursionBuffer,
}

/// Whether a key is one of an entry's primary or secondary ones.
#[choice]
pub enum PromptRuntimeWorldbookKeyScope {
    Primary,
    Secondary,
}

/// Whether a key is plain text or a regular expression.
#[choice]
pub enum PromptRuntimeWorldbookKeyType {
    Plain,
    Regex,
}

/// Where a key of the entry was first found.
#[record]
pub struct PromptRuntimeWorldbookFirstMatch {
    pub source_kind: PromptRuntimeWorldbookMatchSourceKind,
    /// For `sourceKind` message; 0 is the newest.
    pub message_index_from_latest: Option<i64>,
    /// For `sourceKind` injection.
    pub injection_index: Option<i64>,
    pub matched_key: String,
    pub matched_key_scope: PromptRuntimeWorldbookKeyScope,
    pub matched_key_type: PromptRuntimeWorldbookKeyType,
    pub char_start: i64,
    pub char_end: i64,
    pub excerpt: String,
}

/// Whether an entry is always in the prompt, or was set off by a key.
#[choice]
pub enum PromptRuntimeWorldbookMatchActivationMode {
    Constant,
    Triggered,
}

/// Why an entry went into the prompt.
#[record]
pub struct PromptRuntimeWorldbookMatchActivation {
    pub mode: PromptRuntimeWorldbookMatchActivationMode,
    /// 0 unless another entry's text set this one off.
    pub recursion_level: i64,
    /// Null for a constant entry.
    pub first_match: Nullable<PromptRuntimeWorldbookFirstMatch>,
}

/// The book that a matched entry comes from.
#[record]
pub struct PromptRuntimeWorldbookMatchSource {
    pub kind: PromptRuntimeWorldbookSourceKind,
    pub worldbook_id: Nullable<String>,
    pub worldbook_name: String,
    pub asset_scope_id: Option<String>,
}

/// A worldbook entry that went into a prompt, with why and where.
#[record(on_read = infer_asset_scope)]
pub struct PromptRuntimeWorldbookMatchDetail {
    pub uid: i64,
    pub activation_key: Option<String>,
    /// Tells books apart when their entries share a uid.
    pub asset_scope_id: Option<String>,
    pub comment: String,
    pub content_preview: String,
    pub order: i64,
    pub source: PromptRuntimeWorldbookMatchSource,
    pub insertion: PromptSnapshotWorldbookInsertion,
    pub activation: PromptRuntimeWorldbookMatchActivation,
}

fn infer_asset_scope(found: &mut Fields<'_>) -> Result<(), Mismatch> {
    found.fall_back("assetScopeId", &["source.assetScopeId", "source.asset_scope_id"]);
    Ok(())
}

/// The worldbook entries that went into a prompt.
#[record]
pub struct PromptRuntimeWorldbookTrace {
    pub hit_count: i64,
    /// Only with `includeWorldbookMatches`.
    pub matches: Option<Vec<PromptRuntimeWorldbookMatchDetail>>,
}
