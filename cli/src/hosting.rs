//! What `tavern serve` and `tavern worker` share: the store, the models and tools of sessions, and the logs.

use std::{collections::BTreeMap, env, fs, io, path::PathBuf, sync::Arc};

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use tavern_engine::{
    model::{Model, ModelOptions},
    provider::{ModelConfig, ModelSource},
    session::{Session, SessionOptions},
};
use tavern_server::{
    AgentWorker, GatewayOptions, RuntimeStore, TenantLimits, WorkerOptions, telemetry::Telemetry,
};
use tracing_subscriber::{
    filter::{LevelFilter, Targets},
    prelude::*,
};

#[derive(clap::Args)]
#[command(next_help_heading = "Agent sessions")]
pub struct Arguments {
    /// A PostgreSQL database that any number of servers and workers share
    #[arg(long, env = "TAVERN_DATABASE_URL", hide_env_values = true, value_name = "URL")]
    pub database_url: Option<String>,
    /// A JSON file with any of `session`, `worker`, `limits` and `gateway`
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    session: SessionOptions,
    worker: WorkerOptions,
    pub limits: TenantLimits,
    gateway: Option<GatewayOptions>,
}

impl Arguments {
    pub fn config(&self) -> Result<Config> {
        let Some(path) = &self.config else { return Ok(Config::default()) };
        let read = || -> Result<Config> {
            let bytes = fs::read(path)?;
            let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
            ensure!(!is_malformed, "it is not UTF-8, or UTF-16 with a byte order mark");
            Ok(serde_json::from_str(&text)?)
        };
        read().with_context(|| format!("{} cannot be read", path.display()))
    }

    /// Without a database, in `folder` or else in memory.
    pub async fn store(&self, folder: Option<PathBuf>) -> Result<RuntimeStore> {
        let store = match (&self.database_url, folder) {
            (Some(url), _) => RuntimeStore::postgres(url),
            (None, Some(folder)) => RuntimeStore::open(folder),
            (None, None) => RuntimeStore::memory(),
        }?;
        store.initialize().await?;
        Ok(store)
    }
}

impl Config {
    /// `usual_model` serves unless the file names one.
    pub async fn worker(&self, store: RuntimeStore, usual_model: Arc<dyn Model>) -> Result<AgentWorker> {
        let mut options = self.session.clone();
        if options.source.model.is_none() && options.source.models.is_empty() {
            options.source.client = Some(usual_model);
        }
        // A mistake shows now, and not in someone's first turn.
        Session::create(options.clone())
            .await
            .context("The `session` settings are refused")?
            .close_async()
            .await;
        Ok(AgentWorker::new(store, move |_| std::future::ready(Ok(options.clone())), self.worker.clone())?)
    }

    /// By default it offers the models that sessions have.
    pub fn gateway(&self) -> Result<Option<GatewayOptions>> {
        let mut gateway = self.gateway.clone().unwrap_or_default();
        if gateway.models.is_empty() {
            gateway.models = self.session.source.configured();
            gateway.default_model = gateway.default_model.or(self.session.source.first_alias());
        }
        if gateway.models.is_empty() {
            gateway.models = model_of_environment()?;
        }
        Ok(Some(gateway).filter(|gateway| !gateway.models.is_empty()))
    }
}

fn model_of_environment() -> Result<BTreeMap<String, ModelConfig>> {
    let ModelOptions { url, model, key, context_window, .. } = ModelOptions::default().or_env()?;
    let model = model.filter(|_| url.is_some());
    Ok(ModelSource { model, base_url: url, api_key: key, context_window, ..Default::default() }.configured())
}

/// Warnings go to standard error, and spans to a collector if the environment names one.
pub fn start_logging() -> Result<Option<Telemetry>> {
    let is_wanted = ["OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"]
        .iter()
        .any(|name| env::var_os(name).is_some());
    let telemetry = is_wanted
        .then(Telemetry::from_environment)
        .transpose()
        .map_err(|cause| anyhow!("OpenTelemetry cannot start: {cause}"))?;
    let warnings = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        .with_filter(Targets::new().with_target("tavern_", LevelFilter::WARN));
    tracing_subscriber::registry()
        .with(warnings)
        .with(telemetry.as_ref().map(Telemetry::layer))
        .try_init()?;
    Ok(telemetry)
}
