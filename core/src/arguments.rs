//! Calls that the core makes by itself. They name their operation and speak JSON text, since serde for the API's
//! types would be most of a browser's download.

use crate::{
    CallOptions, Client, Error, Result, api,
    call::Invocation,
    codec::{JsonText, quoted},
};

/// All the arguments of a call as one object, in their public spelling.
#[derive(Clone)]
pub(crate) struct Arguments(Vec<u8>);

impl Arguments {
    pub fn new() -> Self {
        Self(b"{}".into())
    }

    pub fn json(&self) -> JsonText<'_> {
        JsonText(&self.0)
    }

    /// Lays an object's members over these. An object among them is laid over its namesake in turn.
    pub fn overlaid(&self, object: &[u8]) -> Self {
        Self(overlay(self.json(), JsonText(object)))
    }

    pub fn with(&self, key: &str, json: &[u8]) -> Self {
        self.overlaid(&[b"{\"", key.as_bytes(), b"\":", json, b"}"].concat())
    }

    pub fn with_text(&self, key: &str, text: &str) -> Self {
        self.with(key, &quoted(text))
    }

    pub fn with_count(&self, key: &str, count: usize) -> Self {
        self.with(key, count.to_string().as_bytes())
    }

    /// `name` is such as `sessions.timeline`.
    pub fn invoke(&self, client: &Client, name: &str, options: &CallOptions) -> Result<Invocation> {
        let wanted = name.rsplit_once('.');
        let operation =
            api::operations().find(|operation| wanted == Some((operation.resource, operation.name)));
        let operation =
            operation.ok_or_else(|| Error::invalid_input(["There is no operation ", name].concat()))?;
        let mut invocation = Invocation::from_arguments(client, operation, &self.0)?;
        invocation.options = options.clone();
        Ok(invocation)
    }
}

fn overlay(under: JsonText<'_>, over: JsonText<'_>) -> Vec<u8> {
    if !under.is_object() || !over.is_object() {
        return over.0.to_vec();
    }
    let mut json = Vec::new();
    let mut write = |key: &[u8], value: &[u8]| {
        json.extend([if json.is_empty() { b"{\"" } else { b",\"" }, key, b"\":", value].concat());
    };
    for (key, value) in under.members() {
        if over.members().all(|member| member.0 != key) {
            write(key, value.0);
        }
    }
    for (key, value) in over.members() {
        let namesake = under.members().find(|member| member.0 == key);
        write(key, &overlay(namesake.map_or(JsonText(b""), |member| member.1), value));
    }
    json.extend(if json.is_empty() { &b"{}"[..] } else { b"}" });
    json
}
