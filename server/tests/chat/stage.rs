//! The embedded backend with a model and a network that do as a test says.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use futures_util::{StreamExt, stream};
use serde_json::Value;
use tavern_embedded::{Embedded, Options};
use tavern_engine::model::{Model, ModelEvent, ModelRequest, ModelStream, Role};
use tavern_kit::{
    Client, ClientBuilder, Runtime, Timeouts, Timer,
    api::*,
    chat::ChatOptions,
    portable::BoxFuture,
    transport::{Body, Bytes, Failure, Headers, Request, Response, Transport, TransportError},
};
use tavern_server::Server;
use tokio::sync::{Semaphore, mpsc};

/// Answers `TEXT` with `Re: TEXT`. To one that begins with "hold" it says `Re: `, and the rest when it is let go.
/// To one that begins with "slow" it waits a moment before each piece.
pub struct Echo(Arc<Semaphore>);

impl Model for Echo {
    fn name(&self) -> &str {
        "echo"
    }

    fn provider(&self) -> &str {
        "test"
    }

    fn stream(&self, request: ModelRequest) -> ModelStream {
        let said =
            request.messages.iter().rfind(|message| message.role == Role::User).unwrap().text().to_string();
        let (gate, holds, is_slow) = (self.0.clone(), said.starts_with("hold"), said.starts_with("slow"));
        let pieces: Vec<_> =
            ["Re: "].into_iter().chain(said.split_inclusive(' ')).map(str::to_owned).collect();
        let events = pieces.into_iter().map(ModelEvent::Text).chain([ModelEvent::finished()]);
        Box::pin(stream::iter(events.enumerate()).then(move |(index, event)| {
            let gate = gate.clone();
            async move {
                if holds && index == 1 {
                    gate.acquire().await.unwrap().forget();
                } else if is_slow {
                    Runtime::shared().unwrap().sleep(Duration::from_millis(3)).await;
                }
                Ok(event)
            }
        }))
    }
}

/// Makes every wait twenty times shorter.
pub struct Hurried;

impl Timer for Hurried {
    fn sleep(&self, duration: Duration) -> BoxFuture<'static, ()> {
        Runtime::shared().unwrap().sleep(duration / 20)
    }

    fn now(&self) -> Duration {
        Runtime::shared().unwrap().now()
    }
}

/// Its waits are short, and it has no time limits that a busy machine could run into.
pub fn hurried(url: &str) -> ClientBuilder {
    Client::builder(url).timer(Hurried).timeouts(Timeouts {
        connect_ms: Some(0),
        first_byte_ms: Some(0),
        idle_ms: Some(0),
    })
}

pub fn patient(options: ChatOptions) -> ChatOptions {
    ChatOptions { confirm_within_ms: Some(u32::MAX), ..options }
}

pub enum Fate {
    Pass,
    /// The request breaks off before it reaches the server.
    Lose,
    /// The server's answer is changed.
    Alter(Box<dyn FnOnce(Body) -> Body + Send>),
    /// The server is not asked.
    Answer(Response),
}

type Rule = Box<dyn FnMut(&Request) -> Fate + Send>;

#[derive(Clone)]
pub struct Stage {
    pub embedded: Embedded,
    gate: Arc<Semaphore>,
    rule: Arc<Mutex<Rule>>,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Stage {
    pub fn new() -> Self {
        Self::with(Options::default())
    }

    pub fn with(options: Options) -> Self {
        let gate = Arc::new(Semaphore::new(0));
        let embedded =
            Embedded::open(Options { model: Some(Arc::new(Echo(gate.clone()))), ..options }).unwrap();
        Self {
            embedded,
            gate,
            rule: Arc::new(Mutex::new(Box::new(|_| Fate::Pass))),
            requests: Arc::default(),
        }
    }

    /// A client whose requests meet the rule, and are recorded.
    pub fn client(&self) -> Client {
        hurried(Embedded::URL).transport(self.clone()).build().unwrap()
    }

    pub fn rule(&self, rule: impl FnMut(&Request) -> Fate + Send + 'static) {
        *self.rule.lock().unwrap() = Box::new(rule);
    }

    /// Lets one held reply finish.
    pub fn let_go(&self) {
        self.gate.add_permits(1);
    }

    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }

    /// The last part of the path of each POST since the last call.
    pub fn take_writes(&self) -> Vec<String> {
        let writes = self.take_requests().into_iter().filter(|request| request.method == "POST");
        writes.map(|request| request.url.rsplit('/').next().unwrap().into()).collect()
    }

    pub async fn session(&self) -> ChatOptions {
        patient(ChatOptions::session(
            self.embedded.client().sessions().create(Default::default()).await.unwrap().id,
        ))
    }

