//! Accounts.

use tavern_kit_macros::{alias, choice, record, resource};

/// Accounts, the outermost boundary between tenants. Every operation needs the admin role (403
/// `account_forbidden`). `accountRecordId` names the account that is acted on, while `accountId` stays the
/// caller's own.
#[resource("accounts")]
impl AccountsResource {
    /// Every account, the most recently updated first.
    #[get("/accounts")]
    pub fn list() -> Vec<AccountRecord>;

    /// One account.
    ///
    /// Errors: 404 `account_not_found`.
    #[get("/accounts/{account_record_id}")]
    pub fn get_detail(account_record_id: &str) -> AccountDetail;

    /// Creates an account.
    ///
    /// Errors: 409 `account_conflict` when the id is taken.
    #[post("/accounts")]
    pub fn create(#[body] options: AccountsCreateInput) -> AccountRecord;

    /// Renames an account, or changes its role or status.
    ///
    /// Errors: 404 `account_not_found`. 409 `account_protected` when role or status is given for the default
    /// account.
    #[patch("/accounts/{account_record_id}")]
    pub fn update(account_record_id: &str, #[body] options: AccountsUpdateInput) -> AccountDetail;

    /// Deletes an account for good.
    ///
    /// Errors: 404 `account_not_found`. 409 `account_protected` for the default account. 409
    /// `account_has_resources` while users, sessions or other records still belong to the account.
    #[delete("/accounts/{account_record_id}", at = "data.deleted")]
    pub fn remove(account_record_id: &str) -> bool;
}

/// An account's id as a call's `accountId`. It neither authenticates nor picks the account: credentials do.
#[alias]
pub type AccountIdHint = String;

/// An admin may manage accounts.
#[choice]
pub enum AccountRole {
    Admin,
    User,
}

/// A disabled account cannot call the server.
#[choice]
pub enum AccountStatus {
    Active,
    Disabled,
}

/// A tenant of the server, which owns everything else.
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

/// An account as `accounts.getDetail` gives it.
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
