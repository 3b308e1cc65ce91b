use std::{path::PathBuf, sync::Arc, time::Duration};

use tavern_engine::model::Model;

pub(crate) const MAX_BODY_BYTES: usize = 1024 * 1024;

/// Settings for [`Embedded::open`](crate::Embedded::open).
#[derive(Clone)]
pub struct Options {
    /// Where the data is kept. It is created if need be, and several processes can have it open at once.
    /// With none, everything is in memory and is gone when the server closes.
    pub folder: Option<PathBuf>,
    /// With none, the model that `TAVERN_MODEL_URL` and `TAVERN_MODEL` name, or else the offline stand-in.
    pub model: Option<Arc<dyn Model>>,
    /// On by default. Off, `sessions.respondStream` is 404, as on a real server with its default settings.
    pub streaming: bool,
    /// As `streaming`, for `sessions.respondDryRun`.
    pub dry_run: bool,
    /// How long the model may be silent before its turn fails. Ten minutes by default.
    pub generation_timeout: Duration,
    /// The time between heartbeats on a stream of project events. 15 seconds by default.
    pub heartbeat: Duration,
    /// How long the texts of a temporary conversation outlive its end. A minute by default.
    pub purge_delay: Duration,
    /// The largest card for `imports.character`, as compact JSON. 200,000 bytes by default.
    pub max_card_bytes: usize,
    /// The largest request to `imports.chat`. 1 MiB by default, as for any other request.
    pub max_chat_bytes: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            folder: None,
            model: None,
            streaming: true,
            dry_run: true,
            generation_timeout: Duration::from_secs(600),
            heartbeat: Duration::from_secs(15),
            purge_delay: Duration::from_secs(60),
            max_card_bytes: 200_000,
            max_chat_bytes: MAX_BODY_BYTES,
        }
    }
}