    pub async fn conversation(&self) -> ChatOptions {
        let session_id = self.session().await.session_id.unwrap();
        patient(ChatOptions::conversation(conversation_of(&self.embedded.client(), &session_id).await))
    }

    /// A turn by another client.
    pub async fn respond(&self, chat: &ChatOptions, text: &str) -> tavern_kit::Result<()> {
        let client = self.embedded.client();
        if let Some(id) = &chat.session_id {
            return client
                .sessions()
                .respond(id, SessionRespondFields { message: text.into(), ..Default::default() })
                .await
                .map(drop);
        }
        let message = TemporaryConversationMessageInput {
            role: TemporaryConversationMessageRole::User,
            content: text.into(),
        };
        let input = TemporaryConversationRespondInput { input_message: Some(message), ..Default::default() };
        client
            .temporary_conversations()
            .respond(chat.conversation_id.as_ref().unwrap(), input)
            .await
            .map(drop)
    }

    /// The id and the content of every message that the server has saved.
    pub async fn saved(&self, chat: &ChatOptions) -> Vec<(String, String)> {
        let client = self.embedded.client();
        if let Some(id) = &chat.session_id {
            let floors: Vec<_> = client.sessions().timeline(id, Default::default()).items().collect().await;
            let messages = floors.into_iter().flat_map(|floor| floor.unwrap().messages);
            return messages.map(|message| (message.id, message.content)).collect();
        }
        let transcript = client
            .temporary_conversations()
            .get_transcript(chat.conversation_id.as_ref().unwrap())
            .await
            .unwrap();
        let answered = transcript
            .floors
            .into_iter()
            .filter(|floor| floor.pages.iter().any(|page| page.page_kind.as_str() == "output"));
        let messages = answered
            .flat_map(|floor| floor.pages)
            .filter(|page| page.is_active)
            .flat_map(|page| page.messages);
        messages.map(|message| (message.id, message.content)).collect()
    }
}

impl Transport for Stage {
    fn send(&self, request: Request) -> BoxFuture<'_, Result<Response, TransportError>> {
        self.requests.lock().unwrap().push(request.clone());
        let fate = self.rule.lock().unwrap()(&request);
        Box::pin(async move {
            match fate {
                Fate::Pass => Ok(self.embedded.answer(request).await),
                Fate::Lose => Err(broken()),
                Fate::Alter(alter) => {
                    let response = self.embedded.answer(request).await;
                    Ok(Response { body: alter(response.body), ..response })
                }
                Fate::Answer(response) => Ok(response),
            }
        })
    }
}

pub fn broken() -> TransportError {
    TransportError::new(Failure::Interrupted, "connection reset")
}

/// The server does all its work, and none of its answer arrives.
pub fn lose_answer() -> Fate {
    Fate::Alter(Box::new(|body| {
        Box::pin(stream::once(async { Err(body.count().await).map_err(|_| broken()) }))
    }))
}

pub fn json(status: u16, body: Value) -> Fate {
    let headers = Headers::from_iter([("content-type", "application/json")]);
    Fate::Answer(Response { status, headers, body: Box::pin(stream::iter([Ok(body.to_string().into())])) })
}

/// A stream of events whose reads the test gives one by one.
pub fn events() -> (mpsc::UnboundedSender<String>, Fate) {
    let (sender, mut receiver) = mpsc::unbounded_channel::<String>();
    let body = stream::poll_fn(move |context| receiver.poll_recv(context)).map(|read| Ok(Bytes::from(read)));
    let headers = Headers::from_iter([("content-type", "text/event-stream")]);
    (sender, Fate::Answer(Response { status: 200, headers, body: Box::pin(body) }))
}

pub fn event(name: &str, data: Value) -> String {
    format!("event: {name}\ndata: {data}\n\n")
}

/// Gives the next POST this fate.
pub fn next_write(fate: Fate) -> impl FnMut(&Request) -> Fate + Send + 'static {
    let mut fate = Some(fate);
    move |request| fate.take_if(|_| request.method == "POST").unwrap_or(Fate::Pass)
}

pub async fn conversation_of(client: &Client, session_id: &str) -> String {
    let input = TemporaryConversationCreateInput { purpose: "test".into(), ..Default::default() };
    client.sessions().create_temporary_conversation(session_id, input).await.unwrap().id
}

/// Serves it until the test ends.
pub async fn serve(embedded: &Embedded) -> std::net::SocketAddr {
    let options = tavern_server::Options { address: ([127, 0, 0, 1], 0).into(), ..Default::default() };
    let server = Server::bind(embedded.clone(), options).await.unwrap();
    let address = server.address();
    tokio::spawn(server.serve(std::future::pending()));
    address
}
