//! One connection to a server, through rmcp.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::PathBuf,
    sync::{Arc, Mutex, OnceLock},
    time::Duration,
};

use rmcp::{
    ClientHandler, Peer, RoleClient, ServiceError,
    model::{
        CallToolRequest, CallToolRequestParams, ClientConfig, Implementation, ListToolsRequest,
        PaginatedRequestParams, ProgressNotificationParam, ProgressToken, ProtocolVersion,
    },
    serve_client,
    service::{
        ClientInitializeError, NotificationContext, PeerRequestOptions, RunningServiceCancellationToken,
    },
};
use tavern_kit::Json;
use tokio::{task::JoinHandle, time::timeout};
use tokio_util::sync::CancellationToken;

use super::{McpTimeouts, http::HttpClient, stdio::ServerProcess};
use crate::{
    platform::lock,
    tool::{Mask, ToolContext},
};

const MOST_TOOLS: usize = 10_000;
const FAREWELL: Duration = Duration::from_secs(1);

pub(super) enum Endpoint {
    Stdio { command: String, args: Vec<String>, env: BTreeMap<String, String>, cwd: Option<PathBuf> },
    Http(HttpClient),
}

/// What keeps a connection alive. It can be closed however far it got.
#[derive(Default)]
pub(super) struct Link {
    process: Option<ServerProcess>,
    service: Option<(RunningServiceCancellationToken, JoinHandle<()>)>,
    shared: Arc<Shared>,
}

/// What calls go through.
#[derive(Clone)]
pub(super) struct Connection {
    peer: Peer<RoleClient>,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    calls: Mutex<HashMap<ProgressToken, ToolContext>>,
    stopped: CancellationToken,
    /// Fires later, once `epitaph` says why.
    explained: CancellationToken,
    epitaph: OnceLock<String>,
}

struct Listener(Arc<Shared>);

impl ClientHandler for Listener {
    fn get_info(&self) -> ClientConfig {
        let us = Implementation::new("tavern-kit", env!("CARGO_PKG_VERSION"));
        ClientConfig::new(Default::default(), us)
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
    }

    async fn on_progress(&self, report: ProgressNotificationParam, _: NotificationContext<RoleClient>) {
        let Some(call) = lock(&self.0.calls).get(&report.progress_token).cloned() else { return };
        call.progress(report.message.unwrap_or_else(|| match report.total {
            Some(total) => format!("{} of {total}", report.progress),
            None => report.progress.to_string(),
        }));
    }
}

impl Link {
    /// Gives the server's tools as it describes them.
    pub async fn open(
        &mut self,
        endpoint: &Endpoint,
        limits: McpTimeouts,
        mask: Mask,
    ) -> Result<(Connection, Vec<Json>), String> {
        let (listener, limit) = (Listener(self.shared.clone()), Duration::from_millis(limits.handshake_ms));
        let greeted = match endpoint {
            Endpoint::Stdio { command, args, env, cwd } => {
                let (process, pipes) = ServerProcess::spawn(command, args, env, cwd.as_deref(), mask)?;
                self.process = Some(process);
                timeout(limit, serve_client(listener, pipes)).await
            }
            Endpoint::Http(client) => timeout(limit, serve_client(listener, client.transport())).await,
        };
        let service =
            greeted.map_err(|_| format!("did not answer within {limit:?}"))?.map_err(
                |fault| match fault {
                    ClientInitializeError::TransportError { error, .. } => {
                        format!("could not be reached: {}", error.error)
                    }
                    ClientInitializeError::ConnectionClosed(_) => {
                        "closed the connection before it answered".into()
                    }
                    fault => format!("failed the handshake: {fault}"),
                },
            )?;
        let connection = Connection { peer: service.peer().clone(), shared: self.shared.clone() };
        let stopped = self.shared.stopped.clone().drop_guard();
        let stop = service.cancellation_token();
        self.service = Some((stop, tokio::spawn(async move { drop((service.waiting().await, stopped)) })));

        let limit = Duration::from_millis(limits.list_ms);
        let listed = timeout(limit, connection.list_tools()).await;
        let tools = listed.map_err(|_| format!("did not list its tools within {limit:?}"))??;
        Ok((connection, tools))
    }

