//! Token mode: a gateway says which models and capabilities a short-lived token has, and relays the calls.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Deserializer, Serialize};
use tavern_kit::{CallOptions, Error, ErrorKind, RawRequest};

use super::{DEFAULT_ALIAS, ModelCatalog, ModelChoice, ModelLimits, ProviderKind, Token};
use crate::{
    EngineError, ErrorCode, Platform, Result,
    model::{Anthropic, Model, OpenAiCompatible, endpoint::patient_client},
    permission::Capabilities,
};

/// What `GET /v1/gateway/config` answers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GatewayConfig {
    /// By alias.
    pub models: BTreeMap<String, GatewayModel>,
    /// By default, `main`.
    #[serde(default)]
    pub default_model: Option<String>,
    #[serde(default, deserialize_with = "known_capabilities")]
    pub capabilities: Capabilities,
    /// The alias of a model that reviews tool calls.
    #[serde(default)]
    pub adjudicator: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GatewayModel {
    /// Whether it is called at `/v1/gateway/chat/completions` or `/v1/gateway/messages`.
    pub provider: ProviderKind,
    #[serde(flatten)]
    pub limits: ModelLimits,
}

/// A newer gateway may grant what this device has never heard of.
fn known_capabilities<'de, D: Deserializer<'de>>(input: D) -> std::result::Result<Capabilities, D::Error> {
    #[derive(Deserialize)]
    struct Granted {
        #[serde(flatten)]
        known: Capabilities,
    }
    Granted::deserialize(input).map(|granted| granted.known)
}

pub(super) async fn catalog(base_url: &str, token: Token, platform: &Platform) -> Result<ModelCatalog> {
    let url = format!("{}/v1/gateway", base_url.trim().trim_end_matches('/'));
    let client = || platform.equip(patient_client(&url)).header_provider(token.clone());
    let assemble = async {
        let reader = client().build()?;
        let answer = reader.fetch(RawRequest::get("/config"), &CallOptions::default()).await?;
        let config: GatewayConfig = serde_json::from_slice(&answer.or_error().await?.bytes().await?)
            .map_err(|cause| {
                Error::new(ErrorKind::Decode, format!("The answer is not a gateway's ({cause})"))
            })?;
        let choice = |(alias, GatewayModel { provider, limits }): (String, _)| {
            let model: Arc<dyn Model> = match provider {
                ProviderKind::Anthropic => {
                    Arc::new(Anthropic::on_client(client(), &alias, None)?.masking(&token.given))
                }
                ProviderKind::OpenAiCompatible => {
                    Arc::new(OpenAiCompatible::on_client(client(), &alias, None)?.masking(&token.given))
                }
            };
            Ok(ModelChoice { alias, model, limits })
        };
        Ok(ModelCatalog {
            choices: config.models.into_iter().map(choice).collect::<tavern_kit::Result<_>>()?,
            first_alias: config.default_model.unwrap_or(DEFAULT_ALIAS.into()),
            secrets: Vec::new(),
            tokens: token.given.clone(),
            granted: Some((config.capabilities, config.adjudicator)),
        })
    };
    assemble.await.map_err(|cause| {
        let message = format!("The gateway's configuration could not be read: {}", token.given.mask(cause));
        EngineError::new(ErrorCode::AssemblyFailed, message)
    })
}
