//! Compares the client's operations with the server's OpenAPI document.

use std::collections::HashSet;

use anyhow::{Context, Result};
use tavern_kit::{
    CallOptions, Client, Json, RawRequest,
    api::{RESOURCES, operations},
    call::Operation,
    json_text,
};

use super::report::{Finding, Verdict};

/// The routes that a server says it has.
pub struct Routes(HashSet<String>);

impl Routes {
    pub async fn fetch(client: &Client) -> Result<Self> {
        let answer = client.fetch(RawRequest::get("/openapi.json"), &CallOptions::default()).await?;
        let document: Json = json_text::parse(&answer.or_error().await?.bytes().await?)?;
        let paths = document["paths"].as_object().context("it has no paths")?;
        let routes = paths.iter().flat_map(|(path, methods)| {
            methods.as_object().into_iter().flatten().map(move |(method, _)| comparable(method, path))
        });
        Ok(Self(routes.collect()))
    }

    pub fn has(&self, method: &str, route: &str) -> bool {
        self.0.contains(&comparable(method, route))
    }

    pub fn compare(&self, verbose: bool) -> Finding {
        let is_missing = |operation: &&Operation| !self.has(operation.method, operation.route);
        let (missing, total) = (operations().filter(is_missing).count(), operations().count());
        if missing == 0 {
            return Finding::new(Verdict::Good, format!("the server has all {total} operations"));
        }
        let details = RESOURCES.iter().flat_map(|resource| {
            let missing: Vec<_> = resource.operations.iter().filter(is_missing).collect();
            if !verbose && missing.len() == resource.operations.len() && missing.len() > 1 {
                return vec![format!("{}: all {} operations", resource.path, missing.len())];
            }
            missing.iter().map(|it| format!("{}: {} {}", it.full_name(), it.method, it.route)).collect()
        });
        Finding::new(Verdict::Warning, format!("the server lacks {missing} of {total} operations"))
            .with(details)
    }
}

/// Each side has its own names for placeholders, and Fastify lists some routes with a last slash.
fn comparable(method: &str, route: &str) -> String {
    let segments = route.split('/').filter(|segment| !segment.is_empty());
    let segments = segments.map(|segment| if segment.starts_with(['{', ':']) { "{}" } else { segment });
    format!("{} {}", method.to_ascii_uppercase(), segments.collect::<Vec<_>>().join("/"))
}
