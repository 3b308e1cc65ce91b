//! A character is a card with a history: every edit adds an immutable version. New characters come from
//! imports.character. All times are Unix milliseconds. Every write may answer 503 resource_busy, which is
//! worth retrying.

use tavern_kit_macros::{choice, record, resource};

use super::*;

#[resource("characters")]
impl CharactersResource {
    /// The client adds no defaults. The server's are limit 50, offset 0 and sort_by updated_at.
    ///
    /// The response also has the paging `meta`, which the result leaves out.
    #[get("/characters")]
    pub fn list(#[query] options: CharactersListOptions) -> Vec<CharacterListItem>;

    /// 404 not_found.
    #[get("/characters/{character_id}")]
    pub fn get_detail(character_id: &str) -> CharacterDetail;

    #[get("/characters/{character_id}/versions")]
    pub fn list_versions(
        character_id: &str,
        #[query] options: CharactersListVersionsQuery,
    ) -> Vec<CharacterVersion>;

    /// Edits a character.
    ///
    /// 404 not_found. 409 character_deleted, character_revision_conflict (stale expectedRevision) or
    /// character_conflict (another write took the version number).
    #[post("/characters/{character_id}/versions")]
    pub fn create_version(
        character_id: &str,
        #[body] options: CharactersCreateVersionInput,
    ) -> CharacterWriteVersion;

    /// Copies the old version as a new latest one and takes the character's name from it. No history is lost.
    ///
    /// 404 not_found for the character or the version. 409 as for characters.createVersion.
    #[post("/characters/{character_id}/versions/{version_id}/rollback")]
    pub fn rollback_version(
        character_id: &str,
        version_id: &str,
        #[body] options: CharactersRollbackVersionInput,
    ) -> CharacterRollbackVersion;

    /// Only marks the character deleted; characters.restore undoes it. 409 character_revision_conflict.
    ///
    /// The server answers data {id, revision, status, deleted_at, updated_at}, which the client discards.
    #[delete("/characters/{character_id}", js_options = "CharactersStateMutationOptions")]
    pub fn remove(character_id: &str, #[body] options: CharactersRemoveInput);

    /// Makes a deleted character active again. 409 character_revision_conflict. The response is as for
    /// characters.remove.
    #[post("/characters/{character_id}/restore", js_options = "CharactersStateMutationOptions")]
    pub fn restore(character_id: &str, #[body] options: CharactersRestoreInput);
}

#[record(base)]
pub struct CharacterSummary {
    pub id: String,
    pub name: String,
    /// Where the card came from, such as "sillytavern".
    pub source: String,
    /// "active" or "deleted".
    pub status: String,
    /// Counts writes, from 0; pass it back as expectedRevision.
    pub revision: i64,
    pub latest_version_no: Nullable<i64>,
    pub created_at: i64,
    pub updated_at: i64,
}

#[record(extends = CharacterSummary)]
pub struct CharacterListItem {
    pub deleted_at: Option<Nullable<i64>>,
}

#[record(extends = CharacterSummary)]
pub struct CharacterDetail {
    pub deleted_at: Nullable<i64>,
    pub latest_version: Nullable<CharacterVersion>,
}

#[record(base)]
pub struct CharacterVersion {
    pub id: String,
    pub character_id: String,
    pub version_no: i64,
    pub content_hash: String,
    /// The card itself: name, description, personality, scenario, greeting, exampleDialogue and more.
    pub snapshot: Nullable<JsonObject>,
    pub created_at: i64,
}

#[record(base, extends = CharacterVersion)]
pub struct CharacterWriteVersion {
    /// The character's revision after this write.
    pub revision: i64,
}

#[record(extends = CharacterWriteVersion)]
pub struct CharacterRollbackVersion {
    /// The old version that was copied.
    pub rolled_back_from_version_id: String,
}

#[choice]
pub enum CharactersSortBy {
    CreatedAt,
    Name,
    UpdatedAt,
}

#[record]
pub struct CharactersListOptions {
    /// Matches part of the name.
    pub keyword: Option<String>,
    /// "active" or "deleted".
    pub status: Option<String>,
    pub limit: Option<i64>,
    pub offset: Option<i64>,
    pub sort_by: Option<CharactersSortBy>,
    pub sort_order: Option<SortOrder>,
}

#[choice]
pub enum CharactersListVersionsSortBy {
    CreatedAt,
    VersionNo,
}

/// What `characters.listVersions` takes.
#[record]
pub struct CharactersListVersionsQuery {
    #[default(100)]
    pub limit: Option<i64>,
    #[default(0)]
    pub offset: Option<i64>,
    #[default("version_no")]
    pub sort_by: Option<CharactersListVersionsSortBy>,
    #[default("desc")]
    pub sort_order: Option<SortOrder>,
}

/// What `characters.createVersion` takes.
#[record]
pub struct CharactersCreateVersionInput {
    /// The whole card; `name` is required.
    pub snapshot: JsonObject,
    /// The write is refused when the character's revision differs.
    pub expected_revision: Option<i64>,
}

/// What `characters.rollbackVersion` takes.
#[record]
pub struct CharactersRollbackVersionInput {
    pub expected_revision: Option<i64>,
}

/// What `characters.remove` takes.
#[record]
pub struct CharactersRemoveInput {
    /// Travels in the body of the DELETE, not in the query.
    pub expected_revision: Option<i64>,
}

/// What `characters.restore` takes.
#[record]
pub struct CharactersRestoreInput {
    pub expected_revision: Option<i64>,
}
