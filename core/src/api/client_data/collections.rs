//! The collections of a domain.

use tavern_kit_macros::{record, resource};

use super::*;

/// The collections of a domain, which group items and give them a lifetime and a size limit.
#[resource("clientData.collections")]
impl ClientDataCollectionsResource {
    /// Creates an empty collection.
    ///
    /// Errors: 409 `client_data_collection_name_conflict`.
    #[post("/client-data/domains/{domain_id}/collections", caller_owner)]
    pub fn create(
        domain_id: &str,
        #[body] options: ClientDataCollectionsCreateInput,
    ) -> ClientDataCollectionRecord;

    /// Every collection of a domain.
    #[get("/client-data/domains/{domain_id}/collections", caller_owner)]
    pub fn list(domain_id: &str) -> Vec<ClientDataCollectionRecord>;

    /// One collection, with its counts.
    #[get("/client-data/domains/{domain_id}/collections/{collection_id}", caller_owner)]
    pub fn get_detail(domain_id: &str, collection_id: &str) -> ClientDataCollectionRecord;

    /// Changes the fields that are given. There must be one besides `ifVersion`.
    #[patch("/client-data/domains/{domain_id}/collections/{collection_id}", caller_owner)]
    pub fn update(
        domain_id: &str,
        collection_id: &str,
        #[body] options: ClientDataCollectionsUpdateInput,
    ) -> ClientDataCollectionRecord;

    /// Deletes a collection and its items.
    #[delete(
        "/client-data/domains/{domain_id}/collections/{collection_id}",
        at = "data.deleted",
        caller_owner
    )]
    pub fn remove(domain_id: &str, collection_id: &str) -> bool;
}

/// A named group of items in a domain.
#[record]
pub struct ClientDataCollectionRecord {
    pub id: String,
    pub domain_id: String,
    /// Unique in its domain.
    pub collection_name: String,
    pub description: Nullable<String>,
    /// The lifetime of an item written without `expiresAt`.
    pub default_expires_ttl_ms: Nullable<i64>,
    /// Null means the server's limit.
    pub max_item_size_bytes: Nullable<i64>,
    pub version: i64,
    /// A value, not JSON text; null when there is none.
    pub metadata_json: Json,
    pub item_count: i64,
    pub byte_count: i64,
    pub created_at: i64,
    pub updated_at: i64,
}

/// What `clientData.collections.create` takes.
#[record]
pub struct ClientDataCollectionsCreateInput {
    /// 1 to 128 characters.
    pub collection_name: String,
    pub description: Option<String>,
    pub default_expires_ttl_ms: Option<IntPatch>,
    pub max_item_size_bytes: Option<IntPatch>,
    pub metadata_json: Option<Json>,
}

/// What `clientData.collections.update` takes.
#[record]
pub struct ClientDataCollectionsUpdateInput {
    pub description: Option<TextPatch>,
    pub default_expires_ttl_ms: Option<IntPatch>,
    pub max_item_size_bytes: Option<IntPatch>,
    /// Null is sent as null.
    pub metadata_json: Option<Json>,
    pub if_version: Option<i64>,
}
