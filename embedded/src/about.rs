//! What the server says of itself.

use serde_json::{Value, json};
use tavern_kit::{
    api::{HealthStatus, HealthVersion},
    transport::Response,
};

use crate::{Options, error::Result, routes, wire::Wire};

const SERVICE: &str = "@tavern/api";
const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "+embedded");

pub(crate) fn health(_: &Options) -> Result<Response> {
    let status =
        HealthStatus { ok: Some(true), service: Some(SERVICE.into()), database: Some("ready".into()) };
    Ok(Wire::of(&status)?.bare())
}

pub(crate) fn version(_: &Options) -> Result<Response> {
    let version =
        HealthVersion { version: VERSION.into(), service: SERVICE.into(), node_version: "none".into() };
    Ok(Wire::of(&version)?.bare())
}

/// The routes that answer, without their schemas.
pub(crate) fn openapi(options: &Options) -> Result<Response> {
    let mut paths = Value::Null;
    for operation in routes::supported(options) {
        paths[operation.route][operation.method.to_lowercase()] =
            json!({ "operationId": operation.full_name() });
    }
    let info = json!({ "title": "Tavern Kit's embedded server", "version": VERSION });
    Ok(Wire::plain(&json!({ "openapi": "3.1.0", "info": info, "paths": paths })).bare())
}
