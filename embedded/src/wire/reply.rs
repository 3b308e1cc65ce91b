use futures_util::{Stream, StreamExt, stream};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde_json::json;
use tavern_kit::{
    codec::{self, JsonText},
    shape::{Described, Shape},
    transport::{Bytes, Headers, Response},
};

use crate::{ApiError, error::Result};

const JSON: &str = "application/json; charset=utf-8";

/// JSON as the server writes it.
pub(crate) struct Wire(Vec<u8>);

impl Wire {
    pub fn of<T: Described + Serialize>(value: &T) -> Result<Self> {
        let mut wire = Self(codec::to_wire(value).map_err(ApiError::internal)?);
        // Only older servers leave these out.
        let fields = if let Shape::Record(record) = T::SHAPE { record.fields } else { &[] };
        for field in fields.iter().filter(|field| field.marks.optional && field.marks.nullable) {
            if JsonText(&wire.0).get(field.names.wire).is_none() {
                wire = wire.with(field.names.wire, &());
            }
        }
        Ok(wire)
    }

    /// For what the client has no record for, or reads by a rule that cannot be run backwards.
    pub fn plain(value: &impl Serialize) -> Self {
        Self(serde_json::to_vec(value).unwrap_or_default())
    }

    pub fn list<T: Described + Serialize>(items: &[T]) -> Result<Self> {
        let items = items.iter().map(|item| Ok(Self::of(item)?.0)).collect::<Result<Vec<_>>>()?;
        Ok(Self([b"[", &items.join(&b',')[..], b"]"].concat()))
    }

    /// Adds a member to an object that has others.
    pub fn with(mut self, key: &str, value: &impl Serialize) -> Self {
        self.0.pop();
        self.0.extend([&b",\""[..], key.as_bytes(), b"\":", &Self::plain(value).0, b"}"].concat());
        self
    }

    pub fn to_value(&self) -> Result<serde_json::Value> {
        Ok(serde_json::from_slice(&self.0)?)
    }

    pub fn enveloped(self) -> Self {
        Self([&b"{\"data\":"[..], &self.0, b"}"].concat())
    }

    pub fn ok(self) -> Response {
        self.enveloped().bare()
    }

    pub fn created(self) -> Response {
        Response { status: 201, ..self.ok() }
    }

    /// Without the `data` envelope.
    pub fn bare(self) -> Response {
        whole(JSON, self.0)
    }

    pub fn event(&self, name: &str) -> Vec<u8> {
        [b"event: ", name.as_bytes(), b"\ndata: ", &self.0, b"\n\n"].concat()
    }
}

pub(crate) fn deleted(id: &str) -> Response {
    Wire::plain(&json!({ "id": id, "deleted": true })).ok()
}

pub(crate) fn download(name: &str, extension: &str, content_type: &str, file: Vec<u8>) -> Response {
    let is_unsafe = |letter: char| letter.is_control() || r#"/\:*?"<>|"#.contains(letter);
    let name: String = name.replace(is_unsafe, "_").trim_matches(['.', ' ']).chars().take(100).collect();
    let name = format!("{}.{extension}", if name.is_empty() { "export" } else { &name });
    let mut disposition =
        format!("attachment; filename=\"{}\"", name.replace(|letter: char| !letter.is_ascii(), "_"));
    if !name.is_ascii() {
        disposition += &format!("; filename*=UTF-8''{}", utf8_percent_encode(&name, NON_ALPHANUMERIC));
    }
    let mut response = whole(content_type, file);
    response.headers.set("content-disposition", &disposition);
    response
}

/// Frames that are ready together go out together.
pub(crate) fn event_stream(frames: impl Stream<Item = Vec<u8>> + Send + 'static) -> Response {
    let headers = Headers::from([
        ("content-type", "text/event-stream; charset=utf-8"),
        ("cache-control", "no-cache, no-transform"),
        ("x-accel-buffering", "no"),
    ]);
    let body = frames.ready_chunks(256).map(|frames| Ok(Bytes::from(frames.concat())));
    Response { status: 200, headers, body: body.boxed() }
}

fn whole(content_type: &str, body: Vec<u8>) -> Response {
    let headers =
        Headers::from([("content-type", content_type), ("content-length", &body.len().to_string())]);
    Response { status: 200, headers, body: stream::iter([Ok(body.into())]).boxed() }
}

impl From<ApiError> for Response {
    fn from(ApiError { status, code, message, details }: ApiError) -> Self {
        let mut error = json!({ "code": code, "message": message });
        if let Some(details) = details {
            error["details"] = *details;
        }
        Response { status, ..Wire::plain(&json!({ "error": error })).bare() }
    }
}
