//! Saved connections to models.

use tavern_kit_macros::{choice, record, resource};

use super::*;

/// Saved connections to models (provider, model and key), and their bindings to slots.
#[resource("llmProfiles")]
impl LlmProfilesResource {
    /// Every profile.
    #[get("/llm-profiles")]
    pub fn list(#[query] options: LlmProfilesListQuery) -> Vec<LlmProfile>;

    /// One profile, with its key masked.
    ///
    /// Errors: 404 `profile_not_found`.
    #[get("/llm-profiles/{profile_id}")]
    pub fn get_detail(profile_id: &str) -> LlmProfile;

    /// Saves a connection to a model.
    ///
    /// Errors: 400 `ssrf_blocked` for a private or reserved `baseUrl`, unless the server runs with
    /// `ALLOW_PRIVATE_BASE_URL=true`. 409 `profile_conflict` when the name is taken. 503 `secret_unavailable`
    /// when the server has no `APP_SECRETS_MASTER_KEY`.
    #[post("/llm-profiles")]
    pub fn create(#[body] options: LlmProfilesCreateInput) -> LlmProfile;

    /// Changes the fields that are given, of which there must be one.
    ///
    /// Errors: 400 `ssrf_blocked`, 404 `profile_not_found`, 409 `profile_conflict`, 409 `profile_inactive`,
    /// 503 `secret_unavailable`.
    #[patch("/llm-profiles/{profile_id}")]
    pub fn update(profile_id: &str, #[body] options: LlmProfilesUpdateInput) -> LlmProfile;

    /// Marks a profile as deleted.
    ///
    /// Errors: 404 `profile_not_found`. 409 `profile_in_use` while a slot is bound to it.
    #[delete("/llm-profiles/{profile_id}", at = "data.deleted", needs_flag)]
    pub fn delete(profile_id: &str) -> bool;

    /// Binds a profile to a slot, in place of any earlier one.
    ///
    /// Errors: 400 `invalid_params`, 404 `profile_not_found`, 404 `session_scope_not_found`, 409
    /// `profile_inactive`.
    #[post("/llm-profiles/{profile_id}/activate", at = "data.activated", needs_flag)]
    pub fn activate(profile_id: &str, #[body] options: LlmProfilesActivateInput) -> bool;

    /// Takes the profile off a slot.
    ///
    /// Errors: 404 `binding_not_found`, 404 `session_scope_not_found`.
    #[delete("/llm-profiles/bindings/{slot}", at = "data.unbound", needs_flag)]
    pub fn unbind(slot: LlmInstanceSlot, #[query] options: LlmProfilesUnbindQuery) -> bool;

    /// The profile that each of the five slots would use now. `llmInstances.listResolved` gives the settings
    /// that are laid over it.
    ///
    /// Errors: 500 `secret_invalid_format` when a stored key cannot be decrypted. 503 `secret_unavailable`.
    #[get("/llm-profiles/runtime", at = "data.slots")]
    pub fn runtime(#[query] options: LlmSessionQuery) -> Vec<LlmRuntimeSlot>;

    /// Has the server ask a provider for its models. A model without an id or a label is left out.
    ///
    /// Errors: 400 `ssrf_blocked`, 502 `model_discovery_failed`, 502 `model_discovery_invalid_response`.
    #[post("/llm-profiles/models/discover")]
    pub fn discover_models(#[body] options: LlmProfilesDiscoverModelsInput) -> Vec<LlmDiscoveredModel>;

    /// Has the server send a model one short message, to try a connection before saving it. An empty reply is
    /// an error.
    ///
    /// Errors: 400 `ssrf_blocked`, 502 `model_test_failed`, 502 `model_test_invalid_response`.
    #[post("/llm-profiles/models/test", generates)]
    pub fn test_model(#[body] options: LlmProfilesTestModelInput) -> LlmModelTestResult;
}

/// A saved connection to a model.
#[record]
pub struct LlmProfile {
    pub id: String,
    /// The profile's own name, unrelated to prompt presets.
    pub preset_name: String,
    pub provider: LlmProvider,
    pub model_id: String,
    pub base_url: Nullable<String>,
    /// A label for the key.
    pub api_key_name: Nullable<String>,
    /// The key itself never comes back.
    pub api_key_masked: String,
    pub status: LlmProfileStatus,
    pub last_used_at: Nullable<i64>,
    pub created_at: i64,
    pub updated_at: i64,
}

/// Where a slot's model comes from: the server's environment, or a profile.
#[choice]
pub enum LlmRuntimeSlotSource {
    Env,
    GlobalProfile,
    SessionProfile,
}

/// The profile that one slot would use now.
#[record]
pub struct LlmRuntimeSlot {
    pub slot: LlmInstanceSlot,
    /// With "env", the server's fallback model, the four nullable fields are null.
    pub source: LlmRuntimeSlotSource,
    pub scope: Nullable<LlmInstanceScope>,
    pub profile_id: Nullable<String>,
    pub preset_name: Nullable<String>,
    pub params: Nullable<LlmGenerationParams>,
    pub provider: String,
    pub model_id: String,
}

/// A model that a provider offers.
#[record]
pub struct LlmDiscoveredModel {
    #[essential]
    #[empty_is_absent]
    pub id: String,
    #[essential]
    #[empty_is_absent]
    pub label: String,
}

/// The exchange with which a model was tried.
#[record(on_read = trim_texts)]
pub struct LlmModelTestResult {
    pub request_text: String,
    pub response_text: String,
}

fn trim_texts(result: &mut Fields<'_>) -> Result<(), Mismatch> {
    for name in ["requestText", "responseText"] {
        let text = result.get(name).and_then(JsonText::text).unwrap_or_default();
        if text.trim().is_empty() {
            return Err(Problem::Refused("the model's test gave no text").into());
        }
        result.set(name, quoted(text.trim()));
    }
    Ok(())
}

/// What `llmProfiles.list` takes.
#[record]
pub struct LlmProfilesListQuery {
    /// The server's default is false.
    pub include_deleted: Option<bool>,
    pub status: Option<LlmProfileStatus>,
}

/// What `llmProfiles.create` takes.
#[record]
pub struct LlmProfilesCreateInput {
    /// The profile's own name: 1 to 120 characters.
    pub preset_name: String,
    pub provider: LlmProvider,
    /// 1 to 200 characters.
    pub model_id: String,
    /// 1 to 2048 characters.
    pub api_key: String,
    /// A label for the key: 1 to 120 characters.
    pub api_key_name: Option<String>,
    /// 1 to 500 characters.
    pub base_url: Option<String>,
}

/// The statuses that an update can give a profile.
#[choice]
pub enum LlmProfilesUpdateStatus {
    Active,
    Disabled,
}

/// What `llmProfiles.update` takes.
#[record]
pub struct LlmProfilesUpdateInput {
    pub preset_name: Option<String>,
    pub provider: Option<LlmProvider>,
    pub model_id: Option<String>,
    pub api_key: Option<String>,
    pub api_key_name: Option<TextPatch>,
    pub base_url: Option<TextPatch>,
    pub status: Option<LlmProfilesUpdateStatus>,
}

/// What `llmProfiles.activate` takes.
#[record]
pub struct LlmProfilesActivateInput {
    #[wire("instance_slot")]
    pub slot: LlmInstanceSlot,
    pub scope: LlmInstanceScope,
    /// The server needs it for the session scope.
    pub session_id: Option<String>,
    /// Absent keeps an existing binding's parameters, null clears them.
    pub params: Option<LlmGenerationParamsPatch>,
}

/// What `llmProfiles.unbind` takes.
#[record]
pub struct LlmProfilesUnbindQuery {
    pub scope: LlmInstanceScope,
    /// The server needs it for the session scope.
    pub session_id: Option<String>,
}

/// What `llmProfiles.discoverModels` takes.
#[record]
pub struct LlmProfilesDiscoverModelsInput {
    pub provider: LlmProvider,
    pub api_key: String,
    pub base_url: Option<String>,
    pub allow_private_network: Option<bool>,
}

/// What `llmProfiles.testModel` takes.
#[record]
pub struct LlmProfilesTestModelInput {
    pub provider: LlmProvider,
    pub model_id: String,
    pub api_key: String,
    pub base_url: Option<String>,
    pub reasoning_effort: Option<LlmReasoningEffort>,
    pub allow_private_network: Option<bool>,
}
