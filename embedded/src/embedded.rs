use std::sync::Arc;

use tavern_engine::model::{Model, ModelOptions};
use tavern_kit::{
    Client, Runtime,
    portable::BoxFuture,
    transport::{Request, Response, Transport, TransportError},
};
use tokio::sync::watch;

use crate::{
    ApiError, OpenError, Options,
    database::{Access, Database},
    error::Result,
    options::MAX_BODY_BYTES,
    projects::feed,
    routes::{self, Handler},
    turn,
    wire::Call,
};

/// The server, and a [`Transport`] to it. Clones share one instance, which closes when the last of them is
/// dropped and its turns have ended. Its futures run on any executor.
#[derive(Clone)]
pub struct Embedded(Arc<Instance>);

pub(crate) struct Instance {
    pub database: Database,
    pub model: Arc<dyn Model>,
    pub options: Arc<Options>,
    runtime: Runtime,
    closing: watch::Sender<bool>,
}

/// Held by a task that [`Embedded::close`] tells to stop, and then waits for.
pub(crate) struct Closing(watch::Receiver<bool>);

impl Embedded {
    /// A base URL for clients. Only the path and query of a request are read.
    pub const URL: &str = "http://embedded.invalid";

    pub fn open(options: Options) -> Result<Self, OpenError> {
        let from_env = || ModelOptions::default().or_env()?.build();
        let model = options.model.clone().map_or_else(from_env, Ok).map_err(OpenError::Model)?;
        let options = Arc::new(Options { model: Some(model.clone()), ..options });
        let runtime = Runtime::shared().map_err(|cause| OpenError::Thread(std::io::Error::other(cause)))?;
        let database = Database::open(options.clone())?;
        Ok(Self(Arc::new(Instance { database, model, options, runtime, closing: watch::Sender::new(false) })))
    }

    /// A client with the default settings. For others, give this as the transport of a client at [`Self::URL`].
    pub fn client(&self) -> Client {
        let builder = Client::builder(Self::URL).transport(self.clone()).timer(self.0.runtime.clone());
        builder.build().expect("the URL is valid, and the client lacks no part")
    }

    /// Dropping a stream's body cancels its turn. A turn that does not stream goes on without its caller.
    pub async fn answer(&self, request: Request) -> Response {
        self.dispatch(request).await.unwrap_or_else(Into::into)
    }

    /// The most bytes that a request to that path may carry.
    pub fn body_limit(&self, path: &str) -> usize {
        match path {
            "/import/chat" => self.0.options.max_chat_bytes,
            "/import/character" => self.0.options.max_card_bytes.saturating_add(4096).max(MAX_BODY_BYTES),
            _ => MAX_BODY_BYTES,
        }
    }

    /// Cancels the running turns, ends the streams and closes the files. Later requests fail.
    pub async fn close(&self) {
        self.0.closing.send_replace(true);
        self.0.closing.closed().await;
        self.0.database.close().await;
    }

    async fn dispatch(&self, request: Request) -> Result<Response> {
        if *self.0.closing.borrow() {
            return Err(ApiError::closed());
        }
        let after_scheme = request.url.split_once("://").map_or(&*request.url, |(_, rest)| rest);
        let target = after_scheme.find('/').map_or("/", |start| &after_scheme[start..]);
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let (handler, ids) = routes::find(&request.method, path, &self.0.options)?;
        let call = Call::new(ids, query, request.headers, request.body, self.body_limit(path))?;
        let (instance, database) = (self.0.clone(), &self.0.database);
        match handler {
            Handler::Constant(answer) => answer(&self.0.options),
            Handler::Read(read) => database.transact(Access::Read, move |store| read(store, &call)).await,
            Handler::Write(write) => database.transact(Access::Write, move |store| write(store, &call)).await,
            Handler::Turn(begin) => turn::answer(instance, begin, call).await,
            Handler::StreamedTurn(begin) => turn::stream(instance, begin, call).await,
            Handler::EitherTurn(begin) if call.accepts_events() => turn::stream(instance, begin, call).await,
            Handler::EitherTurn(begin) => turn::answer(instance, begin, call).await,
            Handler::Feed => feed::stream(instance, call).await,
        }
    }
}

impl Transport for Embedded {
    fn send(&self, request: Request) -> BoxFuture<'_, Result<Response, TransportError>> {
        Box::pin(async { Ok(self.answer(request).await) })
    }
}

impl Instance {
    /// Starts work that outlives the request's future.
    pub fn spawn<F>(self: Arc<Self>, task: impl FnOnce(Arc<Self>, Closing) -> F)
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let (runtime, closing) = (self.runtime.clone(), Closing(self.closing.subscribe()));
        runtime.handle().spawn(task(self, closing));
    }
}

impl Closing {
    pub async fn requested(&mut self) {
        let _ = self.0.wait_for(|closing| *closing).await;
    }
}
