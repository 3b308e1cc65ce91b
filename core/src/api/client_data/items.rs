//! The items of a domain.

use tavern_kit_macros::{choice, record, resource};

use super::*;

/// The items of a domain: JSON values, each under a key in its collection.
#[resource("clientData.items")]
impl ClientDataItemsResource {
    /// A page of items, from one collection or from all.
    #[get("/client-data/domains/{domain_id}/items", bare, caller_owner)]
    pub fn list(domain_id: &str, #[query] options: ClientDataItemsListQuery) -> ClientDataItemsListResult;

    /// An item, by its id.
    #[get("/client-data/domains/{domain_id}/items/{item_id}", caller_owner)]
    pub fn get_detail(domain_id: &str, item_id: &str) -> ClientDataItemRecord;

    /// An item, by its collection's name and its key.
    #[get("/client-data/domains/{domain_id}/items/by-key", caller_owner)]
    pub fn get_by_key(
        domain_id: &str,
        #[query] options: ClientDataItemsGetByKeyQuery,
    ) -> ClientDataItemRecord;

    /// Creates or replaces an item, and creates its collection if that is missing.
    ///
    /// Errors: 409 `client_data_item_too_large`, `client_data_domain_entries_quota_exceeded`,
    /// `client_data_domain_bytes_quota_exceeded`, `client_data_account_entries_quota_exceeded` or
    /// `client_data_account_bytes_quota_exceeded`.
    #[put("/client-data/domains/{domain_id}/items", caller_owner)]
    pub fn upsert(domain_id: &str, #[body] options: ClientDataItemInput) -> ClientDataItemMutationResult;

    /// Creates or replaces up to 100 items. It fails as `items.upsert` does.
    #[put("/client-data/domains/{domain_id}/items/batch", caller_owner)]
    pub fn upsert_batch(
        domain_id: &str,
        #[body] options: ClientDataItemsUpsertBatchInput,
    ) -> ClientDataItemsBatchResult;

    /// Deletes an item.
    #[delete("/client-data/domains/{domain_id}/items/{item_id}", at = "data.deleted", caller_owner)]
    pub fn remove(domain_id: &str, item_id: &str) -> bool;

    /// Deletes the items in `itemIds`, or all those of `collectionId`, and tells which went.
    #[post("/client-data/domains/{domain_id}/items/delete-batch", caller_owner)]
    pub fn remove_batch(
        domain_id: &str,
        #[body] options: ClientDataItemsRemoveBatchInput,
    ) -> Vec<ClientDataRemovedItem>;
}

/// A JSON value under a key.
#[record]
pub struct ClientDataItemRecord {
    pub id: String,
    pub domain_id: String,
    pub collection_id: String,
    /// Unique in its collection.
    pub item_key: String,
    /// A value, not JSON text.
    pub value_json: Json,
    /// Of the value as UTF-8 JSON.
    pub byte_size: i64,
    pub version: i64,
    pub expires_at: Nullable<i64>,
    pub created_at: i64,
    pub updated_at: i64,
}

/// A page of items.
#[record]
pub struct ClientDataItemsListResult {
    #[items]
    pub data: Vec<ClientDataItemRecord>,
    pub meta: ListMeta,
}

/// An item to create or replace.
#[record]
pub struct ClientDataItemInput {
    /// 1 to 128 characters; the collection is made if it is missing.
    pub collection_name: String,
    /// 1 to 256 characters.
    pub item_key: String,
    pub value_json: Json,
    /// Absent takes the collection's lifetime; null never expires.
    pub expires_at: Option<IntPatch>,
    pub if_version: Option<i64>,
}

/// An item after a write, with its collection.
#[record]
pub struct ClientDataItemMutationResult {
    pub action: UpsertAction,
    pub collection: ClientDataCollectionRecord,
    pub item: ClientDataItemRecord,
}

/// The outcome for each item of a batch.
#[record]
pub struct ClientDataItemsBatchResult {
    pub results: Vec<ClientDataItemMutationResult>,
}

/// An item that was deleted.
#[record]
pub struct ClientDataRemovedItem {
    pub id: String,
    pub collection_id: String,
    pub item_key: String,
}

/// What items can be sorted by.
#[choice]
pub enum ClientDataItemsSortBy {
    UpdatedAt,
    CreatedAt,
    ItemKey,
}

/// What `clientData.items.list` takes.
#[record]
pub struct ClientDataItemsListQuery {
    pub collection_id: Option<String>,
    pub item_key_prefix: Option<String>,
    pub updated_after: Option<i64>,
    pub updated_before: Option<i64>,
    pub expires_after: Option<i64>,
    pub expires_before: Option<i64>,
    /// True: only expired items; false: only live ones.
    pub expired: Option<bool>,
    #[default(100)]
    pub limit: Option<i64>,
    #[default(0)]
    pub offset: Option<i64>,
    #[default("updated_at")]
    pub sort_by: Option<ClientDataItemsSortBy>,
    #[default("desc")]
    pub sort_order: Option<SortOrder>,
}

/// What `clientData.items.getByKey` takes.
#[record]
pub struct ClientDataItemsGetByKeyQuery {
    pub collection_name: String,
    pub item_key: String,
}

/// What `clientData.items.upsertBatch` takes.
#[record]
pub struct ClientDataItemsUpsertBatchInput {
    /// 1 to 100.
    pub items: Vec<ClientDataItemInput>,
}

/// What `clientData.items.removeBatch` takes.
#[record]
pub struct ClientDataItemsRemoveBatchInput {
    /// 1 to 100.
    pub item_ids: Option<Vec<String>>,
    /// Empties that collection.
    pub collection_id: Option<String>,
}
