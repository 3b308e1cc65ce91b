//! Names for points in history.

use tavern_kit_macros::{choice, record, resource};

use super::*;

/// Names for points in history, like the tags of a version control system. A tag points at a floor or an
/// asset version, and copies nothing.
#[resource("vcTags")]
impl VcTagsResource {
    /// Names a floor or an asset version.
    ///
    /// Errors: 400 `invalid_tag_session` when the floor is in another session; 404 `floor_not_found`,
    /// `asset_version_not_found`, `session_not_found`; 409 `tag_exists`.
    #[post("/vc-tags")]
    pub fn create(#[body] options: VcTagsCreateInput) -> VcTagRecord;

    /// A page of tags.
    #[get("/vc-tags", bare)]
    pub fn list(#[query] options: VcTagsListQuery) -> VcTagsListResult;

    /// One tag.
    ///
    /// Errors: 404 `tag_not_found`.
    #[get("/vc-tags/{tag_id}")]
    pub fn get_detail(tag_id: &str) -> VcTagRecord;

    /// Deletes a tag. Its target is untouched.
    ///
    /// Errors: 404 `tag_not_found`.
    #[delete("/vc-tags/{tag_id}", at = "data.deleted")]
    pub fn remove(tag_id: &str) -> bool;
}

/// What a tag points at: a floor, or a version of a character, preset, worldbook or regex profile.
#[choice]
pub enum VcTagTargetType {
    Floor,
    AssetVersion,
}

/// A name for a floor or an asset version.
#[record]
pub struct VcTagRecord {
    pub id: String,
    pub account_id: String,
    pub name: String,
    pub target_type: VcTagTargetType,
    pub target_id: String,
    pub session_id: Nullable<String>,
    /// Null when there is none.
    pub metadata: Json,
    /// The `create_tag` entry in the operation log.
    pub created_by_operation_id: Nullable<String>,
    pub created_at: i64,
}

/// A page of tags.
#[record]
pub struct VcTagsListResult {
    #[items]
    pub data: Vec<VcTagRecord>,
    pub meta: ListMeta,
}

/// What `vcTags.create` takes.
#[record]
pub struct VcTagsCreateInput {
    /// 1 to 120 characters once trimmed; unique in the account.
    pub name: String,
    pub target_type: VcTagTargetType,
    pub target_id: String,
    /// For a floor the server fills it in.
    pub session_id: Option<TextPatch>,
    pub metadata: Option<Json>,
}

/// What `vcTags.list` takes.
#[record]
pub struct VcTagsListQuery {
    pub target_type: Option<VcTagTargetType>,
    pub target_id: Option<String>,
    pub session_id: Option<String>,
    /// 1 to 200.
    #[default(50)]
    pub limit: Option<i64>,
    #[default(0)]
    pub offset: Option<i64>,
    /// By `createdAt`.
    #[default("desc")]
    pub sort_order: Option<SortOrder>,
}
