//! Saved model connections (provider, model, key) and their bindings to slots. Lengths in characters:
//! presetName and apiKeyName 1 to 120, modelId 1 to 200, baseUrl 1 to 500, apiKey 1 to 2048.

use tavern_kit_macros::{choice, record, resource};

use super::*;

#[resource("llmProfiles")]
impl LlmProfilesResource {
    /// Not paged.
    #[get("/llm-profiles")]
    pub fn list(#[query] options: LlmProfilesListQuery) -> Vec<LlmProfile>;

    /// 404 profile_not_found.
    #[get("/llm-profiles/{profile_id}")]
    pub fn get_detail(profile_id: &str) -> LlmProfile;

    /// 400 ssrf_blocked for a private or reserved baseUrl, unless the server runs with
    /// ALLOW_PRIVATE_BASE_URL=true.
    ///
    /// 409 profile_conflict when the name is taken. 503 secret_unavailable when the server has no
    /// APP_SECRETS_MASTER_KEY.
    #[post("/llm-profiles")]
    pub fn create(#[body] options: LlmProfilesCreateInput) -> LlmProfile;

    /// The server wants at least one field.
    ///
    /// 400 ssrf_blocked, 404 profile_not_found, 409 profile_conflict, 409 profile_inactive, 503
    /// secret_unavailable.
    #[patch("/llm-profiles/{profile_id}")]
    pub fn update(profile_id: &str, #[body] options: LlmProfilesUpdateInput) -> LlmProfile;

    /// The profile stays, with status "deleted". A response without the flag counts as false.
    ///
    /// 404 profile_not_found. 409 profile_in_use while a slot is bound to it.
    #[delete("/llm-profiles/{profile_id}", at = "data.deleted")]
    pub fn delete(profile_id: &str) -> bool;

    /// Binds the profile to the slot, in place of any earlier one. A response without the flag counts as
    /// false.
    ///
    /// 400 invalid_params, 404 profile_not_found, 404 session_scope_not_found, 409 profile_inactive.
    #[post("/llm-profiles/{profile_id}/activate", at = "data.activated")]
    pub fn activate(profile_id: &str, #[body] options: LlmProfilesActivateInput) -> bool;

    /// A response without the flag counts as false. 404 binding_not_found, 404 session_scope_not_found.
    #[delete("/llm-profiles/bindings/{slot}", at = "data.unbound")]
    pub fn unbind(slot: LlmInstanceSlot, #[query] options: LlmProfilesUnbindQuery) -> bool;

    /// All five slots, as the profiles resolve them; llmInstances.listResolved gives the instance side.
    ///
    /// 500 secret_invalid_format when a stored key cannot be decrypted. 503 secret_unavailable.
    #[get("/llm-profiles/runtime", at = "data.slots")]
    pub fn runtime(#[query] options: LlmProfilesRuntimeQuery) -> Vec<LlmRuntimeSlot>;

    /// The server asks the provider for its models. A row with an empty or missing id or label is left out.
    ///
    /// 400 ssrf_blocked, 502 model_discovery_failed, 502 model_discovery_invalid_response.
    #[post("/llm-profiles/models/discover")]
    pub fn discover_models(#[body] options: LlmProfilesDiscoverModelsInput) -> Vec<LlmDiscoveredModel>;

    /// Result: data.request_text and data.response_text, each trimmed of white space; if either is then empty
    /// the call fails with a plain Error.
    ///
    /// The server sends the model one short message.
    ///
    /// 400 ssrf_blocked, 502 model_test_failed, 502 model_test_invalid_response.
    #[post("/llm-profiles/models/test", generates)]
    pub fn test_model(#[body] options: LlmProfilesTestModelInput) -> LlmModelTestResult;
}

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

#[record]
pub struct LlmDiscoveredModel {
    pub id: String,
    pub label: String,
}

#[record(on_read = trim_texts)]
pub struct LlmModelTestResult {
    pub request_text: String,
    pub response_text: String,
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
    pub preset_name: String,
    pub provider: LlmProvider,
    pub model_id: String,
    pub api_key: String,
    pub api_key_name: Option<String>,
    pub base_url: Option<String>,
}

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

/// What `llmProfiles.runtime` takes.
#[record]
pub struct LlmProfilesRuntimeQuery {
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
