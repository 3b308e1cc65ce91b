//! Storage for applications and plugins.

mod audit_logs;
mod collections;
mod domains;
mod grants;
mod items;
mod transfer;

use tavern_kit_macros::{choice, record, resource};

pub use self::{audit_logs::*, collections::*, domains::*, grants::*, items::*, transfer::*};
use super::*;

/// Key-value storage for applications and plugins: a domain holds collections, and a collection holds items.
///
/// An operation on a domain takes the call option `callerOwner`. Without it the account alone decides access;
/// with it, a caller that does not own the domain needs a grant. `ifVersion` is an optimistic lock.
///
/// Errors of any such operation: 400 `client_data_caller_owner_invalid`. 403 `client_data_domain_forbidden`
/// without the grant, or `client_data_managed_domain_raw_access_forbidden` for a domain that the server keeps
/// for itself. 404 `not_found`. 409 `client_data_domain_suspended`, `client_data_version_conflict`. 410
/// `client_data_domain_deleted`.
#[resource("clientData")]
impl ClientDataResource {}

/// The kinds of program that can own a domain.
#[choice]
pub enum ClientDataOwnerType {
    Application,
    Plugin,
}

/// The application or plugin on whose behalf a call is made.
#[record]
pub struct ClientDataCallerOwner {
    pub owner_type: ClientDataOwnerType,
    pub owner_id: String,
}
