//! `tavern doctor`: finds where a server and this client disagree. It sends nothing but GET requests.

mod lists;
mod report;
mod routes;

use std::process::ExitCode;

use anyhow::Result;
use tavern_kit::{Client, Error, api::SessionsListQuery};

use self::{
    report::{Finding, Report, Verdict},
    routes::Routes,
};
use crate::remote;

#[derive(clap::Args)]
pub struct Arguments {
    /// The server's base URL, such as http://localhost:3000
    #[arg(long, value_name = "URL")]
    server: String,
    /// Its API key, client key or token
    #[arg(long, env = "TAVERN_KEY", hide_env_values = true)]
    key: Option<String>,
    /// Name every missing route, even where a whole resource is missing
    #[arg(long)]
    verbose: bool,
}

pub async fn run(arguments: Arguments) -> Result<ExitCode> {
    let client = remote::client(&arguments.server, arguments.key.as_deref())?;
    let mut report = Report::default();
    if report.add("server", reachability(&client).await)? {
        let is_let_in = report.add("key", credentials(&client, arguments.key.is_some()).await)?;
        let routes = Routes::fetch(&client).await;
        if is_let_in {
            report.add("streaming", streaming(&client, routes.as_ref().ok()).await)?;
        }
        let unlisted =
            |error| Finding::new(Verdict::Warning, format!("/openapi.json cannot be read: {error:#}"));
        report.add(
            "routes",
            routes.as_ref().map_or_else(unlisted, |routes| routes.compare(arguments.verbose)),
        )?;
        if is_let_in {
            report.add("lists", lists::check(&client, routes.as_ref().ok()).await)?;
        }
    }
    Ok(report.exit_code())
}

async fn reachability(client: &Client) -> Finding {
    if let Err(error) = client.health().get().await {
        return Finding::new(Verdict::Failure, error);
    }
    let version = client.health().get_version().await.ok();
    let version = version.map_or(String::new(), |it| format!(", {} {}", it.service, it.version));
    Finding::new(Verdict::Good, format!("reachable{version}"))
}

async fn credentials(client: &Client, has_key: bool) -> Finding {
    match client.sessions().list(SessionsListQuery { limit: Some(1), ..Default::default() }).await {
        Err(error) if remote::refuses_key(&error) => {
            Finding::new(Verdict::Failure, error).with([remote::KEY_HINT])
        }
        // A page that does not decode is the lists' business: the server did let us in.
        Err(error) if error.status != Some(200) => {
            Finding::new(Verdict::Warning, format!("not known: {error}"))
        }
        _ => Finding::new(Verdict::Good, if has_key { "accepted" } else { "none needed" }),
    }
}

async fn streaming(client: &Client, routes: Option<&Routes>) -> Finding {
    let is_on = match (client.prompt_runtime().get_capabilities().await, routes) {
        (Ok(capabilities), _) => capabilities.observability.stream.enabled,
        // Only the embedded server's list of routes follows its settings.
        (Err(error), Some(routes)) if is_embedded(&error) => {
            routes.has("POST", "/sessions/{id}/respond/stream")
        }
        (Err(error), _) => return Finding::new(Verdict::Warning, format!("not known: {error}")),
    };
    if is_on {
        return Finding::new(Verdict::Good, "on");
    }
    Finding::new(Verdict::Warning, "off, so replies come whole and cannot be stopped")
        .with(["TavernHeadless streams when it runs with ENABLE_SSE_CHAT=true"])
}

fn is_embedded(error: &Error) -> bool {
    error.code.as_deref() == Some("not_supported_embedded")
}
