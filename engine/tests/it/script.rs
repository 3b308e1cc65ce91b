//! A model that says what it is told to, and short ways to drive a session.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
    time::Duration,
};

use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tavern_engine::{
    event::*,
    id::ToolUseId,
    model::*,
    permission::{Approval, Approver},
    provider::ModelSource,
    session::*,
    tool::*,
};

/// What a model streams. Without an ending, it then hangs.
pub type Lines = Vec<Result<ModelEvent, ModelError>>;

#[derive(Clone)]
pub struct Script {
    name: &'static str,
    answer: Arc<dyn Fn(&ModelRequest) -> Lines + Send + Sync>,
    requests: Arc<Mutex<Vec<ModelRequest>>>,
}

impl Script {
    pub fn by(answer: impl Fn(&ModelRequest) -> Lines + Send + Sync + 'static) -> Self {
        Self { name: "script", answer: Arc::new(answer), requests: Arc::default() }
    }

    /// After these replies it says `ok`.
    pub fn new(replies: impl IntoIterator<Item = Lines>) -> Self {
        let replies = Mutex::new(VecDeque::from_iter(replies));
        Self::by(move |_| replies.lock().unwrap().pop_front().unwrap_or_else(|| say("ok")))
    }

    pub fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    pub fn options(&self) -> SessionOptions {
        SessionOptions { source: ModelSource::injected(self.clone()), ..Default::default() }
    }

    pub fn options_with(&self, tools: impl Into<Vec<Tool>>) -> SessionOptions {
        let mut options = self.options();
        options.toolbox.tools.custom = tools.into();
        options.toolbox.permission.ask_user = approving();
        options
    }

    /// Each has been checked for its pairing.
    pub fn requests(&self) -> Vec<ModelRequest> {
        let requests = self.requests.lock().unwrap().clone();
        requests.iter().for_each(assert_paired);
        requests
    }

    pub fn last_request(&self) -> Vec<String> {
        self.requests().pop().unwrap().messages.iter().map(shown).collect()
    }
}

impl Model for Script {
    fn name(&self) -> &str {
        self.name
    }

    fn provider(&self) -> &str {
        "test"
    }

    fn stream(&self, request: ModelRequest) -> ModelStream {
        let lines = (self.answer)(&request);
        self.requests.lock().unwrap().push(request);
        Box::pin(stream::iter(lines).chain(stream::pending()))
    }
}

pub fn say(text: &str) -> Lines {
    vec![Ok(ModelEvent::Text(text.into())), Ok(ModelEvent::finished())]
}

pub fn hang_after(text: &str) -> Lines {
    vec![Ok(ModelEvent::Text(text.into()))]
}

pub fn fail(code: FailureCode) -> Lines {
    vec![Err(ModelError::new(code, "refused"))]
}

/// Each call is an id, a name and arguments.
pub fn call(calls: &[(&str, &str, Value)]) -> Lines {
    let block = |(id, name, args): &(&str, &str, Value)| {
        ContentBlock::ToolCall(ToolCall::new(ToolUseId::new(id).unwrap(), *name, args.clone()))
    };
    vec![Ok(ModelEvent::Finished { reason: None, usage: None, content: calls.iter().map(block).collect() })]
}

pub fn approving() -> Option<Arc<dyn Approver>> {
    Some(Arc::new(|_, _| async { Ok(Approval::Allow) }))
}

pub fn tool<Work>(definition: ToolDefinition, work: impl Fn(Value) -> Work + Send + Sync + 'static) -> Tool
where
    Work: Future<Output = String> + Send + 'static,
{
    Tool::define(definition, move |args, _| {
        let work = work(args);
        async { Ok(work.await) }
    })
    .unwrap()
}

pub fn pure(name: &str) -> ToolDefinition {
    ToolDefinition::readonly(name, "Looks", json!({ "type": "object" }))
}

pub fn effectful(name: &str) -> ToolDefinition {
    ToolDefinition::new(name, "Acts", json!({ "type": "object" }))
}

pub async fn open(options: SessionOptions) -> Session {
    Session::create(options).await.unwrap()
}

pub async fn turn(session: &Session, prompt: &str) -> TurnReport {
    soon(session.run(TurnRequest { prompt: Some(prompt.into()), ..Default::default() }).unwrap())
        .await
        .unwrap()
}

pub async fn soon<T>(work: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(60), work).await.expect("it should not hang")
}

/// The events, as JSON, up to and with the first of that type.
pub async fn until(events: &mut Events, kind: &str) -> Vec<Value> {
    let mut seen: Vec<Value> = Vec::new();
    while seen.last().is_none_or(|last| last["type"] != kind) {
        seen.push(json!(soon(events.next()).await.unwrap_or_else(|| panic!("no {kind} in {seen:#?}"))));
    }
    seen
}

pub fn kinds(events: &[Value]) -> Vec<&str> {
    events.iter().map(|event| event["type"].as_str().unwrap()).collect()
}

pub fn shown(message: &ModelMessage) -> String {
    let parts = message.content.iter().map(|block| match block {
        ContentBlock::Text { text } | ContentBlock::ToolResult { text, .. } => text.clone(),
        ContentBlock::ToolCall(call) => format!("{}()", call.name),
        other => json!(other)["type"].to_string(),
    });
    format!("{}: {}", message.role.as_str(), parts.collect::<Vec<_>>().join(" | "))
}

pub fn history(session: &Session) -> Vec<String> {
    session.messages().iter().map(|message| shown(message)).collect()
}

pub fn assert_paired(request: &ModelRequest) {
    let (mut open, mut all): (Vec<&ToolUseId>, Vec<&ToolUseId>) = Default::default();
    for message in &request.messages {
        let results = message.content.iter().filter_map(|block| match block {
            ContentBlock::ToolResult { id, .. } => Some(id),
            _ => None,
        });
        assert_eq!(results.collect::<Vec<_>>(), open, "each call has its one result next: {request:#?}");
        open = message.tool_calls().map(|call| &call.id).collect();
        assert!(open.iter().all(|id| !all.contains(id)), "ids are unique");
        all.extend(&open);
    }
    assert!(open.is_empty());
}
