//! Accounts: the outermost boundary between tenants. Every route needs the admin role (403
//! account_forbidden). `accountRecordId` names the account acted on; `accountId` remains the caller's
//! x-account-id header.

use tavern_kit_macros::{alias, choice, record, resource};

#[resource("accounts")]
impl AccountsResource {
    /// Not paged. The most recently updated account comes first.
    #[get("/accounts")]
    pub fn list() -> Vec<AccountRecord>;

    /// 404 account_not_found.
    #[get("/accounts/{account_record_id}")]
    pub fn get_detail(account_record_id: &str) -> AccountDetail;

    /// 409 account_conflict when the id is taken.
    #[post("/accounts")]
    pub fn create(#[body] options: AccountsCreateInput) -> AccountRecord;

    /// At least one field is required (400). 404 account_not_found.
    ///
    /// 409 account_protected when role or status is given for the default account.
    #[patch("/accounts/{account_record_id}")]
    pub fn update(account_record_id: &str, #[body] options: AccountsUpdateInput) -> AccountDetail;

    /// Result: if the response has no such flag: whether the status was 200.
    ///
    /// A permanent deletion. 404 account_not_found. 409 account_protected for the default account.
    ///
    /// 409 account_has_resources while users, sessions or other records still belong to the account.
    #[delete("/accounts/{account_record_id}", at = "data.deleted")]
    pub fn remove(account_record_id: &str) -> bool;
}

#[choice]
pub enum AccountRole {
    Admin,
    User,
}

#[choice]
pub enum AccountStatus {
    Active,
    Disabled,
}

#[record]
pub struct AccountRecord {
    pub id: String,
    pub name: String,
    pub role: AccountRole,
    pub status: AccountStatus,
    /// The account the server creates for itself; it cannot be deleted.
    pub is_default: bool,
    pub created_at: i64,
    pub updated_at: i64,
}

#[alias]
pub type AccountDetail = AccountRecord;

/// What `accounts.create` takes.
#[record]
pub struct AccountsCreateInput {
    /// 1 to 120 characters; the server makes one up when absent.
    pub id: Option<String>,
    /// 1 to 120 characters.
    pub name: String,
    /// The server's default is "user".
    pub role: Option<AccountRole>,
}

/// What `accounts.update` takes.
#[record]
pub struct AccountsUpdateInput {
    /// 1 to 120 characters.
    pub name: Option<String>,
    pub role: Option<AccountRole>,
    pub status: Option<AccountStatus>,
}