    pub async fn lost(&mut self) {
        match &mut self.process {
            Some(process) => drop(self.shared.stopped.run_until_cancelled(process.exited()).await),
            None => self.shared.stopped.cancelled().await,
        }
    }

    /// Gives `cause`, with what the process has to add.
    pub async fn close(self, mut cause: String) -> String {
        self.shared.stopped.cancel();
        if let Some((stop, task)) = self.service {
            stop.cancel();
            timeout(FAREWELL, task).await.ok();
        }
        if let Some(process) = self.process {
            cause += &process.end().await;
        }
        self.shared.epitaph.get_or_init(|| cause.clone());
        self.shared.explained.cancel();
        cause
    }
}

impl Connection {
    pub fn is_lost(&self) -> bool {
        self.shared.stopped.is_cancelled()
    }

    /// Sends the call once, and tells the server if it is given up.
    pub async fn call(&self, name: &str, context: &ToolContext) -> Result<Json, String> {
        let arguments = context.call().args().as_object().cloned().unwrap_or_default();
        let request =
            CallToolRequest::new(CallToolRequestParams::new(name.to_owned()).with_arguments(arguments));
        let answered = async {
            let options = PeerRequestOptions::no_options();
            let mut sent = self.peer.send_cancellable_request(request.into(), options).await?;
            lock(&self.shared.calls).insert(sent.progress_token.clone(), context.clone());
            let answer = context.cancel().run_until_cancelled(&mut sent.rx).await;
            lock(&self.shared.calls).remove(&sent.progress_token);
            match answer {
                Some(answer) => answer.unwrap_or(Err(ServiceError::TransportClosed)),
                None => sent.cancel(None).await.and(Err(ServiceError::Cancelled { reason: None })),
            }
        };
        let fault = match answered.await {
            Ok(answer) => return serde_json::to_value(answer).map_err(|fault| fault.to_string()),
            Err(fault @ ServiceError::McpError(_)) => return Err(describe(fault)),
            Err(fault) => fault,
        };
        // A broken pipe comes before the exit status, which tells more.
        if timeout(FAREWELL / 4, self.shared.stopped.cancelled()).await.is_ok() {
            self.shared.explained.cancelled().await;
        }
        let cause = self.shared.epitaph.get().cloned().unwrap_or_else(|| describe(fault));
        Err(format!("{cause}\nThe call is not sent again. It may or may not have taken effect."))
    }

    /// As JSON, so that one malformed tool does not cost the others.
    async fn list_tools(&self) -> Result<Vec<Json>, String> {
        let (mut tools, mut cursors, mut cursor) = (Vec::new(), HashSet::new(), None);
        let has_tools = self.peer.peer_info().is_some_and(|server| server.capabilities.tools.is_some());
        loop {
            let request = ListToolsRequest::with_param(PaginatedRequestParams::default().with_cursor(cursor));
            let mut page = match self.peer.send_request(request.into()).await {
                Ok(page) => serde_json::to_value(page).map_err(|fault| fault.to_string())?,
                Err(ServiceError::McpError(_)) if !has_tools => return Ok(tools),
                Err(fault) => return Err(describe(fault)),
            };
            tools.append(page.get_mut("tools").and_then(Json::as_array_mut).ok_or("sent no list of tools")?);
            if tools.len() > MOST_TOOLS {
                return Err(format!("lists more than {MOST_TOOLS} tools"));
            }
            cursor = page["nextCursor"].as_str().filter(|next| !next.is_empty()).map(str::to_owned);
            if cursor.as_ref().is_none_or(|next| !cursors.insert(next.clone())) {
                return Ok(tools);
            }
        }
    }
}

fn describe(fault: ServiceError) -> String {
    match fault {
        ServiceError::McpError(error) => format!("answered with error {}: {}", error.code.0, error.message),
        ServiceError::TransportSend(error) => format!("failed: {}", error.error),
        ServiceError::TransportClosed => "was disconnected".into(),
        fault => format!("failed: {fault}"),
    }
}
