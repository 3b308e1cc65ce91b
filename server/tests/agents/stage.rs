//! A server on a real socket, workers with a scripted model, and short ways to talk to them.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tavern_embedded::Embedded;
use tavern_engine::{
    Platform, id::*, model::*, provider::ModelSource, remote::*, session::SessionOptions, tool::*,
};
use tavern_kit::{Answer, Client, RawRequest, RetryPolicy};
use tavern_server::*;
use tokio::task::JoinHandle;

pub const KEY: &str = "the-backends-key";
pub const SECRET: &str = "0123456789abcdef0123456789abcdef";
pub const ALL: [Scope; 5] = [
    Scope::CreateSessions,
    Scope::ReadSessions,
    Scope::WriteSessions,
    Scope::ResolvePermissions,
    Scope::CallModels,
];

pub struct Stage {
    pub url: String,
    pub store: RuntimeStore,
    pub charges: Arc<AtomicUsize>,
}

/// It charges for `pay`, hangs for `hang`, fails for `fail`, and otherwise echoes.
struct Parrot;

impl Model for Parrot {
    fn name(&self) -> &str {
        "parrot"
    }

    fn provider(&self) -> &str {
        "test"
    }

    fn stream(&self, request: ModelRequest) -> ModelStream {
        let charge = ContentBlock::ToolCall(ToolCall::new(ToolUseId::new("a").unwrap(), "charge", json!({})));
        let lines = match &*request.messages.last().unwrap().text() {
            "pay" => vec![Ok(ModelEvent::Finished { reason: None, usage: None, content: vec![charge] })],
            "hang" => vec![Ok(ModelEvent::Text("Well".into()))],
            "fail" => vec![Err(ModelError::new(FailureCode::Quota, "account 42 is spent"))],
            text => vec![Ok(ModelEvent::Text(format!("<{text}>"))), Ok(ModelEvent::finished())],
        };
        Box::pin(stream::iter(lines).chain(stream::pending()))
    }
}

impl Stage {
    pub async fn new(store: RuntimeStore, options: AgentServerOptions) -> Self {
        let hosting = Hosting {
            store: store.clone(),
            options: AgentServerOptions { tokens: Tokens::new(SECRET).ok(), ..options },
        };
        let options = Options {
            address: ([127, 0, 0, 1], 0).into(),
            key: Some(KEY.into()),
            hosting: Some(hosting),
            ..Default::default()
        };
        let server = Server::bind(Embedded::open(Default::default()).unwrap(), options).await.unwrap();
        let url = server.url();
        tokio::spawn(server.serve(std::future::pending()));
        Self { url, store, charges: Arc::default() }
    }

    pub async fn in_memory(options: AgentServerOptions) -> Self {
        Self::new(RuntimeStore::memory().unwrap(), options).await
    }

    /// Cancelling the token drains it.
    pub fn worker(&self, options: WorkerOptions) -> (CancellationToken, JoinHandle<()>) {
        let charges = self.charges.clone();
        let charge =
            move |_: Value, _| std::future::ready(Ok(charges.fetch_add(1, Ordering::SeqCst).to_string()));
        let mut session = SessionOptions { source: ModelSource::injected(Parrot), ..Default::default() };
        session.toolbox.tools.custom = vec![
            Tool::define(ToolDefinition::new("charge", "Pays", json!({ "type": "object" })), charge).unwrap(),
        ];
        let worker =
            AgentWorker::new(self.store.clone(), move |_| std::future::ready(Ok(session.clone())), options)
                .unwrap();
        let stop = CancellationToken::new();
        (stop.clone(), tokio::spawn(worker.run(stop.cancelled_owned())))
    }

    pub fn client_with(&self, token: &str) -> AgentClient {
        AgentClient::new(Client::builder(&self.url).api_key(token)).unwrap().with_attempts(1)
    }

    pub fn client(&self, tenant: &str) -> AgentClient {
        self.client_with(&token(tenant, "ann", &ALL, 60_000))
    }

    pub async fn fetch(&self, token: &str, request: RawRequest) -> Answer {
        let once = RetryPolicy { max_retries: Some(0), ..Default::default() };
        Client::builder(&self.url)
            .api_key(token)
            .retry(once)
            .build()
            .unwrap()
            .fetch(request, &Default::default())
            .await
            .unwrap()
    }

    pub async fn json(&self, token: &str, request: RawRequest) -> (u16, Value) {
        let mut answer = self.fetch(token, request).await;
        (answer.status, serde_json::from_slice(&answer.bytes().await.unwrap()).unwrap())
    }
}

pub fn token(tenant: &str, subject: &str, scopes: &[Scope], life_ms: i64) -> String {
    let expires_at = Platform::shared().unwrap().now_ms().checked_add_signed(life_ms);
    Tokens::new(SECRET)
        .unwrap()
        .mint(Principal { expires_at, ..Principal::new(tenant, subject, scopes) })
        .unwrap()
}

pub fn command(kind: &str, data: Value) -> RawRequest {
    let id = CommandId::generate(&Platform::shared().unwrap());
    RawRequest::post(
        "/v1/agent/commands",
        &json!({ "protocolVersion": 1, "commandId": id, "type": kind, "data": data }),
    )
}

pub fn events_of(id: &SessionId) -> RawRequest {
    RawRequest::get(format!("/v1/agent/sessions/{id}/events"))
}

pub async fn soon<T>(work: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(60), work).await.expect("it should not hang")
}

/// The events that follow `after`, as JSON, up to and with the first of that type.
pub async fn until(client: &AgentClient, id: &SessionId, after: u64, kind: &str) -> Vec<Value> {
    let (mut follower, mut seen) = (client.events(id, after), Vec::new());
    loop {
        for event in
            soon(follower.next_batch()).await.unwrap().unwrap_or_else(|| panic!("no {kind} in {seen:#?}"))
        {
            seen.push(json!(event));
            if seen.last().is_some_and(|last| last["type"] == kind || last["data"]["type"] == kind) {
                return seen;
            }
        }
    }
}

pub fn cursor(events: &[Value]) -> u64 {
    events.last().unwrap()["sequence"].as_u64().unwrap()
}

pub async fn texts(client: &AgentClient, id: &SessionId) -> Vec<String> {
    client.read_session(id).await.unwrap().messages.iter().map(|message| message.text()).collect()
}

pub async fn state_becomes(client: &AgentClient, id: &SessionId, state: RouteState) {
    soon(async {
        while client.read_session(id).await.unwrap().session.state != state {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    })
    .await;
}
