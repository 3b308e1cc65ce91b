use serde::de::DeserializeOwned;
use serde_json::json;
use tavern_kit::{
    codec::{self, Mismatch},
    shape::Described,
    transport::{Bytes, Headers},
};

use crate::{ApiError, error::Result};

/// Less than a client reads, so that what is stored fits in any answer.
const MAX_DEPTH: usize = 100;

/// A request that has found its route.
pub(crate) struct Call {
    ids: Vec<String>,
    query: String,
    pub headers: Headers,
    body: Bytes,
}

impl Call {
    pub fn new(
        ids: Vec<String>,
        query: &str,
        headers: Headers,
        body: Option<Bytes>,
        limit: usize,
    ) -> Result<Self> {
        let body = match (body.unwrap_or_default(), headers.media_type() == "application/json") {
            (body, _) if body.len() > limit => return Err(ApiError::body_too_large(limit)),
            (body, true) if body.is_empty() => {
                return Err(ApiError::invalid("body", "cannot be empty when the content type is JSON"));
            }
            (body, true) => codec::check(&body, MAX_DEPTH).map(drop).map_err(refusal).map(|()| body)?,
            (body, false) if body.is_empty() => Bytes::from_static(b"{}"),
            _ => return Err(ApiError::new(415, "unsupported_media_type", "A body must be application/json")),
        };
        Ok(Self { ids, query: query.into(), headers, body })
    }

    /// The value of the route's first placeholder.
    pub fn id(&self) -> &str {
        &self.ids[0]
    }

    pub fn second_id(&self) -> &str {
        &self.ids[1]
    }

    pub fn body<T: Described + DeserializeOwned>(&self) -> Result<T> {
        codec::from_wire(&self.body).map_err(refusal)
    }

    /// The body of an update, which must change something.
    pub fn changes<T: Described + DeserializeOwned + Default + PartialEq>(&self) -> Result<T> {
        let changes = Some(self.body()?).filter(|changes| *changes != T::default());
        changes.ok_or_else(|| ApiError::invalid("body", "must have at least one field"))
    }

    /// The JSON text of a member of the body that the client's record does not declare.
    pub fn member(&self, key: &str) -> Option<&[u8]> {
        codec::JsonText(self.body.trim_ascii()).get(key).map(|value| value.0)
    }

    pub fn query<T: Described + DeserializeOwned>(&self) -> Result<T> {
        codec::from_query(&self.query).map_err(refusal)
    }

    /// One value of the query, as text.
    pub fn parameter(&self, name: &str) -> Option<String> {
        let mut pairs = form_urlencoded::parse(self.query.as_bytes());
        pairs.find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
    }

    pub fn accepts_events(&self) -> bool {
        self.headers.get("accept").is_some_and(|accept| accept.contains("text/event-stream"))
    }
}

fn refusal(mismatch: Mismatch) -> ApiError {
    let details =
        json!([{ "path": mismatch.path(), "message": mismatch.to_string(), "code": "invalid_type" }]);
    ApiError::new(400, "validation_error", format!("The request is invalid: {mismatch}"))
        .with_details(details)
}
