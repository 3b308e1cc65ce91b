//! The entries of a worldbook.

use tavern_kit_macros::{choice, record, resource};

use super::*;

/// The entries of a worldbook, one at a time: pieces of lore, with the keywords that trigger them.
///
/// `expectedVersion` is always that of the worldbook, and a stale one gives 409 `worldbook_conflict`. No
/// result here has the new version: `worldbooks.getDetail` does.
#[resource("worldbookEntries")]
impl WorldbookEntriesResource {
    /// A page of a worldbook's entries.
    #[get("/worldbooks/{worldbook_id}/entries")]
    pub fn list(worldbook_id: &str, #[query] options: WorldbookEntriesListQuery)
    -> Vec<WorldbookEntryRecord>;

    /// One entry.
    #[get("/worldbooks/{worldbook_id}/entries/{entry_id}")]
    pub fn get_detail(worldbook_id: &str, entry_id: &str) -> WorldbookEntryRecord;

    /// Adds an entry.
    #[post("/worldbooks/{worldbook_id}/entries")]
    pub fn create(worldbook_id: &str, #[body] options: WorldbookEntriesCreateInput) -> WorldbookEntryRecord;

    /// Changes the fields that are given, of which there must be one.
    #[patch("/worldbooks/{worldbook_id}/entries/{entry_id}")]
    pub fn update(
        worldbook_id: &str,
        entry_id: &str,
        #[body] options: WorldbookEntriesUpdateInput,
    ) -> WorldbookEntryRecord;

    /// Deletes an entry.
    #[delete("/worldbooks/{worldbook_id}/entries/{entry_id}")]
    pub fn remove(
        worldbook_id: &str,
        entry_id: &str,
        #[query] options: VersionGuard,
    ) -> WorldbookEntryDeleteResult;

    /// Makes the same change to up to 100 entries.
    #[patch("/worldbooks/{worldbook_id}/entries/batch/update")]
    pub fn batch_update(
        worldbook_id: &str,
        #[body] options: WorldbookEntriesBatchUpdateInput,
    ) -> WorldbookEntriesBatchUpdateResult;

    /// Sets the `order` of up to 100 entries.
    #[put("/worldbooks/{worldbook_id}/entries/batch/reorder")]
    pub fn batch_reorder(
        worldbook_id: &str,
        #[body] options: WorldbookEntriesBatchReorderInput,
    ) -> WorldbookEntriesBatchUpdateResult;

    /// Deletes up to 100 entries.
    #[post("/worldbooks/{worldbook_id}/entries/batch/delete")]
    pub fn batch_delete(
        worldbook_id: &str,
        #[body] options: WorldbookEntriesBatchDeleteInput,
    ) -> WorldbookEntriesBatchDeleteResult;
}

/// One piece of lore, with the keywords that trigger it.
#[record]
pub struct WorldbookEntryRecord {
    pub id: String,
    pub worldbook_id: String,
    /// SillyTavern's number for the entry; the server assigns it.
    pub uid: i64,
    /// Any of these triggers the entry.
    pub keys: Vec<String>,
    pub keys_secondary: Vec<String>,
    /// The text that enters the prompt.
    pub content: String,
    /// A title or remark.
    pub comment: String,
    /// Whether `keysSecondary` counts.
    pub selective: bool,
    /// What must hold of `keysSecondary`: 0 any matches, 1 not all match, 2 none matches, 3 all match.
    pub selective_logic: i64,
    /// Always in the prompt, with no keyword needed.
    pub constant: bool,
    /// Where it is inserted, 0 to 7 in SillyTavern's numbering; 7 is the outlet named by `outletName`.
    pub position: i64,
    /// Priority among inserted entries.
    pub order: i64,
    /// For an entry inserted inside the chat, how many messages back.
    pub depth: i64,
    /// 0 system, 1 user, 2 assistant.
    pub role: i64,
    pub disable: bool,
    /// Here and in the next two, null means the worldbook's own setting.
    pub scan_depth: Nullable<i64>,
    pub case_sensitive: Nullable<bool>,
    pub match_whole_words: Nullable<bool>,
    /// Other entries' text cannot trigger this one.
    pub exclude_recursion: Option<bool>,
    /// This entry's text cannot trigger others.
    pub prevent_recursion: Option<bool>,
    /// May trigger only from this level of recursion on.
    pub delay_until_recursion: Option<Nullable<i64>>,
    pub outlet_name: Option<String>,
    pub created_at: i64,
    pub updated_at: i64,
}

/// The optional fields of an entry. Those left out of a new entry are empty, false, null or 0, unless they
/// say otherwise.
#[record(base)]
pub struct WorldbookEntryFields {
    pub keys_secondary: Option<Vec<String>>,
    pub comment: Option<String>,
    /// True in a new entry.
    pub selective: Option<bool>,
    pub selective_logic: Option<i64>,
    pub constant: Option<bool>,
    pub position: Option<i64>,
    /// 100 in a new entry.
    pub order: Option<i64>,
    /// 4 in a new entry.
    pub depth: Option<i64>,
    pub role: Option<i64>,
    pub disable: Option<bool>,
    pub scan_depth: Option<IntPatch>,
    pub case_sensitive: Option<BoolPatch>,
    pub match_whole_words: Option<BoolPatch>,
    pub exclude_recursion: Option<bool>,
    pub prevent_recursion: Option<bool>,
    pub delay_until_recursion: Option<IntPatch>,
    pub outlet_name: Option<String>,
}

/// The change to make to several entries. Its keys are snake_case in JavaScript too.
#[record(snake, extends = WorldbookEntryFields)]
pub struct WorldbookEntryBatchFields {
    pub keys: Option<Vec<String>>,
    pub content: Option<String>,
}

/// An entry's new priority.
#[record]
pub struct WorldbookEntryOrder {
    pub id: String,
    pub order: i64,
}

/// An entry that was deleted.
#[record]
pub struct WorldbookEntryDeleteResult {
    pub id: String,
    pub deleted: bool,
}

/// What became of one entry in an update.
#[record(extends = BatchItem)]
pub struct WorldbookEntriesBatchUpdateItem {
    /// The entry after the change; absent when not found.
    pub data: Option<WorldbookEntryRecord>,
}

/// The outcome of an update, for each entry and in total.
#[record]
pub struct WorldbookEntriesBatchUpdateResult {
    pub results: Vec<WorldbookEntriesBatchUpdateItem>,
    pub meta: BatchUpdateMeta,
}

/// The outcome of a deletion, for each entry and in total.
#[record]
pub struct WorldbookEntriesBatchDeleteResult {
    pub results: Vec<BatchItem>,
    pub meta: BatchDeleteMeta,
}

/// What a worldbook's entries can be sorted by.
#[choice]
pub enum WorldbookEntriesSortBy {
    Order,
    Uid,
    UpdatedAt,
}

/// What `worldbookEntries.list` takes.
#[record]
pub struct WorldbookEntriesListQuery {
    /// Searches keywords, comment and content.
    pub q: Option<String>,
    pub constant: Option<bool>,
    pub disable: Option<bool>,
    pub position: Option<i64>,
    /// 1 to 200.
    #[default(50)]
    pub limit: Option<i64>,
    #[default(0)]
    pub offset: Option<i64>,
    #[default("order")]
    pub sort_by: Option<WorldbookEntriesSortBy>,
    #[default("asc")]
    pub sort_order: Option<SortOrder>,
}

/// What `worldbookEntries.create` takes.
#[record(extends = WorldbookEntryFields)]
pub struct WorldbookEntriesCreateInput {
    pub keys: Vec<String>,
    pub content: String,
    pub expected_version: Option<i64>,
}

/// What `worldbookEntries.update` takes.
#[record(extends = WorldbookEntryFields)]
pub struct WorldbookEntriesUpdateInput {
    pub keys: Option<Vec<String>>,
    pub content: Option<String>,
    pub expected_version: Option<i64>,
}

/// What `worldbookEntries.batchUpdate` takes.
#[record]
pub struct WorldbookEntriesBatchUpdateInput {
    /// 1 to 100, no repeats.
    pub ids: Vec<String>,
    pub fields: WorldbookEntryBatchFields,
    pub expected_version: Option<i64>,
}

/// What `worldbookEntries.batchReorder` takes.
#[record]
pub struct WorldbookEntriesBatchReorderInput {
    /// 1 to 100, no id twice.
    pub items: Vec<WorldbookEntryOrder>,
    pub expected_version: Option<i64>,
}

/// What `worldbookEntries.batchDelete` takes.
#[record]
pub struct WorldbookEntriesBatchDeleteInput {
    /// 1 to 100, no repeats.
    pub ids: Vec<String>,
    pub expected_version: Option<i64>,
}
