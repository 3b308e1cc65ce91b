//! The settings of model slots.

use tavern_kit_macros::{choice, record, resource};

use super::*;

/// The settings of each model slot: on or off, another model name, parameters and capabilities. The first
/// match wins: the session's slot, the session's "*", the global slot, the global "*", the built-in default.
#[resource("llmInstances")]
impl LlmInstancesResource {
    /// The stored settings of every slot.
    #[get("/llm-instances")]
    pub fn list(#[query] options: LlmScopeQuery) -> Vec<LlmInstanceConfig>;

    /// The stored settings of one slot.
    ///
    /// Errors: 400 `invalid_slot`.
    #[get("/llm-instances/{slot}")]
    pub fn list_by_slot(slot: LlmInstanceSlot, #[query] options: LlmScopeQuery) -> Vec<LlmInstanceConfig>;

    /// The settings that each slot would use now.
    #[get("/llm-instances/resolved", at = "data.slots")]
    pub fn list_resolved(#[query] options: LlmSessionQuery) -> Vec<LlmResolvedInstanceSlot>;

    /// Stores the settings of a slot. An absent field keeps its value, and null clears it.
    ///
    /// With the narrator off, a turn fails with `instance_slot_disabled_required`. Any other slot that is off
    /// is skipped.
    ///
    /// Errors: 400 `invalid_slot`, 400 `invalid_params`.
    #[put("/llm-instances/{slot}")]
    pub fn upsert(slot: LlmInstanceSlot, #[body] options: LlmInstancesUpsertInput) -> LlmInstanceConfig;

    /// Deletes the settings of a slot, so that the next match applies.
    ///
    /// Errors: 400 `invalid_slot`, 400 `missing_session_id`, 404 `config_not_found`.
    #[delete("/llm-instances/{slot}", at = "data.deleted", needs_flag)]
    pub fn remove(slot: LlmInstanceSlot, #[query] options: LlmInstancesRemoveQuery) -> bool;
}

/// The stored settings of one slot, for one session or for all.
#[record]
pub struct LlmInstanceConfig {
    pub id: String,
    pub scope: LlmInstanceScope,
    /// The session's id, or "global".
    pub scope_id: String,
    pub instance_slot: LlmInstanceSlot,
    /// A model profile's id. For the narrator, the server may instead read it as a prompt preset that
    /// replaces the session's.
    pub preset_id: Nullable<String>,
    /// Replaces only the model name, and only where the slot resolves to an active profile.
    pub model_id_override: Nullable<String>,
    pub enabled: bool,
    /// Laid key by key over the profile binding's.
    pub params: Nullable<LlmGenerationParams>,
    pub capabilities: Nullable<LlmInstanceCapabilities>,
    pub created_at: i64,
    pub updated_at: i64,
}

/// Where a slot's settings come from.
#[choice]
pub enum LlmResolvedInstanceSlotSource {
    SessionConfig,
    GlobalConfig,
    Default,
}

/// The settings that one slot would use now.
#[record]
pub struct LlmResolvedInstanceSlot {
    pub slot: LlmInstanceSlot,
    pub source: LlmResolvedInstanceSlotSource,
    pub scope: Nullable<LlmInstanceScope>,
    pub config_id: Nullable<String>,
    pub preset_id: Nullable<String>,
    pub model_id_override: Nullable<String>,
    pub enabled: bool,
    pub params: Nullable<LlmGenerationParams>,
    #[default({})]
    pub capabilities: LlmInstanceCapabilities,
}

/// Whose slot settings to list: the global ones, or a session's.
#[record]
pub struct LlmScopeQuery {
    pub scope: Option<LlmInstanceScope>,
    /// The server heeds it only with the session scope.
    pub session_id: Option<String>,
}

/// What `llmInstances.upsert` takes.
#[record]
pub struct LlmInstancesUpsertInput {
    /// The server's default is global.
    pub scope: Option<LlmInstanceScope>,
    /// The server needs it for the session scope.
    pub session_id: Option<String>,
    pub preset_id: Option<TextPatch>,
    pub model_id_override: Option<TextPatch>,
    /// Absent means true, so it switches a disabled slot back on.
    pub enabled: Option<bool>,
    pub params: Option<LlmGenerationParamsPatch>,
    pub capabilities: Option<LlmInstanceCapabilitiesPatch>,
}

/// What `llmInstances.remove` takes.
#[record]
pub struct LlmInstancesRemoveQuery {
    /// The server's default is global.
    pub scope: Option<LlmInstanceScope>,
    pub session_id: Option<String>,
}
