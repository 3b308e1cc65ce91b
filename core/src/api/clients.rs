//! Clients and their keys.

use tavern_kit_macros::{choice, record, resource};

use super::*;

/// The programs that act within one account, such as a front end, a script or a service. Only an account may
/// manage them: a client key gets 403 `client_management_actor_invalid`.
#[resource("clients")]
impl ClientsResource {
    /// A page of clients.
    #[get("/clients", bare)]
    pub fn list(#[query] options: ClientsListQuery) -> ClientsListResult;

    /// One client.
    ///
    /// Errors: 404 `client_not_found`, also for a client of another account.
    #[get("/clients/{client_id}", at = "item", positional(client_id), js_options = "ClientsRequestOptions")]
    pub fn get(client_id: &str) -> ClientRecord;

    /// Registers a client. It needs a key from `clients.apiKeys.create` before it can call.
    ///
    /// Errors: 400 `client_name_required`, `client_kind_invalid`, `client_metadata_invalid`. 413
    /// `client_metadata_too_large`.
    #[post("/clients", at = "item", positional(input))]
    pub fn create(#[body] input: ClientsCreateInput) -> ClientRecord;

    /// Changes the fields that are given, of which there must be one.
    ///
    /// Errors: 404 `client_not_found`, and those of `clients.create`.
    #[patch("/clients/{client_id}", at = "item", positional(client_id, input))]
    pub fn update(client_id: &str, #[body] input: ClientsUpdateInput) -> ClientRecord;

    /// Disables a client, so that its keys stop working.
    ///
    /// Errors: 409 `client_default_disable_not_supported` for the default client.
    #[post("/clients/{client_id}/disable", at = "item", positional(client_id))]
    pub fn disable(client_id: &str) -> ClientRecord;

    /// Lets a disabled client's keys work again.
    #[post("/clients/{client_id}/enable", at = "item", positional(client_id))]
    pub fn enable(client_id: &str) -> ClientRecord;
}

/// The keys with which a client calls. A client key outranks any other credential, and however it fails the
/// answer is 401 `client_api_key_invalid`.
#[resource("clients.apiKeys")]
impl ClientApiKeysResource {
    /// A page of a client's keys, without their secrets.
    #[get(
        "/clients/{client_id}/api-keys",
        bare,
        positional(client_id),
        js_options = "ClientApiKeysListOptions"
    )]
    pub fn list(client_id: &str, #[query] options: ClientsApiKeysListQuery) -> ClientApiKeysListResult;

    /// Creates a key. Its secret is shown this once.
    ///
    /// Errors: 404 `client_not_found`. 409 `client_disabled`.
    #[post("/clients/{client_id}/api-keys", bare, positional(client_id, input))]
    pub fn create(client_id: &str, #[body] input: ClientApiKeysCreateInput) -> CreatedClientApiKey;

    /// Makes a key unusable for good.
    ///
    /// Errors: 404 `client_api_key_not_found`, also for a key of another client.
    #[post(
        "/clients/{client_id}/api-keys/{api_key_id}/revoke",
        at = "item",
        positional(client_id, api_key_id)
    )]
    pub fn revoke(client_id: &str, api_key_id: &str) -> ClientApiKeyRecord;
}

/// What a client is for.
#[choice]
pub enum ClientKind {
    Basic,
    Advanced,
    Deriver,
    Worker,
    Custom,
}

/// The keys of a disabled client do not work.
#[choice]
pub enum ClientStatus {
    Active,
    Disabled,
}

/// A revoked key never works again.
#[choice]
pub enum ClientApiKeyStatus {
    Active,
    Revoked,
}

/// A program that acts within an account.
#[record]
pub struct ClientRecord {
    pub id: String,
    pub account_id: String,
    pub name: String,
    pub kind: ClientKind,
    pub status: ClientStatus,
    /// Each account has one; it alone acts as owner of the account's projects, other clients must be made
    /// members.
    pub is_default: bool,
    /// Null when the server sends none.
    pub metadata: Json,
    pub created_at: i64,
    pub updated_at: i64,
}

/// A client's key, without its secret.
#[record]
pub struct ClientApiKeyRecord {
    pub id: String,
    pub account_id: String,
    pub client_id: String,
    pub name: Nullable<String>,
    /// The first 18 characters of the secret, to tell keys apart.
    pub key_prefix: String,
    pub status: ClientApiKeyStatus,
    /// Last successful authentication, refreshed at most once a minute.
    pub last_used_at: Nullable<i64>,
    /// Null for a key that never expires.
    pub expires_at: Nullable<i64>,
    pub created_at: i64,
    pub updated_at: i64,
}

/// A new key, with its secret.
#[record]
pub struct CreatedClientApiKey {
    #[essential]
    #[wire("item")]
    pub api_key: ClientApiKeyRecord,
    /// The key itself; no later call shows it again.
    #[essential]
    #[empty_is_absent]
    pub secret: String,
}

/// A page of clients.
#[record]
pub struct ClientsListResult {
    #[items]
    pub items: Vec<ClientRecord>,
    /// Null on the last page.
    pub next_cursor: Nullable<String>,
}

/// A page of a client's keys.
#[record]
pub struct ClientApiKeysListResult {
    #[items]
    pub items: Vec<ClientApiKeyRecord>,
    pub next_cursor: Nullable<String>,
}

/// A client to register.
#[record]
pub struct ClientsCreateInput {
    /// 1 to 120 characters.
    pub name: String,
    pub kind: Option<ClientKind>,
    /// At most 16 KiB as JSON.
    pub metadata: Option<Json>,
}

/// The changes to a client.
#[record]
pub struct ClientsUpdateInput {
    pub name: Option<String>,
    pub kind: Option<ClientKind>,
    pub metadata: Option<Json>,
}

/// A key to create.
#[record]
pub struct ClientApiKeysCreateInput {
    /// At most 120 characters.
    pub name: Option<TextPatch>,
    pub expires_at: Option<IntPatch>,
}

/// What `clients.list` takes.
#[record]
pub struct ClientsListQuery {
    pub status: Option<ClientStatus>,
    pub kind: Option<ClientKind>,
    /// 1 to 200; the server's default is 50.
    pub limit: Option<i64>,
    /// `nextCursor` of the page before.
    pub cursor: Option<String>,
}

/// What `clients.apiKeys.list` takes.
#[record]
pub struct ClientsApiKeysListQuery {
    pub status: Option<ClientApiKeyStatus>,
    /// 1 to 200; the server's default is 50.
    pub limit: Option<i64>,
    pub cursor: Option<String>,
}
