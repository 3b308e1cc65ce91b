//! The personas that people play.

use tavern_kit_macros::{choice, record, resource};

use super::*;

/// Users: the personas that a person plays in chats. They are not logins, and an account may have many.
#[resource("users")]
impl UsersResource {
    /// A page of users: by default the active and the disabled ones.
    #[get("/users")]
    pub fn list(#[query] options: UsersListOptions) -> Vec<UserRecord>;

    /// Creates a user from a persona card.
    ///
    /// Errors: 409 `user_conflict` when the name is taken.
    #[post("/users")]
    pub fn create(#[body] options: UsersCreateOptions) -> UserRecord;

    /// A user with its card.
    ///
    /// Errors: 404 `not_found`, also for a deleted user.
    #[get("/users/{user_id}")]
    pub fn get_detail(user_id: &str) -> UserDetail;

    /// Replaces a user's card, or changes its status.
    ///
    /// Errors: 400 `validation_error` unless snapshot or status is given. 404 `not_found`. 409
    /// `user_revision_conflict` or `user_conflict`.
    #[patch("/users/{user_id}")]
    pub fn update(user_id: &str, #[body] options: UsersUpdateInput) -> UserDetail;

    /// Marks a user as deleted.
    ///
    /// Errors: 404 `not_found`. 409 `user_revision_conflict`.
    #[delete("/users/{user_id}", at = "data.deleted")]
    pub fn remove(user_id: &str, #[body] options: RevisionGuard) -> bool;

    /// Enables or disables up to 100 users.
    #[patch("/users/batch/status")]
    pub fn batch_update_status(
        #[body] options: UsersBatchUpdateStatusOptions,
    ) -> UsersBatchUpdateStatusResult;

    /// Marks up to 100 users as deleted.
    #[post("/users/batch/delete")]
    pub fn batch_delete(#[body] options: UsersBatchDeleteOptions) -> UsersBatchDeleteResult;
}

/// A persona that a person plays.
#[record(base)]
pub struct UserRecord {
    pub id: String,
    /// Taken from `snapshot.name`; unique within the account.
    pub name: String,
    /// "active", "disabled" or "deleted".
    pub status: String,
    /// Counts writes, from 0; pass it back as `expectedRevision`.
    pub revision: i64,
    pub created_at: i64,
    pub updated_at: i64,
    /// The server sends it with every record.
    pub snapshot: Option<Nullable<JsonObject>>,
}

/// A user with its card.
#[record(extends = UserRecord)]
pub struct UserDetail {
    /// The persona card: name, description and any other keys.
    pub snapshot: Nullable<JsonObject>,
}

/// Which users to list.
#[record]
pub struct UsersListOptions {
    /// Ignored when status is given.
    pub include_deleted: Option<bool>,
    /// Matches part of the name; 1 to 200 characters.
    pub keyword: Option<String>,
    pub status: Option<UserStatus>,
    /// 1 to 100.
    #[default(100)]
    pub limit: Option<i64>,
    #[default(0)]
    pub offset: Option<i64>,
    #[default("updated_at")]
    pub sort_by: Option<UsersSortBy>,
    #[default("desc")]
    pub sort_order: Option<SortOrder>,
}

/// A user to create.
#[record]
pub struct UsersCreateOptions {
    /// `name` is required (1 to 200 characters); `description` holds at most 4000.
    pub snapshot: JsonObject,
}

/// The statuses that an update can give a user.
#[choice]
pub enum UserWritableStatus {
    Active,
    Disabled,
}

/// The users to enable or disable.
#[record]
pub struct UsersBatchUpdateStatusOptions {
    /// 1 to 100, no repeats.
    pub ids: Vec<String>,
    pub status: UserWritableStatus,
}

/// The users to delete.
#[record]
pub struct UsersBatchDeleteOptions {
    /// 1 to 100, no repeats.
    pub ids: Vec<String>,
}

/// The totals of a change of status.
#[record]
pub struct UsersBatchUpdateStatusMeta {
    pub total: i64,
    pub updated: i64,
    pub not_found: i64,
    pub status: UserWritableStatus,
}

/// The outcome of a change of status, for each user and in total.
#[record]
pub struct UsersBatchUpdateStatusResult {
    pub results: Vec<BatchItem>,
    pub meta: UsersBatchUpdateStatusMeta,
}

/// The outcome of a deletion, for each user and in total.
#[record]
pub struct UsersBatchDeleteResult {
    pub results: Vec<BatchItem>,
    pub meta: BatchDeleteMeta,
}

/// What `users.update` takes.
#[record]
pub struct UsersUpdateInput {
    /// Replaces the whole card, and so the name.
    pub snapshot: Option<JsonObject>,
    pub status: Option<UserWritableStatus>,
    /// The write is refused when the user's revision differs.
    pub expected_revision: Option<i64>,
}

/// A deleted user is only marked, and can still be listed.
#[choice]
pub enum UserStatus {
    Active,
    Disabled,
    Deleted,
}

/// What users can be sorted by.
#[choice]
pub enum UsersSortBy {
    CreatedAt,
    Name,
    UpdatedAt,
}
