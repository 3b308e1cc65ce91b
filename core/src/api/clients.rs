//! Clients: the separate programs (a UI, a script, a service) that act within one account, and their API
//! keys. No `data` envelope here: one record lies at `item`, a list at `items`. Only an account may call
//! these routes; a caller using a client key gets 403 client_management_actor_invalid. A client key is
//! presented as `X-Tavern-Client-Key: tvk_live_...` or `Authorization: Bearer tvk_live_...` and outranks
//! other credentials. Every way it can fail (unknown, revoked, expired, client or account disabled) gives 401
//! client_api_key_invalid. Newer servers also have the following, which neither @tavern/sdk nor the reference
//! pages cover, so it is not declared: `capabilities` and `explicit_capabilities` on a client, `scopes`,
//! `rotated_from_id` and `rotated_at` on a key, and POST /clients/{id}/api-keys/{key_id}/rotate. Such fields
//! in a response must not break decoding.

use tavern_kit_macros::{choice, record, resource};

use super::*;

#[resource("clients")]
impl ClientsResource {
    #[get("/clients", bare)]
    pub fn list(#[query] options: ClientsListQuery) -> ClientsListResult;

    /// 404 client_not_found, also for a client of another account.
    #[get("/clients/{client_id}", at = "item", positional(client_id), js_options = "ClientsRequestOptions")]
    pub fn get(client_id: &str) -> ClientRecord;

    /// 400 client_name_required, client_kind_invalid, client_metadata_invalid. 413 client_metadata_too_large.
    #[post("/clients", at = "item", positional(input))]
    pub fn create(#[body] input: ClientsCreateInput) -> ClientRecord;

    /// At least one field is required (400). 404 client_not_found. Otherwise the errors of create.
    #[patch("/clients/{client_id}", at = "item", positional(client_id, input))]
    pub fn update(client_id: &str, #[body] input: ClientsUpdateInput) -> ClientRecord;

    /// The client's keys stop authenticating. 409 client_default_disable_not_supported for the default
    /// client.
    #[post("/clients/{client_id}/disable", at = "item", positional(client_id))]
    pub fn disable(client_id: &str) -> ClientRecord;

    #[post("/clients/{client_id}/enable", at = "item", positional(client_id))]
    pub fn enable(client_id: &str) -> ClientRecord;
}

#[resource("clients.apiKeys")]
impl ClientsApiKeysResource {
    #[get(
        "/clients/{client_id}/api-keys",
        bare,
        positional(client_id),
        js_options = "ClientApiKeysListOptions"
    )]
    pub fn list(client_id: &str, #[query] options: ClientsApiKeysListQuery) -> ClientApiKeysListResult;

    /// Without input the body is {}. A response that lacks the record or has an empty secret is an error.
    ///
    /// 404 client_not_found. 409 client_disabled.
    #[post("/clients/{client_id}/api-keys", bare, positional(client_id, input))]
    pub fn create(client_id: &str, #[body] input: ClientApiKeysCreateInput) -> CreatedClientApiKey;

    /// 404 client_api_key_not_found, also for a key of another client.
    #[post(
        "/clients/{client_id}/api-keys/{api_key_id}/revoke",
        at = "item",
        positional(client_id, api_key_id)
    )]
    pub fn revoke(client_id: &str, api_key_id: &str) -> ClientApiKeyRecord;
}

#[choice]
pub enum ClientKind {
    Basic,
    Advanced,
    Deriver,
    Worker,
    Custom,
}

#[choice]
pub enum ClientStatus {
    Active,
    Disabled,
}

#[choice]
pub enum ClientApiKeyStatus {
    Active,
    Revoked,
}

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
    /// Null: never.
    pub expires_at: Nullable<i64>,
    pub created_at: i64,
    pub updated_at: i64,
}

#[record]
pub struct CreatedClientApiKey {
    #[wire("item")]
    pub api_key: ClientApiKeyRecord,
    /// The key itself; no later call shows it again.
    pub secret: String,
}

#[record]
pub struct ClientsListResult {
    #[items]
    pub items: Vec<ClientRecord>,
    /// Null on the last page.
    pub next_cursor: Nullable<String>,
}

#[record]
pub struct ClientApiKeysListResult {
    #[items]
    pub items: Vec<ClientApiKeyRecord>,
    pub next_cursor: Nullable<String>,
}

#[record]
pub struct ClientsCreateInput {
    /// 1 to 120 characters.
    pub name: String,
    pub kind: Option<ClientKind>,
    /// At most 16 KiB as JSON.
    pub metadata: Option<Json>,
}

#[record]
pub struct ClientsUpdateInput {
    pub name: Option<String>,
    pub kind: Option<ClientKind>,
    pub metadata: Option<Json>,
}

#[record]
pub struct ClientApiKeysCreateInput {
    /// At most 120 characters.
    pub name: Option<TextPatch>,
    /// Milliseconds since the epoch.
    pub expires_at: Option<IntPatch>,
}

/// What `clients.list` takes.
#[record]
pub struct ClientsListQuery {
    pub status: Option<ClientStatus>,
    pub kind: Option<ClientKind>,
    /// 1 to 200; the server's default is 50.
    pub limit: Option<i64>,
    /// nextCursor of the page before.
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
