//! From options to the models that a session can use: a gateway's, those configured here, or one injected.

mod config;
mod gateway;
mod token;

use std::{collections::BTreeMap, sync::Arc};

pub use config::{ModelConfig, ModelLimits, ModelServiceConfig, ProviderConnectionConfig, ProviderKind};
pub use gateway::{GatewayConfig, GatewayModel};
use serde::Deserialize;
pub use token::{Token, TokenProvider};

use crate::{
    EngineError, ErrorCode, Platform, Result,
    model::{Model, Secrets},
    permission::Capabilities,
};

const DEFAULT_ALIAS: &str = "main";

/// Exactly one of: `token` with `base_url`; `models`; `model` alone, as a provider names it; `client`.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ModelSource {
    pub token: Option<Token>,
    /// By alias.
    pub models: BTreeMap<String, ModelConfig>,
    /// With `token` or `models`, the alias to begin with, by default `main`. Otherwise the model's name.
    pub model: Option<String>,
    #[serde(skip)]
    pub client: Option<Arc<dyn Model>>,
    /// Of the gateway, or of a lone `model`.
    pub base_url: Option<String>,
    /// Of a lone `model`.
    pub provider: Option<ProviderKind>,
    /// Of a lone `model`.
    pub api_key: Option<String>,
    /// Of a lone `model`, or a `client`.
    pub context_window: Option<u32>,
}

/// A model under its alias.
#[derive(Clone)]
pub(crate) struct ModelChoice {
    pub alias: String,
    pub model: Arc<dyn Model>,
    pub limits: ModelLimits,
}

#[derive(Default)]
pub(crate) struct ModelCatalog {
    choices: Vec<ModelChoice>,
    first_alias: String,
    pub secrets: Vec<String>,
    pub tokens: Secrets,
    /// What a gateway grants, and the alias that it appoints as adjudicator.
    pub granted: Option<(Capabilities, Option<String>)>,
}

impl ModelSource {
    /// The model of that name, at the address and with the key that its provider's variables give.
    pub fn named(model: impl Into<String>) -> Self {
        Self { model: Some(model.into()), ..Self::default() }
    }

    pub fn injected(client: impl Model) -> Self {
        Self { client: Some(Arc::new(client)), ..Self::default() }
    }

    /// Refuses a mix of sources, and none.
    pub(crate) fn check(&self) -> Result<()> {
        let has_address = self.base_url.is_some() && self.token.is_none();
        let sources = [
            ("`token`", self.token.is_some()),
            ("`models`", !self.models.is_empty()),
            ("`client`", self.client.is_some()),
            (
                "a lone model's `provider`, `baseUrl` or `apiKey`",
                self.provider.is_some() || self.api_key.is_some() || has_address,
            ),
        ];
        let given: Vec<_> =
            sources.into_iter().filter_map(|(name, is_given)| is_given.then_some(name)).collect();
        let fault = match given[..] {
            [first, second, ..] => format!("Models come from one source, not from both {first} and {second}"),
            _ if self.token.is_some() && self.base_url.is_none() => {
                "`token` needs the gateway's `baseUrl`".into()
            }
            _ if self.model.is_none() && !sources[..3].iter().any(|(_, is_given)| *is_given) => {
                "There is no model: give `model`, `models`, `token` or `client`".into()
            }
            _ => return Ok(()),
        };
        Err(EngineError::invalid_options(fault))
    }

    /// The models that are described here, by alias. A `token` or a `client` describes none.
    pub fn configured(&self) -> BTreeMap<String, ModelConfig> {
        let Self { base_url, provider, api_key, context_window, .. } = self.clone();
        let is_lone = self.models.is_empty() && self.token.is_none() && self.client.is_none();
        let Some(model) = self.model.clone().filter(|_| is_lone) else { return self.models.clone() };
        let connection = ProviderConnectionConfig { provider, base_url, api_key, ..Default::default() };
        let limits = ModelLimits { context_window, ..Default::default() };
        [(DEFAULT_ALIAS.into(), ModelConfig { model, connection, limits, ..Default::default() })].into()
    }

    /// The alias to begin with, where `model` is one.
    pub fn first_alias(&self) -> Option<String> {
        self.model.clone().filter(|_| self.token.is_some() || !self.models.is_empty())
    }

    pub(crate) async fn assemble(self, platform: &Platform) -> Result<ModelCatalog> {
        self.check()?;
        let (models, first_alias) = (self.configured(), self.first_alias());
        let mut catalog = ModelCatalog { first_alias: DEFAULT_ALIAS.into(), ..Default::default() };
        if let (Some(token), Some(base_url)) = (self.token, &self.base_url) {
            catalog = gateway::catalog(base_url, token, platform).await?;
        } else if let Some(client) = self.client {
            let mut choice = ModelChoice::injected(client);
            choice.limits.context_window = self.context_window.or(choice.limits.context_window);
            catalog.choices.push(ModelChoice { alias: DEFAULT_ALIAS.into(), ..choice });
        }
        for (alias, config) in models {
            let service = config.resolve(|name| std::env::var(name).ok())?;
            catalog.secrets.extend(service.secrets());
            catalog.choices.push(ModelChoice {
                alias,
                limits: service.limits(),
                model: service.build(platform)?,
            });
        }
        catalog.first_alias = first_alias.unwrap_or(catalog.first_alias);
        Ok(catalog)
    }
}

impl ModelChoice {
    pub fn injected(model: Arc<dyn Model>) -> Self {
        let limits = ModelLimits { context_window: model.context_window(), ..Default::default() };
        Self { alias: model.name().into(), model, limits }
    }
}

impl ModelCatalog {
    pub fn first(&self) -> Result<ModelChoice> {
        self.choose(&self.first_alias)
    }

    pub fn choose(&self, alias: &str) -> Result<ModelChoice> {
        self.choices.iter().find(|choice| choice.alias == alias).cloned().ok_or_else(|| {
            let known: Vec<_> = self.choices.iter().map(|choice| &choice.alias).collect();
            EngineError::new(
                ErrorCode::AssemblyFailed,
                format!("There is no model {alias:?}. The aliases are {known:?}"),
            )
        })
    }
}
