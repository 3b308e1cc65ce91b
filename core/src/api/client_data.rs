//! Key-value storage for applications and plugins: a domain holds collections, and a collection holds items.
//! Every operation that takes a domainId also takes options.callerOwner, a ClientDataCallerOwner, sent as two
//! headers. Without it the account alone decides access. With it, a caller that does not own the domain needs
//! a grant. Errors that those operations share: 400 client_data_caller_owner_invalid: only one of the two
//! headers, or a bad value 403 client_data_domain_forbidden: no grant for that kind of access 403
//! client_data_managed_domain_raw_access_forbidden: the server keeps that domain for itself 404 not_found 409
//! client_data_domain_suspended: a write to a suspended domain 410 client_data_domain_deleted ifVersion is an
//! optimistic lock: when it is not the current version, 409 client_data_version_conflict. For each remove
//! that returns a flag, a 200 response without the flag counts as true.

use tavern_kit_macros::{choice, record, resource};

use super::*;

/// Storage for the data of applications and plugins.
#[resource("clientData")]
impl ClientDataResource {}

#[resource("clientData.domains")]
impl ClientDataDomainsResource {
    /// 409 client_data_domain_name_conflict.
    #[post("/client-data/domains")]
    pub fn create(#[body] options: ClientDataDomainsCreateInput) -> ClientDataDomainRecord;

    #[get("/client-data/domains", bare)]
    pub fn list(#[query] options: ClientDataDomainsListQuery) -> ClientDataDomainsListResult;

    #[get("/client-data/domains/{domain_id}", caller_owner)]
    pub fn get_detail(domain_id: &str) -> ClientDataDomainDetail;

    /// The server wants displayName or description.
    #[patch("/client-data/domains/{domain_id}", caller_owner)]
    pub fn update(domain_id: &str, #[body] options: ClientDataDomainsUpdateInput) -> ClientDataDomainRecord;

    /// 403 when the caller may not set quotas. 409 client_data_domain_quota_below_usage.
    #[patch("/client-data/domains/{domain_id}/quota", caller_owner)]
    pub fn update_quota(
        domain_id: &str,
        #[body] options: ClientDataDomainsUpdateQuotaInput,
    ) -> ClientDataDomainRecord;

    /// The domain can be restored for a while.
    #[delete("/client-data/domains/{domain_id}", at = "data.deleted", caller_owner)]
    pub fn remove(domain_id: &str) -> bool;

    /// 409 client_data_domain_restore_invalid_state, client_data_domain_restore_expired or
    /// client_data_domain_restore_conflict (its name is taken).
    #[post("/client-data/domains/{domain_id}/restore", caller_owner)]
    pub fn restore(domain_id: &str) -> ClientDataDomainRecord;

    /// Deletes every domain of that owner and returns them.
    #[delete("/client-data/owners/{owner_type}/{owner_id}/domains")]
    pub fn remove_by_owner(owner_type: ClientDataOwnerType, owner_id: &str) -> Vec<ClientDataDomainRecord>;

    #[get("/client-data/domains/{domain_id}/export", caller_owner)]
    pub fn export(domain_id: &str) -> ClientDataExportResult;

    /// Merges into an existing domain. At most 1000 items (400 client_data_import_item_limit_exceeded) and 10
    /// MiB (400 client_data_import_payload_too_large).
    ///
    /// 409 client_data_import_domain_mismatch when the payload describes another domain; 409
    /// client_data_import_conflict under the "fail" policy; the size and quota errors of items.upsert.
    #[post("/client-data/domains/{domain_id}/import", caller_owner)]
    pub fn import(domain_id: &str, #[body] options: ClientDataDomainsImportInput) -> ClientDataImportResult;

    /// Makes the domain that the payload describes. The limits of domains.import apply.
    #[post("/client-data/domains/import")]
    pub fn import_as_new(#[body] options: ClientDataDomainsImportAsNewInput) -> ClientDataImportResult;
}

#[resource("clientData.collections")]
impl ClientDataCollectionsResource {
    /// 409 client_data_collection_name_conflict.
    #[post("/client-data/domains/{domain_id}/collections", caller_owner)]
    pub fn create(
        domain_id: &str,
        #[body] options: ClientDataCollectionsCreateInput,
    ) -> ClientDataCollectionRecord;

    #[get("/client-data/domains/{domain_id}/collections", caller_owner)]
    pub fn list(domain_id: &str) -> Vec<ClientDataCollectionRecord>;

    #[get("/client-data/domains/{domain_id}/collections/{collection_id}", caller_owner)]
    pub fn get_detail(domain_id: &str, collection_id: &str) -> ClientDataCollectionRecord;

    /// The server wants at least one field besides ifVersion.
    #[patch("/client-data/domains/{domain_id}/collections/{collection_id}", caller_owner)]
    pub fn update(
        domain_id: &str,
        collection_id: &str,
        #[body] options: ClientDataCollectionsUpdateInput,
    ) -> ClientDataCollectionRecord;

    /// Its items go with it.
    #[delete(
        "/client-data/domains/{domain_id}/collections/{collection_id}",
        at = "data.deleted",
        caller_owner
    )]
    pub fn remove(domain_id: &str, collection_id: &str) -> bool;
}

#[resource("clientData.items")]
impl ClientDataItemsResource {
    #[get("/client-data/domains/{domain_id}/items", bare, caller_owner)]
    pub fn list(domain_id: &str, #[query] options: ClientDataItemsListQuery) -> ClientDataItemsListResult;

    #[get("/client-data/domains/{domain_id}/items/{item_id}", caller_owner)]
    pub fn get_detail(domain_id: &str, item_id: &str) -> ClientDataItemRecord;

    #[get("/client-data/domains/{domain_id}/items/by-key", caller_owner)]
    pub fn get_by_key(
        domain_id: &str,
        #[query] options: ClientDataItemsGetByKeyQuery,
    ) -> ClientDataItemRecord;

    /// 409 client_data_item_too_large, client_data_domain_entries_quota_exceeded,
    /// client_data_domain_bytes_quota_exceeded, client_data_account_entries_quota_exceeded or
    /// client_data_account_bytes_quota_exceeded.
    #[put("/client-data/domains/{domain_id}/items", caller_owner)]
    pub fn upsert(domain_id: &str, #[body] options: ClientDataItemInput) -> ClientDataItemMutationResult;

    /// The errors of items.upsert apply.
    #[put("/client-data/domains/{domain_id}/items/batch", caller_owner)]
    pub fn upsert_batch(
        domain_id: &str,
        #[body] options: ClientDataItemsUpsertBatchInput,
    ) -> ClientDataItemsBatchResult;

    #[delete("/client-data/domains/{domain_id}/items/{item_id}", at = "data.deleted", caller_owner)]
    pub fn remove(domain_id: &str, item_id: &str) -> bool;

    /// The server wants itemIds or collectionId.
    #[post("/client-data/domains/{domain_id}/items/delete-batch", caller_owner)]
    pub fn remove_batch(
        domain_id: &str,
        #[body] options: ClientDataItemsRemoveBatchInput,
    ) -> Vec<ClientDataRemovedItem>;
}

#[resource("clientData.grants")]
impl ClientDataGrantsResource {
    /// Grants and the audit log are the owner's alone: any other callerOwner gets 403
    /// client_data_domain_grant_manage_forbidden.
    #[get("/client-data/domains/{domain_id}/grants", caller_owner)]
    pub fn list(domain_id: &str) -> Vec<ClientDataGrantRecord>;

    /// 409 client_data_domain_grant_conflict when that owner already has a grant.
    #[post("/client-data/domains/{domain_id}/grants", caller_owner)]
    pub fn create(domain_id: &str, #[body] options: ClientDataGrantsCreateInput) -> ClientDataGrantRecord;

    /// The server wants at least one field.
    #[patch("/client-data/domains/{domain_id}/grants/{grant_id}", caller_owner)]
    pub fn update(
        domain_id: &str,
        grant_id: &str,
        #[body] options: ClientDataGrantsUpdateInput,
    ) -> ClientDataGrantRecord;

    #[delete("/client-data/domains/{domain_id}/grants/{grant_id}", at = "data.deleted", caller_owner)]
    pub fn remove(domain_id: &str, grant_id: &str) -> bool;
}

#[resource("clientData.auditLogs")]
impl ClientDataAuditLogsResource {
    #[get("/client-data/domains/{domain_id}/audit-logs", bare, fixed(sort_by = "created_at"), caller_owner)]
    pub fn list(
        domain_id: &str,
        #[query] options: ClientDataAuditLogsListQuery,
    ) -> ClientDataAuditLogsListResult;
}

#[choice]
pub enum ClientDataOwnerType {
    Application,
    Plugin,
}

#[choice]
pub enum ClientDataDomainStatus {
    Active,
    Suspended,
    Deleted,
}

/// What an import does with a key that already exists.
#[choice]
pub enum ClientDataConflictPolicy {
    Fail,
    Overwrite,
    Skip,
}

#[record]
pub struct ClientDataCallerOwner {
    pub owner_type: ClientDataOwnerType,
    pub owner_id: String,
}

#[record]
pub struct ClientDataListMeta {
    pub total: i64,
    pub limit: i64,
    pub offset: i64,
    pub has_more: bool,
    pub sort_by: String,
    pub sort_order: SortOrder,
}

#[record(base)]
pub struct ClientDataDomainRecord {
    pub id: String,
    pub owner_type: ClientDataOwnerType,
    pub owner_id: String,
    /// Unique for its owner.
    pub domain_name: String,
    pub display_name: Nullable<String>,
    pub description: Nullable<String>,
    pub status: ClientDataDomainStatus,
    /// Of the domain's own fields, not of its items.
    pub version: i64,
    pub quota_max_entries: i64,
    pub quota_max_bytes: i64,
    pub current_entry_count: i64,
    pub current_byte_count: i64,
    pub created_at: i64,
    pub updated_at: i64,
    pub deleted_at: Nullable<i64>,
}

#[record]
pub struct ClientDataQuotaUsage {
    pub entry_count: i64,
    pub byte_count: i64,
}

#[record(extends = ClientDataDomainRecord)]
pub struct ClientDataDomainDetail {
    pub quota_usage: ClientDataQuotaUsage,
    /// The last moment at which a deleted domain can be restored.
    pub restorable_until: Nullable<i64>,
}

#[record]
pub struct ClientDataCollectionRecord {
    pub id: String,
    pub domain_id: String,
    /// Unique in its domain.
    pub collection_name: String,
    pub description: Nullable<String>,
    /// The lifetime of an item written without expiresAt.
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

/// What another owner may do in a domain.
#[record]
pub struct ClientDataGrantRecord {
    pub id: String,
    pub domain_id: String,
    pub grantee_owner_type: ClientDataOwnerType,
    pub grantee_owner_id: String,
    pub can_read: bool,
    pub can_write: bool,
    pub can_delete: bool,
    pub can_list: bool,
    pub expires_at: Nullable<i64>,
    pub created_at: i64,
    pub updated_at: i64,
}

/// One administrative act, such as creating, deleting or restoring a domain or changing a grant.
#[record]
pub struct ClientDataAuditLogRecord {
    pub id: String,
    pub account_id: String,
    pub domain_id: Nullable<String>,
    pub owner_type: Nullable<ClientDataOwnerType>,
    pub owner_id: Nullable<String>,
    pub actor_type: String,
    pub actor_id: Nullable<String>,
    pub action: String,
    pub target_type: String,
    pub target_id: Nullable<String>,
    pub request_id: Nullable<String>,
    /// Null when there is none.
    pub metadata_json: Json,
    pub created_at: i64,
}

#[record]
pub struct ClientDataDomainsListResult {
    #[items]
    pub data: Vec<ClientDataDomainRecord>,
    pub meta: ClientDataListMeta,
}

#[record]
pub struct ClientDataItemsListResult {
    #[items]
    pub data: Vec<ClientDataItemRecord>,
    pub meta: ClientDataListMeta,
}

#[record]
pub struct ClientDataAuditLogsListResult {
    #[items]
    pub data: Vec<ClientDataAuditLogRecord>,
    pub meta: ClientDataListMeta,
}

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

#[record]
pub struct ClientDataExportItem {
    pub item_key: String,
    pub value_json: Json,
    pub version: i64,
    pub expires_at: Nullable<i64>,
    pub created_at: i64,
    pub updated_at: i64,
}

#[record]
pub struct ClientDataExportCollection {
    pub collection_name: String,
    pub description: Nullable<String>,
    pub default_expires_ttl_ms: Nullable<i64>,
    pub max_item_size_bytes: Nullable<i64>,
    pub metadata_json: Json,
    pub items: Vec<ClientDataExportItem>,
}

#[record]
pub struct ClientDataExportResult {
    pub domain: ClientDataExportDomain,
    pub collections: Vec<ClientDataExportCollection>,
    pub exported_at: i64,
}

#[record]
pub struct ClientDataImportDomain {
    pub owner_type: ClientDataOwnerType,
    pub owner_id: String,
    pub domain_name: String,
    pub display_name: Option<TextPatch>,
    pub description: Option<TextPatch>,
}

#[record]
pub struct ClientDataImportItem {
    pub item_key: String,
    pub value_json: Json,
    pub expires_at: Nullable<i64>,
    /// Version and the two times are accepted, but the server sets its own.
    pub version: Option<i64>,
    pub created_at: Option<i64>,
    pub updated_at: Option<i64>,
}

#[record]
pub struct ClientDataImportCollection {
    pub collection_name: String,
    pub description: Nullable<String>,
    pub default_expires_ttl_ms: Nullable<i64>,
    pub max_item_size_bytes: Nullable<i64>,
    pub metadata_json: Json,
    pub items: Vec<ClientDataImportItem>,
}

/// An export result may be passed as it is: only the fields declared here are sent.
#[record]
pub struct ClientDataImportPayload {
    pub domain: ClientDataImportDomain,
    pub collections: Vec<ClientDataImportCollection>,
}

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

#[record]
pub struct ClientDataImportResult {
    pub domain: ClientDataDomainRecord,
    pub collections: Vec<ClientDataCollectionRecord>,
    pub summary: ClientDataImportSummary,
}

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

#[choice]
pub enum ClientDataItemMutationResultAction {
    Created,
    Updated,
}

#[record]
pub struct ClientDataItemMutationResult {
    pub action: ClientDataItemMutationResultAction,
    pub collection: ClientDataCollectionRecord,
    pub item: ClientDataItemRecord,
}

#[record]
pub struct ClientDataItemsBatchResult {
    pub results: Vec<ClientDataItemMutationResult>,
}

#[record]
pub struct ClientDataRemovedItem {
    pub id: String,
    pub collection_id: String,
    pub item_key: String,
}

/// What `clientData.domains.create` takes.
#[record]
pub struct ClientDataDomainsCreateInput {
    pub owner_type: ClientDataOwnerType,
    pub owner_id: String,
    pub domain_name: String,
    pub display_name: Option<String>,
    pub description: Option<String>,
}

#[choice]
pub enum ClientDataDomainsSortBy {
    UpdatedAt,
    CreatedAt,
    DomainName,
}

/// What `clientData.domains.list` takes.
#[record]
pub struct ClientDataDomainsListQuery {
    pub owner_type: Option<ClientDataOwnerType>,
    pub owner_id: Option<String>,
    pub status: Option<ClientDataDomainStatus>,
    #[default(100)]
    pub limit: Option<i64>,
    #[default(0)]
    pub offset: Option<i64>,
    #[default("updated_at")]
    pub sort_by: Option<ClientDataDomainsSortBy>,
    #[default("desc")]
    pub sort_order: Option<SortOrder>,
}

/// What `clientData.domains.update` takes.
#[record]
pub struct ClientDataDomainsUpdateInput {
    pub display_name: Option<TextPatch>,
    pub description: Option<TextPatch>,
    pub if_version: Option<i64>,
}

/// What `clientData.domains.updateQuota` takes.
#[record]
pub struct ClientDataDomainsUpdateQuotaInput {
    pub quota_max_entries: i64,
    pub quota_max_bytes: i64,
}

/// What `clientData.domains.import` takes.
#[record]
pub struct ClientDataDomainsImportInput {
    pub conflict_policy: ClientDataConflictPolicy,
    pub payload: ClientDataImportPayload,
}

/// What `clientData.domains.importAsNew` takes.
#[record]
pub struct ClientDataDomainsImportAsNewInput {
    pub conflict_policy: ClientDataConflictPolicy,
    pub payload: ClientDataImportPayload,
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

/// What `clientData.grants.create` takes.
#[record]
pub struct ClientDataGrantsCreateInput {
    pub grantee_owner_type: ClientDataOwnerType,
    pub grantee_owner_id: String,
    pub can_read: bool,
    pub can_write: bool,
    pub can_delete: bool,
    pub can_list: bool,
    pub expires_at: Option<IntPatch>,
}

/// What `clientData.grants.update` takes.
#[record]
pub struct ClientDataGrantsUpdateInput {
    pub can_read: Option<bool>,
    pub can_write: Option<bool>,
    pub can_delete: Option<bool>,
    pub can_list: Option<bool>,
    pub expires_at: Option<IntPatch>,
}

/// What `clientData.auditLogs.list` takes.
#[record]
pub struct ClientDataAuditLogsListQuery {
    pub actor_type: Option<String>,
    pub action: Option<String>,
    #[default(100)]
    pub limit: Option<i64>,
    #[default(0)]
    pub offset: Option<i64>,
    #[default("desc")]
    pub sort_order: Option<SortOrder>,
}
