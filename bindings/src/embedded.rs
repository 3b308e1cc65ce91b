use std::sync::Arc;

use kit::{
    Error,
    foreign::{HttpTransport, Result, TavernClient, export_transport},
};
use tavern_embedded::{Embedded, ModelOptions, Options};

/// With no model set here or in `TAVERN_MODEL_URL` and `TAVERN_MODEL`, replies come from the offline stand-in.
#[derive(uniffi::Record)]
pub struct EmbeddedOptions {
    /// Where the data is kept. With none, it is in memory and is gone when the server closes.
    #[uniffi(default)]
    pub folder: Option<String>,
    /// The base of an OpenAI-compatible API, such as Ollama's `http://localhost:11434/v1`.
    #[uniffi(default)]
    pub model_url: Option<String>,
    /// The model's name at that address.
    #[uniffi(default)]
    pub model: Option<String>,
    #[uniffi(default)]
    pub model_key: Option<String>,
    /// In tokens.
    #[uniffi(default)]
    pub context_window: Option<u32>,
    /// The largest card for `imports().character`; 200,000 by default.
    #[uniffi(default)]
    pub max_card_bytes: Option<u32>,
    /// The largest request to `imports().chat`; 1 MiB by default.
    #[uniffi(default)]
    pub max_chat_bytes: Option<u32>,
}

/// The chat part of the API, answered in this process on SQLite. It stays open while any client of it does.
#[derive(uniffi::Object)]
pub struct EmbeddedServer(Embedded);

#[uniffi::export]
impl EmbeddedServer {
    /// Opens the data, which blocks. `http` carries the requests to the model.
    #[uniffi::constructor]
    fn new(options: EmbeddedOptions, http: Arc<dyn HttpTransport>) -> Result<Self> {
        let EmbeddedOptions { folder, model_url: url, model, model_key: key, context_window, .. } = options;
        let transport = Some(Arc::new(http) as _);
        let model = ModelOptions { url, model, key, context_window, transport, ..Default::default() };
        let model = Some(model.or_env()?.build()?);
        let defaults = Options::default();
        let opened = Embedded::open(Options {
            folder: folder.map(Into::into),
            model,
            max_card_bytes: options.max_card_bytes.map_or(defaults.max_card_bytes, |bytes| bytes as usize),
            max_chat_bytes: options.max_chat_bytes.map_or(defaults.max_chat_bytes, |bytes| bytes as usize),
            ..defaults
        });
        Ok(Self(opened.map_err(|cause| Error::invalid_input(cause.to_string()))?))
    }

    /// A client with the default settings.
    fn client(&self) -> TavernClient {
        TavernClient(self.0.client())
    }

    /// For a client with other settings. Its base URL can be any.
    fn transport(&self) -> Arc<dyn HttpTransport> {
        export_transport(self.0.clone())
    }

    /// Cancels the running turns, ends the streams and closes the files. Later requests fail.
    async fn shut_down(&self) {
        self.0.close().await;
    }
}
