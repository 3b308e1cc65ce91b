//! A model as an application describes it. None of these is `Debug`, since they hold keys.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};
use tavern_kit::{Timeouts, transport::Headers};

use crate::{
    EngineError, Platform, Result,
    model::{
        Anthropic, AnthropicDialect, InlineThinking, Model, ModelProviderOptions, OpenAiCompatible,
        OpenAiDialect,
    },
    tool::Mask,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ProviderKind {
    #[default]
    #[serde(rename = "openai-compatible", alias = "openai")]
    OpenAiCompatible,
    #[serde(rename = "anthropic")]
    Anthropic,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ProviderConnectionConfig {
    /// By default, Anthropic for its own address or a `claude` model with none, and otherwise OpenAI-compatible.
    pub provider: Option<ProviderKind>,
    /// By default `OPENAI_BASE_URL` or `ANTHROPIC_BASE_URL`, and then the provider's own.
    pub base_url: Option<String>,
    /// By default `OPENAI_API_KEY` or `ANTHROPIC_API_KEY`, but never for a `base_url` given here.
    pub api_key: Option<String>,
    pub headers: BTreeMap<String, String>,
    /// For the answer to begin, and for each silence within it. By default there is no limit.
    pub timeout_ms: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ModelLimits {
    /// In tokens. Without it there is no automatic compaction.
    pub context_window: Option<u32>,
    pub max_output_tokens: Option<u32>,
    /// The model takes no images, so it is told only that there was one.
    pub text_only: bool,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ModelConfig {
    /// The provider's name for it.
    pub model: String,
    #[serde(flatten)]
    pub connection: ProviderConnectionConfig,
    #[serde(flatten)]
    pub limits: ModelLimits,
    /// Laid over every request's body. A null removes the field.
    pub provider_options: ModelProviderOptions,
    /// As in [`OpenAiDialect`].
    pub max_tokens_field: Option<String>,
    /// As in [`OpenAiDialect`].
    pub reasoning_echo_field: Option<String>,
    pub inline_thinking: InlineThinking,
}

/// A [`ModelConfig`] whose provider, address and key are settled.
#[derive(Clone)]
pub struct ModelServiceConfig {
    pub provider: ProviderKind,
    pub base_url: String,
    pub api_key: Option<String>,
    pub config: ModelConfig,
}

impl ModelConfig {
    /// An empty variable counts as unset.
    pub fn resolve(self, variables: impl Fn(&str) -> Option<String>) -> Result<ModelServiceConfig> {
        if self.model.trim().is_empty() {
            return Err(EngineError::invalid_options("A model needs its name, as `model`"));
        }
        let ProviderConnectionConfig { provider, base_url, api_key, .. } = self.connection.clone();
        let seems_anthropic =
            base_url.as_ref().map_or(self.model.starts_with("claude"), |url| url.starts_with(ANTHROPIC_URL));
        let provider = provider.or(seems_anthropic.then_some(ProviderKind::Anthropic)).unwrap_or_default();
        let (prefix, usual_url) = match provider {
            ProviderKind::OpenAiCompatible => ("OPENAI", "https://api.openai.com/v1"),
            ProviderKind::Anthropic => ("ANTHROPIC", ANTHROPIC_URL),
        };
        let variable = |name| variables(&format!("{prefix}_{name}")).filter(|value| !value.trim().is_empty());
        let api_key = api_key.or_else(|| variable("API_KEY").filter(|_| base_url.is_none()));
        let base_url = base_url.or_else(|| variable("BASE_URL")).unwrap_or(usual_url.into());
        Ok(ModelServiceConfig { provider, base_url, api_key, config: self })
    }
}

const ANTHROPIC_URL: &str = "https://api.anthropic.com";

impl ModelServiceConfig {
    pub fn build(self, platform: &Platform) -> Result<Arc<dyn Model>> {
        let ModelConfig { model, connection, provider_options: extra_body, .. } = self.config;
        let (key, limit) = (self.api_key.as_deref(), connection.timeout_ms);
        let equip = |client| {
            platform.equip(client).timeouts(Timeouts {
                first_byte_ms: limit,
                idle_ms: limit,
                connect_ms: None,
            })
        };
        let extra_headers = Headers::from_iter(connection.headers);
        let refused = |cause: tavern_kit::Error| EngineError::invalid_options(&cause.message);
        Ok(match self.provider {
            ProviderKind::Anthropic => {
                let adapter = Anthropic::on_client(equip(Anthropic::client(&self.base_url)), &model, key);
                Arc::new(
                    adapter.map_err(refused)?.with_dialect(AnthropicDialect { extra_body, extra_headers }),
                )
            }
            ProviderKind::OpenAiCompatible => {
                let ModelConfig { max_tokens_field, reasoning_echo_field, inline_thinking, .. } = self.config;
                let dialect = OpenAiDialect {
                    max_tokens_field,
                    reasoning_echo_field,
                    inline_thinking,
                    extra_body,
                    extra_headers,
                };
                let adapter =
                    OpenAiCompatible::on_client(equip(OpenAiCompatible::client(&self.base_url)), &model, key);
                Arc::new(adapter.map_err(refused)?.with_dialect(dialect))
            }
        })
    }

    pub(super) fn limits(&self) -> ModelLimits {
        self.config.limits
    }

    /// The key, and the values of headers whose names suggest one.
    pub fn secrets(&self) -> Vec<String> {
        let key = self.api_key.iter().map(|key| key.trim().to_owned());
        self.config.connection.headers.iter().filter_map(Mask::credential).chain(key).collect()
    }
}
