//! The audit log of a domain.

use tavern_kit_macros::{record, resource};

use super::*;

/// The record of administrative acts on a domain, which only its owner may read.
#[resource("clientData.auditLogs")]
impl ClientDataAuditLogsResource {
    /// A page of a domain's audit log, by time.
    #[get("/client-data/domains/{domain_id}/audit-logs", bare, fixed(sort_by = "created_at"), caller_owner)]
    pub fn list(
        domain_id: &str,
        #[query] options: ClientDataAuditLogsListQuery,
    ) -> ClientDataAuditLogsListResult;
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

/// A page of a domain's audit log.
#[record]
pub struct ClientDataAuditLogsListResult {
    #[items]
    pub data: Vec<ClientDataAuditLogRecord>,
    pub meta: ListMeta,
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
