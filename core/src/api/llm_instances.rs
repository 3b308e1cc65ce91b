//! Per-slot settings: on or off, another model name, parameters and capabilities. The first match wins: the
//! session's slot, the session's "*", the global slot, the global "*", the built-in default.

use tavern_kit_macros::{choice, record, resource};

use super::*;

#[resource("llmInstances")]
impl LlmInstancesResource {
    #[get("/llm-instances")]
    pub fn list(#[query] options: LlmInstancesListQuery) -> Vec<LlmInstanceConfig>;

    /// 400 invalid_slot.
    #[get("/llm-instances/{slot}")]
    pub fn list_by_slot(
        slot: LlmInstanceSlot,
        #[query] options: LlmInstancesListBySlotQuery,
    ) -> Vec<LlmInstanceConfig>;

    #[get("/llm-instances/resolved", at = "data.slots")]
    pub fn list_resolved(#[query] options: LlmInstancesListResolvedQuery) -> Vec<LlmResolvedInstanceSlot>;

    /// For presetId, modelIdOverride, params and capabilities, absent keeps the stored value and null clears
    /// it.
    ///
    /// With the narrator off, a turn fails with 409 instance_slot_disabled_required; any other slot that is
    /// off is skipped.
    ///
    /// 400 invalid_slot, 400 invalid_params.
    #[put("/llm-instances/{slot}")]
    pub fn upsert(slot: LlmInstanceSlot, #[body] options: LlmInstancesUpsertInput) -> LlmInstanceConfig;

    /// A response without the flag counts as false. 400 invalid_slot, 400 missing_session_id, 404
    /// config_not_found.
    #[delete("/llm-instances/{slot}", at = "data.deleted")]
    pub fn remove(slot: LlmInstanceSlot, #[query] options: LlmInstancesRemoveQuery) -> bool;
}

#[record]
pub struct LlmInstanceConfig {
    pub id: String,
    pub scope: LlmInstanceScope,
    /// The session's id, or "global".
    pub scope_id: String,
    pub instance_slot: LlmInstanceSlot,
    /// The reference calls it a profile id, and also says that the narrator's replaces the session's prompt
    /// preset.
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

#[choice]
pub enum LlmResolvedInstanceSlotSource {
    SessionConfig,
    GlobalConfig,
    Default,
}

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
    /// Never null: all defaults when an older server sends none.
    #[default({})]
    pub capabilities: LlmInstanceCapabilities,
}

/// What `llmInstances.list` takes.
#[record]
pub struct LlmInstancesListQuery {
    pub scope: Option<LlmInstanceScope>,
    /// The server heeds it only with the session scope.
    pub session_id: Option<String>,
}

/// What `llmInstances.listBySlot` takes.
#[record]
pub struct LlmInstancesListBySlotQuery {
    pub scope: Option<LlmInstanceScope>,
    /// The server heeds it only with the session scope.
    pub session_id: Option<String>,
}

/// What `llmInstances.listResolved` takes.
#[record]
pub struct LlmInstancesListResolvedQuery {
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
