//! A transport that gives a case's answer, and keeps what it was sent.

use std::sync::{Arc, Mutex};

use futures_util::stream;
use serde_json::{Value, json};
use tavern_kit::{
    JsonObject,
    portable::BoxFuture,
    transport::{Bytes, Headers, Request, Response, Transport, TransportError},
};

use crate::case::Answer;

pub struct OneAnswer {
    status: u16,
    headers: Headers,
    body: Bytes,
    requests: Mutex<Vec<Value>>,
}

impl OneAnswer {
    pub const URL: &str = "http://localhost:3000";

    pub fn new(answer: &Answer) -> Arc<Self> {
        let (content_type, body) = match (&answer.sse, &answer.body) {
            (Some(events), _) => ("text/event-stream", events.iter().map(frame).collect()),
            (_, Some(body)) => ("application/json", body.to_string()),
            _ => ("application/json", answer.text.clone().unwrap_or_default()),
        };
        let mut headers = Headers::default();
        headers.set("content-type", content_type);
        answer.headers.iter().for_each(|(name, value)| headers.set(name, value));
        Arc::new(Self { status: answer.status, headers, body: body.into(), requests: Mutex::default() })
    }

    /// Each in the form of a case's `request`.
    pub fn requests(&self) -> Vec<Value> {
        self.requests.lock().unwrap().clone()
    }
}

impl Transport for OneAnswer {
    fn send(&self, request: Request) -> BoxFuture<'_, Result<Response, TransportError>> {
        self.requests.lock().unwrap().push(describe(&request));
        let body = Box::pin(stream::iter([Ok(self.body.clone())]));
        Box::pin(async {
            Ok(Response { status: self.status, headers: self.headers.clone(), body: body as _ })
        })
    }
}

fn frame(event: &Value) -> String {
    let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let line = |name| event.get(name).map(|value| format!("{name}: {}\n", plain(value))).unwrap_or_default();
    format!("{}{}data: {}\n\n", line("id"), line("event"), event["data"])
}

fn describe(request: &Request) -> Value {
    let target = request.url.strip_prefix(OneAnswer::URL).unwrap();
    let (path, query) = target.split_once('?').map_or((target, None), |(path, query)| (path, Some(query)));
    let headers = request.headers.iter().map(|(name, value)| (name.to_owned(), json!(value)));
    json!({
        "method": request.method,
        "path": path,
        "query": query.map(query_values),
        "headers": headers.collect::<JsonObject>(),
        "body": request.body.as_ref().map(|body| serde_json::from_slice::<Value>(body).unwrap()),
    })
}

fn query_values(query: &str) -> JsonObject {
    let pairs: Vec<_> = form_urlencoded::parse(query.as_bytes()).collect();
    let values_of = |key| pairs.iter().filter(|pair| &pair.0 == key).map(|pair| &pair.1).collect::<Vec<_>>();
    let members = pairs.iter().map(|(key, _)| match &values_of(key)[..] {
        [only] => (key.to_string(), json!(only)),
        several => (key.to_string(), json!(several)),
    });
    members.collect()
}
