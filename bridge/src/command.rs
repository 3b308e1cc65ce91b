//! What JavaScript asks for. Each command carries its client's settings, so a client holds nothing in Rust
//! that a garbage collector would have to free.

use serde::de::DeserializeOwned;
use tavern_kit::{
    CallOptions, Client, Error, Result,
    codec::{self, JsonText, Mode},
    shape::Described,
};

use crate::{
    Link, Mailbox, chat,
    host::{HostHooks, read_headers},
    operation, raw, watch,
};

/// A call's task has all this to work with.
pub(crate) struct Command<'a> {
    pub client: Client,
    pub options: CallOptions,
    /// The command itself, for what is particular to its kind.
    pub json: JsonText<'a>,
    /// The caller's own values.
    pub arguments: String,
    pub file: Option<Vec<u8>>,
    pub link: &'a Link,
    /// What JavaScript sends to the call while it runs.
    pub mailbox: Mailbox,
}

impl Command<'_> {
    /// Gives the JSON of the call's last message.
    pub async fn run(
        json: String,
        arguments: String,
        file: Option<Vec<u8>>,
        link: &Link,
        mailbox: Mailbox,
    ) -> Result<Vec<u8>> {
        let json = JsonText(json.as_bytes());
        let client = client(json.get("client").unwrap_or(JsonText(b"{}")), link)?;
        let command =
            Command { client, options: setting(json, "options")?, json, arguments, file, link, mailbox };
        match json.get("kind").map_or(&[][..], |kind| kind.0) {
            b"\"operation\"" => operation::run(command).await,
            b"\"raw\"" => raw::run(command).await,
            b"\"chat\"" => Box::pin(chat::run(command)).await,
            b"\"watch\"" => Box::pin(watch::project(command)).await,
            b"\"job\"" => Box::pin(watch::job(command)).await,
            _ => Err(Error::invalid_input("The addon or wasm module is of another version than the package")),
        }
    }

    pub fn has_flag(&self, name: &str) -> bool {
        self.json.get(name).is_some_and(JsonText::is_true)
    }
}

fn client(settings: JsonText<'_>, link: &Link) -> Result<Client> {
    let text = |key| settings.get(key).map(JsonText::to_plain_text);
    let base_url = text("baseUrl").ok_or_else(|| Error::invalid_input("The client needs a baseUrl"))?;
    let mut builder = Client::builder(base_url)
        .timeouts(setting(settings, "timeouts")?)
        .retry(setting(settings, "retry")?)
        .limits(setting(settings, "limits")?);
    if let Some(key) = text("apiKey") {
        builder = builder.api_key(&key);
    }
    for (name, value) in settings.get("headers").map(read_headers).unwrap_or_default().iter() {
        builder = builder.header(name, value);
    }
    if settings.get("getHeaders").is_some() {
        builder = builder.header_provider(HostHooks(link.clone()));
    }
    if settings.get("onLog").is_some() {
        builder = builder.logger(HostHooks(link.clone()));
    }
    link.platform().equip(builder, &text("transport").unwrap_or_default(), link)?.build()
}

/// A declared record among the members of `object`, checked as any input is.
pub(crate) fn setting<T: Described + DeserializeOwned + Default>(
    object: JsonText<'_>,
    key: &str,
) -> Result<T> {
    let Some(value) = object.get(key) else { return Ok(T::default()) };
    let refusal = |cause: &dyn std::fmt::Display| Error::invalid_input(format!("In {key}, {cause}"));
    codec::transcode(T::SHAPE, value.0, Mode { in_query: true, ..Mode::TO_WIRE })
        .map_err(|mismatch| refusal(&mismatch))?;
    value.parse().ok_or_else(|| refusal(&"a number is negative or too large"))
}
