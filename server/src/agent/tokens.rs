//! Short-lived tokens: JSON Web Tokens under HS256, which any server with the secret can check.

use axum::http::{HeaderMap, request::Parts};
use jsonwebtoken::{DecodingKey, EncodingKey, Header, Validation};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tavern_engine::{EngineError, Result, remote::AgentError, tool::BoxError};
use tavern_kit::{Json, portable::BoxFuture};

use super::{Authenticator, Principal, Scope};
use crate::access::presented_key;

const SHORTEST_SECRET_BYTES: usize = 32;
const USUAL_LIFE_MS: u64 = 15 * 60_000;
const LONGEST_LIFE_MS: u64 = 24 * 3_600_000;

/// Mints and checks tokens. As an [`Authenticator`] it takes those and nothing else.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Tokens {
    signing: EncodingKey,
    checking: DecodingKey,
}

#[derive(Serialize, Deserialize)]
struct Claims {
    /// In Unix seconds.
    exp: u64,
    #[serde(flatten)]
    principal: Principal,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Order {
    ttl_ms: Option<u64>,
    #[serde(flatten)]
    principal: Principal,
    /// A misspelt restriction must not give a token without it.
    #[serde(flatten)]
    unknown: tavern_kit::JsonObject,
}

impl Tokens {
    /// `secret` is at least 32 random bytes, and the same on every server.
    pub fn new(secret: &str) -> Result<Self> {
        if secret.len() < SHORTEST_SECRET_BYTES {
            return Err(EngineError::invalid_options(format!(
                "The token secret needs at least {SHORTEST_SECRET_BYTES} bytes"
            )));
        }
        Ok(Self {
            signing: EncodingKey::from_secret(secret.as_bytes()).map_err(refused)?,
            checking: DecodingKey::from_secret(secret.as_bytes()).map_err(refused)?,
        })
    }

    /// It is good until the principal's `expires_at`, which must be set.
    pub fn mint(&self, principal: Principal) -> Result<String> {
        let end =
            principal.expires_at.ok_or_else(|| EngineError::invalid_options("A token needs `expiresAt`"))?;
        let claims = Claims { exp: end.div_ceil(1000), principal };
        jsonwebtoken::encode(&Header::default(), &claims, &self.signing).map_err(refused)
    }

    /// `None` for a token that is forged or has expired.
    pub fn verify(&self, token: &str) -> Option<Principal> {
        let validation = Validation { leeway: 0, ..Validation::default() };
        let Claims { exp, principal } = jsonwebtoken::decode(token, &self.checking, &validation).ok()?.claims;
        Some(Principal { expires_at: principal.expires_at.or(Some(exp.saturating_mul(1000))), ..principal })
    }

    /// Verifies a request's bearer token.
    pub fn presented(&self, headers: &HeaderMap) -> Option<Principal> {
        self.verify(presented_key(headers)?)
    }

    pub(super) fn mint_as_asked(&self, body: &[u8], now_ms: u64) -> Result<Json, AgentError> {
        let Order { ttl_ms, principal, unknown } = serde_json::from_slice(body)
            .map_err(|cause| AgentError::invalid(format!("The order cannot be read: {cause}")))?;
        let life_ms = ttl_ms.unwrap_or(USUAL_LIFE_MS);
        let fault = match unknown.keys().next() {
            Some(name) => format!("There is no field `{name}`"),
            None if principal.expires_at.is_some() => "Give `ttlMs`, not `expiresAt`".into(),
            None if !(1..=LONGEST_LIFE_MS).contains(&life_ms) => {
                format!("`ttlMs` must be from 1 to {LONGEST_LIFE_MS}")
            }
            None if principal.tenant_id.is_empty() => "`tenantId` is empty".into(),
            None if principal.has(Scope::MintTokens) => "A token that mints tokens would never expire".into(),
            None => {
                let expires_at = Some(now_ms + life_ms);
                let token = self
                    .mint(Principal { expires_at, ..principal })
                    .map_err(|cause| AgentError::invalid(cause.message))?;
                return Ok(json!({ "token": token, "expiresAt": expires_at }));
            }
        };
        Err(AgentError::invalid(fault))
    }
}

impl TryFrom<String> for Tokens {
    type Error = EngineError;

    fn try_from(secret: String) -> Result<Self> {
        Self::new(&secret)
    }
}

impl Authenticator for Tokens {
    fn authenticate(&self, request: Parts) -> BoxFuture<'_, Result<Option<Principal>, BoxError>> {
        Box::pin(std::future::ready(Ok(self.presented(&request.headers))))
    }
}

fn refused(cause: jsonwebtoken::errors::Error) -> EngineError {
    EngineError::invalid_options(cause.to_string())
}
