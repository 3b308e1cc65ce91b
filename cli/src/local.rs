//! What the embedded server runs on: the data folder and the model, both chosen by the environment.

use std::{env, path::PathBuf, sync::Arc, time::Duration};

use anyhow::{Context, Result};
use tavern_engine::model::{Model, ModelOptions};

pub fn home() -> Result<PathBuf> {
    let chosen = env::var_os("TAVERN_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let usual = || Some(dirs::data_local_dir()?.join("tavern"));
    chosen.or_else(usual).context("This system has no data folder: set TAVERN_HOME")
}

pub fn model(offline_pace: Option<Duration>) -> Result<Arc<dyn Model>> {
    Ok(ModelOptions { offline_pace, ..Default::default() }.or_env()?.build()?)
}
