//! A domain's data on its way out and in.

use tavern_kit_macros::{choice, record};

use super::*;

/// What an import does with a key that already exists.
#[choice]
pub enum ClientDataConflictPolicy {
    Fail,
    Overwrite,
    Skip,
}

/// The domain that an export was made from.
#[record]
pub struct ClientDataExportDomain {
    pub id: String,
    pub owner_type: ClientDataOwnerType,
    pub owner_id: String,
    pub domain_name: String,
    pub display_name: Nullable<String>,
    pub description: Nullable<String>,
    pub created_at: i64,
}

/// An item in an export.
#[record]
pub struct ClientDataExportItem {
    pub item_key: String,
    pub value_json: Json,
    pub version: i64,
    pub expires_at: Nullable<i64>,
    pub created_at: i64,
    pub updated_at: i64,
}

/// A collection in an export, with its items.
#[record]
pub struct ClientDataExportCollection {
    pub collection_name: String,
    pub description: Nullable<String>,
    pub default_expires_ttl_ms: Nullable<i64>,
    pub max_item_size_bytes: Nullable<i64>,
    pub metadata_json: Json,
    pub items: Vec<ClientDataExportItem>,
}

/// All that a domain holds.
#[record]
pub struct ClientDataExportResult {
    pub domain: ClientDataExportDomain,
    pub collections: Vec<ClientDataExportCollection>,
    pub exported_at: i64,
}

/// The domain that an import is for.
#[record]
pub struct ClientDataImportDomain {
    pub owner_type: ClientDataOwnerType,
    pub owner_id: String,
    pub domain_name: String,
    pub display_name: Option<TextPatch>,
    pub description: Option<TextPatch>,
}

/// An item to import.
#[record]
pub struct ClientDataImportItem {
    pub item_key: String,
    pub value_json: Json,
    pub expires_at: Nullable<i64>,
    /// Accepted, like the two times, but the server sets its own.
    pub version: Option<i64>,
    pub created_at: Option<i64>,
    pub updated_at: Option<i64>,
}

/// A collection to import, with its items.
#[record]
pub struct ClientDataImportCollection {
    pub collection_name: String,
    pub description: Nullable<String>,
    pub default_expires_ttl_ms: Nullable<i64>,
    pub max_item_size_bytes: Nullable<i64>,
    pub metadata_json: Json,
    pub items: Vec<ClientDataImportItem>,
}

/// The data to import. An export can be passed as it is.
#[record]
pub struct ClientDataImportPayload {
    pub domain: ClientDataImportDomain,
    pub collections: Vec<ClientDataImportCollection>,
}

/// What an import created, updated and skipped.
#[record]
pub struct ClientDataImportSummary {
    pub collections_created: i64,
    pub items_created: i64,
    pub items_updated: i64,
    pub items_skipped: i64,
    /// Created and updated together.
    pub imported_item_count: i64,
    pub imported_byte_count: i64,
    pub conflict_policy: ClientDataConflictPolicy,
}

/// A domain after an import.
#[record]
pub struct ClientDataImportResult {
    pub domain: ClientDataDomainRecord,
    pub collections: Vec<ClientDataCollectionRecord>,
    pub summary: ClientDataImportSummary,
}

/// The data to import, and what to do with keys that exist.
#[record]
pub struct ClientDataDomainsImportInput {
    pub conflict_policy: ClientDataConflictPolicy,
    pub payload: ClientDataImportPayload,
}
