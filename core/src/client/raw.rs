//! The raw client, for routes that have no operation. It renames nothing.

use std::collections::HashMap;

use tavern_kit_macros::record;

use super::{Answer, CallOptions, Client, Handling, url};
use crate::{
    Error, Result,
    call::target::{fill_route, push_query},
    codec::{self, JsonText},
    transport::{Bytes, Request},
};

/// A request to any route of the server.
#[record]
pub struct RawRequest {
    /// GET by default, or POST when there is a body.
    pub method: Option<String>,
    /// Under the base URL. It may have a query, and `{name}` placeholders.
    pub path: String,
    /// The values of the placeholders, which are escaped.
    pub path_values: Option<HashMap<String, String>>,
    /// A JSON object, as text. A list repeats its key, and null is left out.
    pub query_json: Option<String>,
    /// JSON text, unless a header gives another content type.
    pub body: Option<String>,
    /// The server may be silent for as long as a model thinks, so only connecting has a default time limit.
    pub generates: Option<bool>,
}

impl RawRequest {
    pub fn get(path: impl Into<String>) -> Self {
        Self { path: path.into(), ..Self::default() }
    }

    pub fn post(path: impl Into<String>, body: &crate::Json) -> Self {
        Self { body: Some(body.to_string()), ..Self::get(path) }
    }
}

impl Client {
    /// Sends a request with the client's credentials, time limits and retries, and gives the answer for every
    /// status. [`Answer::or_error`] turns a failed one into its error.
    pub async fn fetch(&self, raw: RawRequest, options: &CallOptions) -> Result<Answer> {
        let mut path = match &raw.path_values {
            Some(values) => fill_route(&raw.path, &mut |name| values.get(name).cloned())?,
            None => raw.path,
        };
        for (key, value) in query_members(raw.query_json.as_deref().unwrap_or("null"))? {
            push_query(&mut path, &JsonText(&[b"\"", key, b"\""].concat()).to_plain_text(), value);
        }
        let method = raw.method.as_deref().unwrap_or(if raw.body.is_some() { "POST" } else { "GET" });
        let mut request = Request::new(method.to_ascii_uppercase(), url::join(self.base_url(), &path));
        request.body = raw.body.map(Bytes::from);
        let handling =
            Handling { generates: raw.generates == Some(true), whole_body: false, any_status: true };
        self.send(request, options, handling).await
    }
}

fn query_members(json: &str) -> Result<impl Iterator<Item = (&[u8], JsonText<'_>)>> {
    match codec::check(json.as_bytes(), codec::MAX_DEPTH) {
        Ok(query) if query.is_object() || query.0 == b"null" => Ok(query.members()),
        _ => Err(Error::invalid_input("The query must be a JSON object")),
    }
}
