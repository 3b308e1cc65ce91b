//! Reaching a server that `--server` names.

use tavern_kit::{Client, ClientBuilder, Error, Result};

pub fn client(url: &str, key: Option<&str>) -> Result<Client> {
    key.filter(|key| !key.is_empty()).into_iter().fold(Client::builder(url), ClientBuilder::api_key).build()
}

pub const KEY_HINT: &str = "The server wants a valid key, in --key or TAVERN_KEY";

/// A missing key is a 401, and a wrong one a 403.
pub fn refuses_key(error: &Error) -> bool {
    error.status == Some(401) || error.code.as_ref().is_some_and(|code| code.starts_with("auth_"))
}
