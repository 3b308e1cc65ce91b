//! A user is the persona a person plays in a chat, not a login: one account may have many. All times are Unix
//! milliseconds. Every write may answer 503 resource_busy, which is worth retrying.

use tavern_kit_macros::{choice, record, resource};

use super::*;

#[resource("users")]
impl UsersResource {
    /// Without status or includeDeleted, lists active and disabled users.
    ///
    /// The response also has the paging `meta`, which the result leaves out.
    #[get("/users")]
    pub fn list(#[query] options: UsersListOptions) -> Vec<UserRecord>;

    /// 409 user_conflict when the name is taken.
    #[post("/users")]
    pub fn create(#[body] options: UsersCreateOptions) -> UserRecord;

    /// 404 not_found, also for a deleted user.
    #[get("/users/{user_id}")]
    pub fn get_detail(user_id: &str) -> UserDetail;

    /// 400 validation_error unless snapshot or status is given. 404 not_found. 409 user_revision_conflict or
    /// user_conflict.
    #[patch("/users/{user_id}")]
    pub fn update(user_id: &str, #[body] options: UsersUpdateInput) -> UserDetail;

    /// Only marks the user deleted. The server answers data {id, deleted, revision}. 404 not_found. 409
    /// user_revision_conflict.
    #[delete("/users/{user_id}", at = "data.deleted")]
    pub fn remove(user_id: &str, #[body] options: UsersRemoveInput) -> bool;

    /// An unknown id does not fail the call: its item says "not_found".
    #[patch("/users/batch/status")]
    pub fn batch_update_status(
        #[body] options: UsersBatchUpdateStatusOptions,
    ) -> UsersBatchUpdateStatusResult;

    /// An unknown id does not fail the call: its item says "not_found".
    #[post("/users/batch/delete")]
    pub fn batch_delete(#[body] options: UsersBatchDeleteOptions) -> UsersBatchDeleteResult;
}

#[record(base)]
pub struct UserRecord {
    pub id: String,
    /// Taken from snapshot.name; unique within the account.
    pub name: String,
    /// "active", "disabled" or "deleted".
    pub status: String,
    /// Counts writes, from 0; pass it back as expectedRevision.
    pub revision: i64,
    pub created_at: i64,
    pub updated_at: i64,
    /// The server sends it with every record.
    pub snapshot: Option<Nullable<JsonObject>>,
}

#[record(extends = UserRecord)]
pub struct UserDetail {
    /// The persona card: name, description and any other keys.
    pub snapshot: Nullable<JsonObject>,
}

#[record]
pub struct UsersListOptions {
    /// Ignored when status is given.
    pub include_deleted: Option<bool>,
    /// Matches part of the name; 1 to 200 characters.
    pub keyword: Option<String>,
    pub status: Option<LlmProfileStatus>,
    /// 1 to 100: the OpenAPI document says 200, but the route refuses more than 100.
    #[default(100)]
    pub limit: Option<i64>,
    #[default(0)]
    pub offset: Option<i64>,
    #[default("updated_at")]
    pub sort_by: Option<CharactersSortBy>,
    #[default("desc")]
    pub sort_order: Option<SortOrder>,
}

#[record]
pub struct UsersCreateOptions {
    /// `name` is required (1 to 200 characters); `description` holds at most 4000.
    pub snapshot: JsonObject,
}

#[choice]
pub enum UsersBatchUpdateStatusStatus {
    Active,
    Disabled,
}

#[record]
pub struct UsersBatchUpdateStatusOptions {
    /// 1 to 100, no repeats.
    pub ids: Vec<String>,
    pub status: UsersBatchUpdateStatusStatus,
}

#[record]
pub struct UsersBatchDeleteOptions {
    /// 1 to 100, no repeats.
    pub ids: Vec<String>,
}

#[record]
pub struct UsersBatchItem {
    /// The place of this id in the request.
    pub index: i64,
    pub id: String,
    /// "updated" or "deleted", or "not_found" for an unknown or already deleted user.
    pub action: String,
}

#[record]
pub struct UsersBatchUpdateStatusMeta {
    pub total: i64,
    pub updated: i64,
    pub not_found: i64,
    pub status: UsersBatchUpdateStatusStatus,
}

#[record]
pub struct UsersBatchUpdateStatusResult {
    pub results: Vec<UsersBatchItem>,
    pub meta: UsersBatchUpdateStatusMeta,
}

#[record]
pub struct UsersBatchDeleteMeta {
    pub total: i64,
    pub deleted: i64,
    pub not_found: i64,
}

#[record]
pub struct UsersBatchDeleteResult {
    pub results: Vec<UsersBatchItem>,
    pub meta: UsersBatchDeleteMeta,
}

/// What `users.update` takes.
#[record]
pub struct UsersUpdateInput {
    /// Replaces the whole card, and so the name.
    pub snapshot: Option<JsonObject>,
    pub status: Option<UsersBatchUpdateStatusStatus>,
    /// The write is refused when the user's revision differs.
    pub expected_revision: Option<i64>,
}

/// What `users.remove` takes.
#[record]
pub struct UsersRemoveInput {
    /// Travels in the body of the DELETE, not in the query.
    pub expected_revision: Option<i64>,
}
