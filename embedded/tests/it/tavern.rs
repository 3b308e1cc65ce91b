//! The server as the wire shows it. Every answer in every test has its form checked here.

use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex},
    time::Duration,
};

use futures_util::{StreamExt, TryStreamExt};
pub use serde_json::{Value, json};
use tavern_embedded::Embedded;
pub use tavern_embedded::Options;
use tavern_kit::{
    api::operations,
    call::Operation,
    transport::{Body, Request, Response},
};

use crate::form;
pub use crate::puppet::*;

pub const PATIENCE: Duration = Duration::from_secs(60);

pub struct Tavern {
    pub embedded: Embedded,
    pub model: Arc<Puppet>,
    /// The operations that have succeeded.
    pub answered: Mutex<BTreeSet<String>>,
}

impl Tavern {
    pub fn new() -> Self {
        Self::with(Options::default())
    }

    pub fn with(options: Options) -> Self {
        let model = Puppet::new();
        let embedded = Embedded::open(Options { model: Some(model.clone()), ..options }).unwrap();
        Self { embedded, model, answered: Mutex::default() }
    }

    /// `input` has the values of the route's placeholders and the query's or body's fields, by their wire names.
    pub async fn send(&self, name: &str, input: Value, headers: &[(&str, &str)]) -> Response {
        let mut request = request(operation(name), input);
        headers.iter().for_each(|(name, value)| request.headers.set(name, value));
        let response = self.embedded.answer(request).await;
        if response.status < 300 {
            self.answered.lock().unwrap().insert(name.into());
        }
        response
    }

    pub async fn call(&self, name: &str, input: Value) -> (u16, Value) {
        let response = self.send(name, input, &[]).await;
        assert_eq!(response.headers.media_type(), "application/json");
        let (status, body) = (response.status, serde_json::from_str(&text(response).await).unwrap());
        if status < 300 {
            form::check_answer(operation(name), &body)
        } else {
            form::check_error(&body)
        }
        (status, body)
    }

    /// The result, out of its envelope.
    pub async fn ok(&self, name: &str, input: Value) -> Value {
        let (status, body) = self.call(name, input).await;
        assert!(status < 300, "{name}: {body}");
        body.get("data").unwrap_or(&body).clone()
    }

    pub async fn id(&self, name: &str, input: Value) -> Value {
        self.ok(name, input).await["id"].take()
    }

    /// `expected` is a status and a code, such as `404 not_found`.
    pub async fn refuses(&self, name: &str, input: Value, expected: &str) -> Value {
        let (status, mut body) = self.call(name, input.clone()).await;
        let code = body["error"]["code"].as_str().unwrap_or_default();
        assert_eq!(format!("{status} {code}"), expected, "{name} with {input:.200}: {body}");
        body["error"].take()
    }

    pub async fn stream(&self, name: &str, input: Value) -> Events {
        Events::of(self.send(name, input, &[("accept", "text/event-stream")]).await)
    }

    /// A session whose character greets with "Hello", and then has a turn for each message.
    pub async fn session(&self, messages: &[&str]) -> Value {
        let payload =
            json!({ "name": "Ira", "first_mes": "Hello", "alternate_greetings": ["Welcome, {{user}}"] });
        let id = self.ok("imports.character", json!({ "payload": payload })).await["session"]["id"].take();
        for message in messages {
            self.say(&id, message).await;
        }
        id
    }

    pub async fn say(&self, session_id: &Value, message: &str) -> Value {
        self.ok("sessions.respond", json!({ "session_id": session_id, "message": message })).await
    }

    /// A turn that has said "Once ", and waits for the model's release to say "more".
    pub async fn stalled(&self, session_id: &Value) -> (Value, Events) {
        self.model.will([say("Once "), Step::Wait, say("more")]);
        let mut events = self
            .stream("sessions.respondStream", json!({ "session_id": session_id, "message": "Tell" }))
            .await;
        let floor_id = events.until("start").await["floor_id"].take();
        events.until("chunk").await;
        (floor_id, events)
    }

    pub async fn floors(&self, session_id: &Value) -> Value {
        self.ok("sessions.timeline", json!({ "session_id": session_id, "limit": 200 })).await["floors"].take()
    }

