use std::{collections::BTreeMap, env, fmt, path::PathBuf, sync::Arc};

use serde::Deserialize;
use tavern_kit::transport::Transport;

use crate::tool::Mask;

#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct McpOptions {
    /// By name: at most 32 letters, digits, `-` and single `_`.
    pub servers: BTreeMap<String, McpServer>,
    /// Reaches HTTP servers, in place of reqwest.
    #[serde(skip)]
    pub http: Option<Arc<dyn Transport>>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct McpServer {
    #[serde(flatten)]
    pub transport: McpTransport,
    /// The server's own names for the tools that may be seen and called. It approves nothing.
    #[serde(default)]
    pub tool_allowlist: Option<Vec<String>>,
    #[serde(default)]
    pub load: McpLoad,
    #[serde(default = "yes")]
    pub enabled: bool,
    #[serde(default)]
    pub reconnect: McpReconnect,
    #[serde(default)]
    pub timeouts: McpTimeouts,
}

/// A value of `env` or `headers` that is exactly `${NAME}` is looked up in this process's environment.
#[derive(Clone, Deserialize)]
#[serde(tag = "transport", rename_all = "lowercase", deny_unknown_fields)]
pub enum McpTransport {
    Stdio {
        command: String,
        #[serde(default)]
        args: Vec<String>,
        /// Added to the few variables that it inherits, such as `PATH` and `HOME`.
        #[serde(default)]
        env: BTreeMap<String, String>,
        #[serde(default)]
        cwd: Option<PathBuf>,
    },
    Http {
        url: String,
        #[serde(default)]
        headers: BTreeMap<String, String>,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum McpLoad {
    /// Nothing starts until the model calls `McpDiscover`.
    #[default]
    Lazy,
    /// Its tools are in the first request.
    Eager,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct McpReconnect {
    pub enabled: bool,
    pub initial_backoff_ms: u32,
    pub max_backoff_ms: u32,
    pub max_attempts: u32,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct McpTimeouts {
    pub handshake_ms: u64,
    pub list_ms: u64,
    pub call_ms: u64,
}

impl McpOptions {
    pub fn server(mut self, name: impl Into<String>, server: McpServer) -> Self {
        self.servers.insert(name.into(), server);
        self
    }
}

impl McpServer {
    pub fn stdio(command: impl Into<String>, args: impl IntoIterator<Item: Into<String>>) -> Self {
        let args = args.into_iter().map(Into::into).collect();
        McpTransport::Stdio { command: command.into(), args, env: BTreeMap::new(), cwd: None }.into()
    }

    pub fn http(url: impl Into<String>) -> Self {
        McpTransport::Http { url: url.into(), headers: BTreeMap::new() }.into()
    }
}

impl From<McpTransport> for McpServer {
    fn from(transport: McpTransport) -> Self {
        Self {
            transport,
            tool_allowlist: None,
            load: McpLoad::default(),
            enabled: true,
            reconnect: McpReconnect::default(),
            timeouts: McpTimeouts::default(),
        }
    }
}

impl McpTransport {
    /// Looks up the `${NAME}` values, and gives the credentials among them all.
    pub(super) fn resolve(&mut self) -> Result<Vec<String>, String> {
        let (Self::Stdio { env: values, .. } | Self::Http { headers: values, .. }) = self;
        let mut secrets = Vec::new();
        for (name, value) in values {
            if let Some(variable) = value.strip_prefix("${").and_then(|rest| rest.strip_suffix('}')) {
                let variable = variable.to_owned();
                *value = env::var(&variable).map_err(|_| format!("the variable {variable} is not set"))?;
                secrets.extend(Mask::credential((&variable, value)));
            }
            secrets.extend(Mask::credential((name, value)));
        }
        Ok(secrets)
    }
}

impl Default for McpReconnect {
    fn default() -> Self {
        Self { enabled: true, initial_backoff_ms: 1_000, max_backoff_ms: 30_000, max_attempts: 5 }
    }
}

impl Default for McpTimeouts {
    fn default() -> Self {
        Self { handshake_ms: 10_000, list_ms: 60_000, call_ms: 120_000 }
    }
}

/// Arguments and addresses can hold credentials too.
impl fmt::Debug for McpTransport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stdio { command, .. } => {
                f.debug_struct("Stdio").field("command", command).finish_non_exhaustive()
            }
            Self::Http { .. } => f.debug_struct("Http").finish_non_exhaustive(),
        }
    }
}

impl fmt::Debug for McpOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.servers.fmt(f)
    }
}

fn yes() -> bool {
    true
}
