//! A project's events for good, across any number of connections.

use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};

use crate::{
    Backoff, CallOptions, Client, Error, ErrorInfo, ErrorKind, Result,
    api::{ProjectEventRecord, ProjectsResource, ProjectsStreamEventsQuery},
    arguments::Arguments,
    codec::{JsonText, from_public, to_public},
    portable::BoxStream,
    stream::{Progress, ProjectFrame, ProjectReader},
};

#[derive(Clone, Debug, PartialEq)]
#[allow(clippy::large_enum_variant, reason = "foreign bindings cannot carry a box")]
#[cfg_attr(feature = "uniffi", derive(uniffi::Enum))]
pub enum ProjectUpdate {
    Event {
        event: ProjectEventRecord,
    },
    /// A connection has been made, the first one too.
    Connected,
    /// The connection was lost, or could not be made. Another is tried after a wait.
    Interrupted {
        error: ErrorInfo,
    },
}

impl ProjectsResource {
    /// As [`stream_events`](Self::stream_events), but it reconnects from the last event, with the waits of the
    /// retry policy, and gives no event twice. Silence for the `idle_ms` of the timeouts, by default four
    /// heartbeats, counts as a lost connection. Only an error that no retry would cure ends it.
    pub fn watch_events(
        &self,
        project_id: &str,
        query: ProjectsStreamEventsQuery,
        options: CallOptions,
    ) -> BoxStream<'static, Result<ProjectUpdate>> {
        let arguments = Arguments::new().overlaid(&to_public(&query)).with_text("projectId", project_id);
        let watcher = Watcher::new(&self.0, arguments.json(), options, true);
        let batches = stream::try_unfold(watcher, |mut watcher| async {
            let updates = match watcher.next().await? {
                Watched::Events(events) => events.iter().map(|json| typed(json)).collect::<Result<_>>()?,
                Watched::Connected => vec![ProjectUpdate::Connected],
                Watched::Interrupted(error) => vec![ProjectUpdate::Interrupted { error: error.into_info() }],
            };
            Ok(Some((stream::iter(updates).map(Ok::<_, Error>), watcher))) as Result<_>
        });
        Box::pin(batches.try_flatten())
    }
}

fn typed(json: &[u8]) -> Result<ProjectUpdate> {
    let unreadable =
        |mismatch| Error::new(ErrorKind::Decode, format!("Unexpected project event: {mismatch}"));
    Ok(ProjectUpdate::Event { event: from_public(json).map_err(unreadable)? })
}

/// The watch itself, for a caller that wants JSON text in place of Rust values.
pub struct Watcher {
    client: Client,
    arguments: Arguments,
    options: CallOptions,
    strict: bool,
    reader: Option<ProjectReader>,
    /// The sequence of the last event.
    cursor: Option<u64>,
    backoff: Backoff,
    wait: Option<Duration>,
    /// What ended the connection, held back until its last events have been given.
    ending: Option<Error>,
    has_connected: bool,
}

pub enum Watched {
    /// Each is a [`ProjectEventRecord`] as public JSON.
    Events(Vec<Vec<u8>>),
    Connected,
    Interrupted(Error),
}

impl Watcher {
    /// `arguments` are those of `projects.streamEvents`, and `strict` is as for an `Invocation`.
    pub fn new(client: &Client, arguments: JsonText<'_>, options: CallOptions, strict: bool) -> Self {
        Self {
            client: client.clone(),
            arguments: Arguments::new().overlaid(arguments.0),
            backoff: client.backoff(&options),
            options,
            strict,
            reader: None,
            cursor: None,
            wait: None,
            ending: None,
            has_connected: false,
        }
    }

    pub async fn next(&mut self) -> Result<Watched> {
        loop {
            if let Some(error) = self.ending.take() {
                return self.interrupted(error);
            }
            if self.reader.is_none() {
                return self
                    .connect()
                    .await
                    .map(|()| Watched::Connected)
                    .or_else(|error| self.interrupted(error));
            }
            let events = self.read().await;
            if !events.is_empty() {
                return Ok(Watched::Events(events));
            }
        }
    }

    async fn connect(&mut self) -> Result<()> {
        if let Some(wait) = self.wait.take() {
            self.client.timer().sleep(wait).await;
        }
        if let Some(cursor) = self.cursor {
            self.arguments = self.arguments.with("after", cursor.to_string().as_bytes());
        }
        let mut invocation = self.arguments.invoke(&self.client, "projects.streamEvents", &self.options)?;
        invocation.strict = self.strict;
        // Retrying is done here, where the caller hears of it.
        invocation.options.retry.get_or_insert_default().max_retries = Some(0);
        (self.reader, self.has_connected) = (Some(ProjectReader::open(invocation).await?), true);
        Ok(())
    }

    async fn read(&mut self) -> Vec<Vec<u8>> {
        let (mut events, mut is_alive) = (Vec::new(), false);
        let Some(reader) = &mut self.reader else { return events };
        let reading = reader.read(|frame| {
            let ProjectFrame::Event(event) = frame else {
                is_alive = true;
                return Ok(());
            };
            let sequence = event.get("sequence").and_then(JsonText::parse);
            if sequence.is_none() || sequence > self.cursor {
                self.cursor = self.cursor.max(sequence);
                events.push(event.0.to_vec());
            }
            Ok(())
        });
        self.ending = match reading.await {
            Ok(Progress::More) => None,
            Ok(Progress::Ended) => {
                Some(Error::new(ErrorKind::Incomplete, "The server closed the stream of events"))
            }
            Err(error) => Some(error),
        };
        // A server that accepts and then hangs up has not recovered.
        if is_alive || !events.is_empty() {
            self.backoff = self.client.backoff(&self.options);
        }
        events
    }

    fn interrupted(&mut self, error: Error) -> Result<Watched> {
        // A web page in place of a stream that has worked is a network's login page, and not a wrong URL.
        let is_intercepted = self.has_connected && error.strange_answer.is_some();
        if !is_intercepted && !is_passing(&error) {
            return Err(error);
        }
        let asked = Duration::from_millis(error.retry_after_ms.unwrap_or(0));
        (self.reader, self.wait) = (None, Some(self.backoff.next_wait().max(asked)));
        Ok(Watched::Interrupted(error))
    }
}

/// Whether the same read may succeed later.
pub(crate) fn is_passing(error: &Error) -> bool {
    match error.kind {
        ErrorKind::Network | ErrorKind::Timeout | ErrorKind::Incomplete => true,
        _ if error.code.as_deref() == Some("feature_unavailable") => false,
        // 200 is an error within a stream.
        ErrorKind::Api => matches!(error.status, Some(200 | 408 | 425 | 429 | 500 | 502..=504)),
        _ => false,
    }
}