    /// What the main branch says.
    pub async fn story(&self, session_id: &Value) -> Vec<Value> {
        each(&self.floors(session_id).await, "messages").iter().flat_map(|all| each(all, "content")).collect()
    }

    /// Asks until the result has that value at that JSON pointer.
    pub async fn wait_for(&self, name: &str, input: Value, pointer: &str, expected: Value) -> Value {
        let asking = async {
            loop {
                let result = self.ok(name, input.clone()).await;
                if result.pointer(pointer) == Some(&expected) {
                    return result;
                }
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
        };
        tokio::time::timeout(PATIENCE, asking)
            .await
            .unwrap_or_else(|_| panic!("{pointer} never became {expected}"))
    }
}

pub struct Events {
    body: Body,
    unread: String,
}

impl Events {
    pub fn of(response: Response) -> Self {
        assert_eq!(
            (response.status, response.headers.get("content-type")),
            (200, Some("text/event-stream; charset=utf-8"))
        );
        assert_eq!(response.headers.get("cache-control"), Some("no-cache, no-transform"));
        Self { body: response.body, unread: String::new() }
    }

    /// An event's name and data. A heartbeat is named by its whole line.
    pub async fn next(&mut self) -> Option<(String, Value)> {
        while !self.unread.contains("\n\n") {
            let piece = tokio::time::timeout(PATIENCE, self.body.next()).await.unwrap()?.unwrap();
            self.unread += str::from_utf8(&piece).unwrap();
        }
        let frame: String = self.unread.drain(..self.unread.find("\n\n").unwrap() + 2).collect();
        let (id, name, data) = match frame.trim_end().split('\n').collect::<Vec<_>>()[..] {
            [comment] => return Some((comment.into(), Value::Null)),
            [name, data] => (None, name, data),
            [id, name, data] => (Some(id), name, data),
            _ => panic!("{frame}"),
        };
        let name = name.strip_prefix("event: ").unwrap();
        let data: Value = serde_json::from_str(data.strip_prefix("data: ").unwrap()).unwrap();
        assert_eq!(id, data.get("sequence").map(|sequence| format!("id: {sequence}")).as_deref());
        form::check_event(name, &data);
        Some((name.into(), data))
    }

    pub async fn until(&mut self, wanted: &str) -> Value {
        loop {
            match self.next().await.unwrap_or_else(|| panic!("the stream ended without {wanted}")) {
                (name, data) if name == wanted => return data,
                _ => {}
            }
        }
    }

    pub async fn rest(mut self) -> Vec<(String, Value)> {
        let mut events = Vec::new();
        while let Some(event) = self.next().await {
            events.push(event);
        }
        events
    }
}

/// That member of every item.
pub fn each(list: &Value, key: &str) -> Vec<Value> {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

pub async fn text(response: Response) -> String {
    String::from_utf8(response.body.map_ok(Vec::from).try_concat().await.unwrap()).unwrap()
}

fn operation(name: &str) -> &'static Operation {
    operations().find(|operation| name.ends_with(operation.name) && operation.full_name() == name).unwrap()
}

fn request(operation: &Operation, input: Value) -> Request {
    let plain = |value: &Value| value.as_str().map_or(value.to_string(), Into::into);
    let (mut fields, mut path) = (input.as_object().unwrap().clone(), operation.route.to_owned());
    for name in operation.path_names() {
        let id = fields.shift_remove(&name.replace("Id", "_id")).map_or("none".into(), |id| plain(&id));
        let id = percent_encoding::utf8_percent_encode(&id, percent_encoding::NON_ALPHANUMERIC);
        path = path.replace(&format!("{{{name}}}"), &id.to_string());
    }
    let mut request = Request::new(operation.method, format!("{}{path}", Embedded::URL));
    match operation.input {
        Some(input) if input.in_query => {
            let pairs = fields.iter().map(|(key, value)| (key, plain(value)));
            request.url +=
                &format!("?{}", form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish());
        }
        Some(_) => {
            fields.extend(operation.fixed.map(|(key, value)| (key.to_string(), json!(value))));
            request.headers.set("content-type", "application/json");
            request.body = Some(Value::Object(fields).to_string().into());
        }
        None => {}
    }
    request
}
