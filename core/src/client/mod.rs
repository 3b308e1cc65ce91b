//! The client, and the pipeline that all its requests go through.

mod answer;
mod builder;
mod hooks;
mod options;
mod pipeline;
mod raw;
mod retry;
pub(crate) mod url;

use std::{fmt, sync::Arc};

pub use answer::Answer;
pub use builder::ClientBuilder;
pub use hooks::{HeaderProvider, LogEntry, LogEntryKind, Logger};
pub use options::{CallOptions, Limits, RetryPolicy, Timeouts};
pub(crate) use pipeline::Handling;
pub use raw::RawRequest;
pub use retry::Backoff;

use self::builder::Settings;
use crate::{Timer, transport::Transport};

/// A connection to one server. Clones share it. Each resource hangs on it as a method, such as
/// [`sessions`](Self::sessions).
#[derive(Clone)]
pub struct Client(Arc<Parts>);

struct Parts {
    settings: Settings,
    transport: Arc<dyn Transport>,
    timer: Arc<dyn Timer>,
}

impl Client {
    /// A client with the default transport and settings, and no credentials.
    #[cfg(feature = "reqwest")]
    pub fn new(base_url: impl Into<String>) -> crate::Result<Self> {
        Self::builder(base_url).build()
    }

    pub fn builder(base_url: impl Into<String>) -> ClientBuilder {
        ClientBuilder::new(base_url.into())
    }

    /// A builder with this client's settings, transport and timer.
    pub fn to_builder(&self) -> ClientBuilder {
        let Parts { settings, transport, timer } = &*self.0;
        ClientBuilder {
            settings: settings.clone(),
            transport: Some(transport.clone()),
            timer: Some(timer.clone()),
        }
    }

    pub fn base_url(&self) -> &str {
        &self.0.settings.base_url
    }

    pub fn limits(&self) -> &Limits {
        &self.0.settings.limits
    }

    /// The waits of the retry policy, for whatever retries by itself.
    pub(crate) fn backoff(&self, options: &CallOptions) -> Backoff {
        retry::Retries::new(&self.0.settings.retry, options.retry.as_ref(), "GET", self.timer().now()).backoff
    }

    pub fn timer(&self) -> &dyn Timer {
        &*self.0.timer
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").field("base_url", &url::shown(self.base_url())).finish_non_exhaustive()
    }
}
