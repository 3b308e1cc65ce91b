//! Characters and their versions.

use tavern_kit_macros::{choice, record, resource};

use super::*;

/// Character cards, each with a history: every edit adds a version that never changes. New characters come
/// from `imports.character`.
#[resource("characters")]
impl CharactersResource {
    /// A page of characters: by default 50, sorted by `updated_at`.
    #[get("/characters")]
    pub fn list(#[query] options: CharactersListOptions) -> Vec<CharacterListItem>;

    /// A character with its latest version.
    ///
    /// Errors: 404 `not_found`.
    #[get("/characters/{character_id}")]
    pub fn get_detail(character_id: &str) -> CharacterDetail;

    /// A page of a character's versions.
    #[get("/characters/{character_id}/versions")]
    pub fn list_versions(
        character_id: &str,
        #[query] options: CharactersListVersionsQuery,
    ) -> Vec<CharacterVersion>;

    /// Edits a character, by adding a version of its card.
    ///
    /// Errors: 404 `not_found`. 409 `character_deleted`, `character_revision_conflict` (stale
    /// `expectedRevision`) or `character_conflict` (another write took the version number).
    #[post("/characters/{character_id}/versions")]
    pub fn create_version(
        character_id: &str,
        #[body] options: CharactersCreateVersionInput,
    ) -> CharacterWriteVersion;

    /// Copies the old version as a new latest one and takes the character's name from it. No history is lost.
    ///
    /// Errors: 404 `not_found` for the character or the version. 409 as for `characters.createVersion`.
    #[post("/characters/{character_id}/versions/{version_id}/rollback")]
    pub fn rollback_version(
        character_id: &str,
        version_id: &str,
        #[body] options: RevisionGuard,
    ) -> CharacterRollbackVersion;

    /// Marks a character as deleted, which `characters.restore` undoes.
    ///
    /// Errors: 409 `character_revision_conflict`.
    #[delete("/characters/{character_id}", js_options = "CharactersStateMutationOptions")]
    pub fn remove(character_id: &str, #[body] options: RevisionGuard);

    /// Makes a deleted character active again.
    ///
    /// Errors: 409 `character_revision_conflict`.
    #[post("/characters/{character_id}/restore", js_options = "CharactersStateMutationOptions")]
    pub fn restore(character_id: &str, #[body] options: RevisionGuard);
}

/// What every view of a character has.
#[record(base)]
pub struct CharacterSummary {
    pub id: String,
    pub name: String,
    /// Where the card came from, such as "sillytavern".
    pub source: String,
    /// "active" or "deleted".
    pub status: String,
    /// Counts writes, from 0; pass it back as `expectedRevision`.
    pub revision: i64,
    pub latest_version_no: Nullable<i64>,
    pub created_at: i64,
    pub updated_at: i64,
}

/// A character without its card.
#[record(extends = CharacterSummary)]
pub struct CharacterListItem {
    pub deleted_at: Option<Nullable<i64>>,
}

/// A character with its latest card.
#[record(extends = CharacterSummary)]
pub struct CharacterDetail {
    pub deleted_at: Nullable<i64>,
    pub latest_version: Nullable<CharacterVersion>,
}

/// A character's card as it was after one edit.
#[record(base)]
pub struct CharacterVersion {
    pub id: String,
    pub character_id: String,
    pub version_no: i64,
    pub content_hash: String,
    /// The card itself: name, description, personality, scenario, greeting, `exampleDialogue` and more.
    pub snapshot: Nullable<JsonObject>,
    pub created_at: i64,
}

/// A version that has just been written.
#[record(base, extends = CharacterVersion)]
pub struct CharacterWriteVersion {
    /// The character's revision after this write.
    pub revision: i64,
}

/// The version that a rollback added.
#[record(extends = CharacterWriteVersion)]
pub struct CharacterRollbackVersion {
    /// The old version that was copied.
    pub rolled_back_from_version_id: String,
}

/// What characters can be sorted by.
#[choice]
pub enum CharactersSortBy {
    CreatedAt,
    Name,
    UpdatedAt,
}

/// Which characters to list.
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

/// What a character's versions can be sorted by.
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
