//! Access to another owner's domain.

use tavern_kit_macros::{record, resource};

use super::*;

/// What other owners may do in a domain. Only the domain's owner manages grants (403
/// `client_data_domain_grant_manage_forbidden`).
#[resource("clientData.grants")]
impl ClientDataGrantsResource {
    /// Every grant of a domain.
    #[get("/client-data/domains/{domain_id}/grants", caller_owner)]
    pub fn list(domain_id: &str) -> Vec<ClientDataGrantRecord>;

    /// Lets another application or plugin into a domain.
    ///
    /// Errors: 409 `client_data_domain_grant_conflict` when that owner already has a grant.
    #[post("/client-data/domains/{domain_id}/grants", caller_owner)]
    pub fn create(domain_id: &str, #[body] options: ClientDataGrantsCreateInput) -> ClientDataGrantRecord;

    /// Changes the rights or the expiry of a grant. It needs at least one field.
    #[patch("/client-data/domains/{domain_id}/grants/{grant_id}", caller_owner)]
    pub fn update(
        domain_id: &str,
        grant_id: &str,
        #[body] options: ClientDataGrantsUpdateInput,
    ) -> ClientDataGrantRecord;

    /// Withdraws a grant.
    #[delete("/client-data/domains/{domain_id}/grants/{grant_id}", at = "data.deleted", caller_owner)]
    pub fn remove(domain_id: &str, grant_id: &str) -> bool;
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
