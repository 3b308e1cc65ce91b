use std::{env, fmt, sync::Arc, time::Duration};

use tavern_kit::{ClientBuilder, Error, Result, transport::Transport};

use super::{Model, OfflineModel, OpenAiCompatible};

/// Chooses a model: the OpenAI-compatible one at `url`, or with no `url` the offline stand-in.
#[derive(Clone, Default)]
pub struct ModelOptions {
    /// The API's base, such as Ollama's `http://localhost:11434/v1`. `TAVERN_MODEL_URL`.
    pub url: Option<String>,
    /// The model's name at that address. `TAVERN_MODEL`.
    pub model: Option<String>,
    /// Sent as a bearer token. `TAVERN_MODEL_KEY`.
    pub key: Option<String>,
    /// In tokens. `TAVERN_MODEL_CONTEXT`.
    pub context_window: Option<u32>,
    /// The offline model's wait before each word. The default is [`OfflineModel::DEFAULT_PACE`].
    pub offline_pace: Option<Duration>,
    /// Reaches the model in place of reqwest, as on a phone.
    pub transport: Option<Arc<dyn Transport>>,
}

impl ModelOptions {
    /// Fills what is unset from the environment, where an empty variable counts as unset.
    pub fn or_env(self) -> Result<Self> {
        self.or_variables(|name| env::var(name).ok())
    }

    /// As [`or_env`](Self::or_env), from other variables than the process's. They describe one server, so
    /// options that name their own `url` or the offline model take nothing from them, least of all the key.
    pub fn or_variables(self, variables: impl Fn(&str) -> Option<String>) -> Result<Self> {
        if self.url.is_some() || self.model.as_deref() == Some(OfflineModel::NAME) {
            return Ok(self);
        }
        let get =
            |name| variables(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
        let context_window = get("TAVERN_MODEL_CONTEXT").map(|text| {
            let tokens = text.parse().ok().filter(|tokens| *tokens > 0);
            tokens.ok_or_else(|| {
                Error::invalid_input(format!("TAVERN_MODEL_CONTEXT is {text:?}, not a number of tokens"))
            })
        });
        Ok(Self {
            url: get("TAVERN_MODEL_URL"),
            model: self.model.or_else(|| get("TAVERN_MODEL")),
            key: self.key.or_else(|| get("TAVERN_MODEL_KEY")),
            context_window: self.context_window.map(Ok).or(context_window).transpose()?,
            ..self
        })
    }

    /// Half a setting is an error, so that nobody talks to the stand-in in the belief that it is their model.
    pub fn build(self) -> Result<Arc<dyn Model>> {
        match (self.url, self.model.as_deref()) {
            (None, None | Some(OfflineModel::NAME)) => {
                Ok(Arc::new(OfflineModel::new(self.offline_pace.unwrap_or(OfflineModel::DEFAULT_PACE))))
            }
            (Some(url), Some(name)) => {
                let client =
                    self.transport.into_iter().fold(OpenAiCompatible::client(&url), ClientBuilder::transport);
                let model = OpenAiCompatible::on_client(client, name, self.key.as_deref())?;
                Ok(Arc::new(model.with_context_window(self.context_window)))
            }
            (Some(_), None) => {
                Err(Error::invalid_input("The model has an address but no name: set TAVERN_MODEL"))
            }
            (None, Some(name)) => Err(Error::invalid_input(format!(
                "The model {name} has no address: set TAVERN_MODEL_URL, such as http://localhost:11434/v1"
            ))),
        }
    }
}

/// Leaves out the key, and the URL, which can hold one.
impl fmt::Debug for ModelOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ModelOptions").field("model", &self.model).finish_non_exhaustive()
    }
}
