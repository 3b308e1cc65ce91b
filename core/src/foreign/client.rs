use std::{collections::HashMap, sync::Arc};

use async_trait::async_trait;

use super::{Answer, Batches, HttpTransport, Result};
use crate::{
    Call, CallOptions, Client, Error, ErrorKind, Json, Limits, LogEntry, Pager, RawRequest, RetryPolicy,
    Timeouts, json_text,
};

/// A connection to one server. Each resource hangs on it as a method, such as `sessions()`.
#[derive(uniffi::Object)]
pub struct TavernClient(pub Client);

/// Each language has a constructor that takes these one by one, with defaults.
#[derive(uniffi::Record)]
pub struct ClientSettings {
    pub base_url: String,
    pub api_key: Option<String>,
    pub headers: HashMap<String, String>,
    pub timeouts: Timeouts,
    pub retry: RetryPolicy,
    pub limits: Limits,
}

/// Gives headers, such as credentials, for each attempt and reconnection.
#[uniffi::export(with_foreign)]
#[async_trait]
pub trait HeaderProvider: Send + Sync {
    /// `rejected` is true when the server has just refused the last ones: a cached token should be renewed.
    async fn headers(&self, rejected: bool) -> Result<HashMap<String, String>>;
}

/// Hears of every attempt.
#[uniffi::export(with_foreign)]
pub trait CallLogger: Send + Sync {
    fn log(&self, entry: LogEntry) -> Result<()>;
}

#[uniffi::export]
impl TavernClient {
    #[uniffi::constructor]
    fn new(
        settings: ClientSettings,
        transport: Arc<dyn HttpTransport>,
        header_provider: Option<Arc<dyn HeaderProvider>>,
        logger: Option<Arc<dyn CallLogger>>,
    ) -> Result<Self> {
        let ClientSettings { base_url, api_key, headers, timeouts, retry, limits } = settings;
        let mut client =
            Client::builder(base_url).transport(transport).timeouts(timeouts).retry(retry).limits(limits);
        if let Some(key) = api_key {
            client = client.api_key(&key);
        }
        for (name, value) in headers {
            client = client.header(&name, &value);
        }
        if let Some(provider) = header_provider {
            client = client.header_provider(move |rejected| {
                let provider = provider.clone();
                async move { Ok(provider.headers(rejected).await?.into_iter().collect()) }
            });
        }
        if let Some(logger) = logger {
            // A logger that throws must not fail the call.
            client = client.logger(move |entry| drop(logger.log(entry)));
        }
        Ok(Self(client.build()?))
    }

    fn base_url(&self) -> String {
        self.0.base_url().to_owned()
    }

    /// A request to any route, with the client's credentials, time limits and retries. It gives an answer for
    /// every status, and renames nothing.
    #[uniffi::method(default(call))]
    fn fetch(&self, request: RawRequest, call: Option<CallOptions>) -> Answer {
        let client = self.0.clone();
        Answer(Batches::new(async move { client.fetch(request, &call.unwrap_or_default()).await }))
    }

    /// As `fetch`, for a route that answers with JSON. A failed status is thrown, and an empty body is null.
    #[uniffi::method(default(call))]
    async fn fetch_json(&self, request: RawRequest, call: Option<CallOptions>) -> Result<Json> {
        let mut answer = self.0.fetch(request, &call.unwrap_or_default()).await?.or_error().await?;
        let body = answer.bytes().await?;
        let not_json = |cause| {
            let message = format!("The answer ({}) is not JSON: {cause}", answer.headers.media_type());
            Error::new(ErrorKind::Decode, message).with(|error| error.status = Some(answer.status))
        };
        Ok(if body.is_empty() { Json::Null } else { json_text::parse(&body).map_err(not_json)? })
    }
}

#[uniffi::remote(Object)]
pub struct Pager;

#[uniffi::export]
impl Pager {
    /// A place in a list, which each call that is given it moves on. `pages` and `items` do that for you.
    #[uniffi::constructor]
    fn start() -> Self {
        Self::default()
    }

    fn has_more(&self) -> bool {
        !self.is_finished()
    }
}

impl<T> Call<T> {
    /// With the arguments that every exported operation takes after its own.
    pub(crate) fn with_foreign(self, options: Option<CallOptions>, pager: Option<Arc<Pager>>) -> Self {
        let call = self.options(options.unwrap_or_default());
        pager.into_iter().fold(call, |call, pager| call.pager(Pager::clone(&pager)))
    }
}
