//! Domains and their quotas.

use tavern_kit_macros::{choice, record, resource};

use super::*;

/// Domains: each belongs to one application or plugin, and has a quota.
#[resource("clientData.domains")]
impl ClientDataDomainsResource {
    /// Creates a domain for an owner.
    ///
    /// Errors: 409 `client_data_domain_name_conflict`.
    #[post("/client-data/domains")]
    pub fn create(#[body] options: ClientDataDomainsCreateInput) -> ClientDataDomainRecord;

    /// A page of domains.
    #[get("/client-data/domains", bare)]
    pub fn list(#[query] options: ClientDataDomainsListQuery) -> ClientDataDomainsListResult;

    /// A domain with the use of its quota.
    #[get("/client-data/domains/{domain_id}", caller_owner)]
    pub fn get_detail(domain_id: &str) -> ClientDataDomainDetail;

    /// Changes a domain's `displayName` or description.
    #[patch("/client-data/domains/{domain_id}", caller_owner)]
    pub fn update(domain_id: &str, #[body] options: ClientDataDomainsUpdateInput) -> ClientDataDomainRecord;

    /// Sets how many items and bytes a domain may hold.
    ///
    /// Errors: 403 when the caller may not set quotas. 409 `client_data_domain_quota_below_usage`.
    #[patch("/client-data/domains/{domain_id}/quota", caller_owner)]
    pub fn update_quota(
        domain_id: &str,
        #[body] options: ClientDataDomainsUpdateQuotaInput,
    ) -> ClientDataDomainRecord;

    /// Deletes a domain. It can be restored until its `restorableUntil`.
    #[delete("/client-data/domains/{domain_id}", at = "data.deleted", caller_owner)]
    pub fn remove(domain_id: &str) -> bool;

    /// Brings back a deleted domain.
    ///
    /// Errors: 409 `client_data_domain_restore_invalid_state`, `client_data_domain_restore_expired` or
    /// `client_data_domain_restore_conflict` (its name is taken).
    #[post("/client-data/domains/{domain_id}/restore", caller_owner)]
    pub fn restore(domain_id: &str) -> ClientDataDomainRecord;

    /// Deletes every domain of an owner, and gives them.
    #[delete("/client-data/owners/{owner_type}/{owner_id}/domains")]
    pub fn remove_by_owner(owner_type: ClientDataOwnerType, owner_id: &str) -> Vec<ClientDataDomainRecord>;

    /// A domain with all its collections and items, in the form that an import takes.
    #[get("/client-data/domains/{domain_id}/export", caller_owner)]
    pub fn export(domain_id: &str) -> ClientDataExportResult;

    /// Merges an export into an existing domain.
    ///
    /// Errors: 400 `client_data_import_item_limit_exceeded` above 1,000 items, or
    /// `client_data_import_payload_too_large` above 10 MiB. 409 `client_data_import_domain_mismatch` when the
    /// payload describes another domain, `client_data_import_conflict` under the "fail" policy, and those of
    /// `items.upsert`.
    #[post("/client-data/domains/{domain_id}/import", caller_owner)]
    pub fn import(domain_id: &str, #[body] options: ClientDataDomainsImportInput) -> ClientDataImportResult;

    /// Creates the domain that an export describes. The limits of `domains.import` apply.
    #[post("/client-data/domains/import")]
    pub fn import_as_new(#[body] options: ClientDataDomainsImportInput) -> ClientDataImportResult;
}

/// A suspended domain can be read but not written, and a deleted one only restored.
#[choice]
pub enum ClientDataDomainStatus {
    Active,
    Suspended,
    Deleted,
}

/// One owner's storage area.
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

/// How much of its quota a domain uses.
#[record]
pub struct ClientDataQuotaUsage {
    pub entry_count: i64,
    pub byte_count: i64,
}

/// A domain with the use of its quota.
#[record(extends = ClientDataDomainRecord)]
pub struct ClientDataDomainDetail {
    pub quota_usage: ClientDataQuotaUsage,
    /// The last moment at which a deleted domain can be restored.
    pub restorable_until: Nullable<i64>,
}

/// A page of domains.
#[record]
pub struct ClientDataDomainsListResult {
    #[items]
    pub data: Vec<ClientDataDomainRecord>,
    pub meta: ListMeta,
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

/// What domains can be sorted by.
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
