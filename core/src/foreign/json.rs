//! Free-form values cross as text, which `bindings/uniffi.toml` turns into each language's JSON type.

use serde::de::DeserializeOwned;

use super::TavernError;
use crate::{Error, json_text};

type JsonValue = serde_json::Value;
type JsonMap = serde_json::Map<String, JsonValue>;

uniffi::custom_type!(JsonValue, String, { remote, lower: |value| value.to_string(), try_lift: |text| parse(&text) });
uniffi::custom_type!(JsonMap, String, {
    remote,
    lower: |members| JsonValue::Object(members).to_string(),
    try_lift: |text| parse(&text),
});

/// uniffi throws an error of the function's own type as it is, and panics on any other.
fn parse<T: DeserializeOwned>(text: &str) -> uniffi::Result<T> {
    json_text::parse(text.as_bytes()).map_err(|cause| {
        let message = format!("a free-form value is not JSON (NaN, infinity, or nested too deeply): {cause}");
        TavernError::from(Error::invalid_input(message)).into()
    })
}
