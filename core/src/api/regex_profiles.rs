//! Regex profiles.

use tavern_kit_macros::{record, resource};

use super::*;

/// Regex profiles: lists of find-and-replace rules that run on chat text. New ones come from `imports.regex`.
#[resource("regexProfiles")]
impl RegexProfilesResource {
    /// Every profile, without its rules.
    #[get("/regex-profiles")]
    pub fn list() -> Vec<PromptAssetSummary>;

    /// A profile with its rules.
    ///
    /// Errors: 404 `not_found`.
    #[get("/regex-profiles/{profile_id}")]
    pub fn get_detail(profile_id: &str) -> RegexProfileDetail;

    /// Replaces the name and all the rules.
    ///
    /// Errors: 400 `validation_error` without `expectedVersion` or `expectedUpdatedAt`; 400
    /// `regex_validation_error` for a rule that cannot be read. 404 `regex_profile_not_found`. 409
    /// `regex_profile_conflict`.
    #[put("/regex-profiles/{profile_id}")]
    pub fn update(profile_id: &str, #[body] options: RegexProfilesUpdateInput) -> PromptAssetSummary;

    /// Deletes a profile.
    ///
    /// Errors: 404 `regex_profile_not_found`. 409 `regex_profile_conflict`.
    #[delete("/regex-profiles/{profile_id}")]
    pub fn remove(profile_id: &str, #[query] options: VersionGuard) -> bool;

    /// Every version of a profile, each with all its rules.
    ///
    /// Errors: 404 `regex_profile_not_found`.
    #[get("/regex-profiles/{profile_id}/versions")]
    pub fn list_versions(profile_id: &str) -> Vec<PromptAssetVersionRecord>;

    /// One version of a profile.
    ///
    /// Errors: 404 `asset_version_not_found`.
    #[get("/regex-profiles/{profile_id}/versions/{version_id}")]
    pub fn get_version(profile_id: &str, version_id: &str) -> PromptAssetVersionRecord;

    /// What differs between two versions.
    ///
    /// Errors: 404 `asset_version_not_found`.
    #[post("/regex-profiles/{profile_id}/versions/compare")]
    pub fn compare_versions(
        profile_id: &str,
        #[body] options: PromptAssetVersionCompareInput,
    ) -> PromptAssetVersionCompareResult;

    /// Writes the old version's rules as a new version. The name stays as it is.
    ///
    /// Errors: 400 `validation_error` without `expectedVersion` or `expectedUpdatedAt`. 404
    /// `regex_profile_not_found` or `asset_version_not_found`. 409 `regex_profile_conflict`.
    #[post("/regex-profiles/{profile_id}/versions/{version_id}/rollback")]
    pub fn rollback_version(
        profile_id: &str,
        version_id: &str,
        #[body] options: PromptAssetWriteGuard,
    ) -> PromptAssetRollbackResult;
}

/// A regex profile with its rules.
#[record(extends = PromptAssetSummary)]
pub struct RegexProfileDetail {
    /// The list of rules, each spelled like `RegexProfileRuleInput`.
    pub data: Json,
}

/// One rule, in SillyTavern's own spelling. Further keys are kept.
#[record(camel)]
pub struct RegexProfileRuleInput {
    pub id: Option<String>,
    pub script_name: Option<String>,
    /// A pattern, bare or as /pattern/flags.
    pub find_regex: String,
    pub replace_string: Option<String>,
    /// Removed from the matched text before it is substituted.
    pub trim_strings: Option<Vec<String>>,
    /// 1 user input and 2 model output are run; 0 display, 3 slash command, 5 world info and 6 reasoning are
    /// only stored.
    pub placement: Option<Vec<i64>>,
    pub disabled: Option<bool>,
    /// Only for display.
    pub markdown_only: Option<bool>,
    /// Only for the prompt, not the stored message.
    pub prompt_only: Option<bool>,
    /// Also when a message is edited and regenerated.
    pub run_on_edit: Option<bool>,
    /// SillyTavern's mode for macros inside `findRegex`; 0 leaves them alone.
    pub substitute_regex: Option<i64>,
    /// The range of message depths the rule applies to.
    pub min_depth: Option<i64>,
    pub max_depth: Option<i64>,
    /// Any further keys of the rule.
    #[rest]
    pub rest: JsonObject,
}

/// What `regexProfiles.update` takes.
#[record(extends = PromptAssetWriteGuard)]
pub struct RegexProfilesUpdateInput {
    /// Not blank.
    pub name: String,
    /// All the rules, which are sent as they are.
    #[untouched]
    pub data: Vec<RegexProfileRuleInput>,
}
