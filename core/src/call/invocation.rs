//! One call of an operation, in terms of JSON text. Nothing here is generic, so an operation adds little more
//! than its description to a binary.

use super::{
    Operation, Pager, Returns,
    target::{fill_route, push_query},
};
use crate::{
    Answer, CallOptions, Client, Error, ErrorKind, Result,
    client::{Handling, url},
    codec::{self, JsonText, Mismatch, Mode, Problem},
    shape::Shape,
    transport::Request,
};

#[derive(Clone)]
pub struct Invocation {
    pub client: Client,
    pub operation: &'static Operation,
    pub options: CallOptions,
    /// Whether a response that does not fit its description is an error, as typed languages need.
    pub strict: bool,
    /// Decides which page of a list is asked for, and learns of the next.
    pub pager: Option<Pager>,
    path: Vec<String>,
    /// In its public spelling.
    input: Vec<u8>,
    file: Option<(&'static str, Vec<u8>)>,
}

impl Invocation {
    /// `path` has a value for each placeholder of the route, and `input` is public JSON, or empty.
    pub fn new(client: &Client, operation: &'static Operation, path: &[&str], input: Vec<u8>) -> Self {
        let (client, path) = (client.clone(), path.iter().map(|&value| value.to_owned()).collect());
        let input = if input.is_empty() { b"{}".into() } else { input };
        Self {
            client,
            operation,
            options: CallOptions::default(),
            strict: true,
            pager: None,
            path,
            input,
            file: None,
        }
    }

    /// From one object of all the arguments by name, as JavaScript gives them.
    pub fn from_arguments(client: &Client, operation: &'static Operation, arguments: &[u8]) -> Result<Self> {
        let path = operation.path_names().map(|name| match JsonText(arguments).get(name) {
            Some(value) => {
                value.parse::<String>().ok_or(Mismatch::from(Problem::Expected("a string")).under(name))
            }
            None => Err(Mismatch::from(Problem::Missing).under(name)),
        });
        let path = path.collect::<Result<Vec<_>, _>>().map_err(|mismatch| operation.refusal(&mismatch))?;
        let input = match operation.input.and_then(|input| input.key) {
            Some(key) => {
                // Or an input that is nested too deep to be found would be taken for none.
                codec::check(arguments, codec::MAX_DEPTH).map_err(|mismatch| operation.refusal(&mismatch))?;
                JsonText(arguments).get(key).map_or(&[][..], |input| input.0)
            }
            None => arguments,
        };
        Ok(Self { path, ..Self::new(client, operation, &[], input.to_vec()) })
    }

    /// Sends a JSON file as the body's member `key`, without building its value in memory.
    pub fn with_file(self, key: &'static str, file: Vec<u8>) -> Self {
        Self { file: Some((key, file)), ..self }
    }

    /// The result as public JSON: `null` for an operation that returns nothing.
    pub async fn value(mut self) -> Result<Vec<u8>> {
        let operation = self.operation;
        let result = async {
            let mut answer = self.send(Handling { whole_body: true, ..Handling::default() }).await?;
            let body = answer.bytes().await?;
            let result = self.read(&body).map_err(|mismatch| {
                let essential = *mismatch.problem() == Problem::MissingEssential;
                let error =
                    answer.unexpected(&format_args!("{mismatch} in {}", operation.full_name()), &body);
                error.with(|error| error.status = if essential { Some(500) } else { error.status })
            })?;
            if let Some(pager) = &self.pager {
                pager.advance(operation, JsonText(&self.input), JsonText(&body), JsonText(&result));
            }
            Ok(result)
        };
        result.await.map_err(|error| operation.blame(error))
    }

    /// A successful answer whose body is a file or a stream of events.
    pub async fn open(&mut self) -> Result<Answer> {
        let operation = self.operation;
        let answer = self.send(Handling::default()).await.map_err(|error| operation.blame(error))?;
        let problem = match (operation.returns, &*answer.headers.media_type()) {
            (Returns::Download, "text/html") => "it is a web page, not a file",
            (Returns::Download, _) => return Ok(answer),
            (_, "text/html" | "application/json") => "it is not a stream of events",
            _ => return Ok(answer),
        };
        Err(operation.blame(answer.refuse(problem).await))
    }

    pub(crate) fn reading(&self) -> Mode<'static> {
        Mode { strict: self.strict, max_depth: self.client.limits().depth(), ..Mode::FROM_WIRE }
    }

    async fn send(&mut self, handling: Handling) -> Result<Answer> {
        let request = self.request()?;
        self.client
            .send(request, &self.options, Handling { generates: self.operation.generates, ..handling })
            .await
    }

    fn request(&mut self) -> Result<Request> {
        let operation = self.operation;
        let wire = self.wire_input().map_err(|mismatch| operation.refusal(&mismatch))?;
        let mut request = Request::new(operation.method, self.path()?);
        if matches!(operation.returns, Returns::RespondStream(_) | Returns::ProjectEvents) {
            request.headers.append("accept", "text/event-stream");
        }
        if let (Some(owner), true) = (&self.options.caller_owner, operation.takes_caller_owner) {
            request.headers.append("x-client-owner-type", owner.owner_type.as_str());
            request.headers.append("x-client-owner-id", &owner.owner_id);
        }
        match operation.input {
            Some(input) if input.in_query => self.write_query(JsonText(&wire), &mut request),
            // Some proxies refuse a DELETE that has a body.
            Some(_) if operation.method == "DELETE" && wire == b"{}" => {}
            Some(_) => request.body = Some(self.body(wire)?.into()),
            None => {}
        }
        request.url = url::join(self.client.base_url(), &request.url);
        Ok(request)
    }

    fn wire_input(&self) -> Result<Vec<u8>, Mismatch> {
        let Some(input) = self.operation.input else { return Ok(Vec::new()) };
        let mode =
            Mode { in_query: input.in_query, max_depth: self.client.limits().depth(), ..Mode::TO_WIRE };
        let named = |mismatch: Mismatch| input.key.into_iter().fold(mismatch, Mismatch::under);
        let mut wire = codec::transcode(input.shape, &self.input, mode).map_err(named)?;
        if let Some((key, value)) = self.operation.fixed {
            let comma = if wire == b"{}" { "" } else { "," };
            wire.splice(1..1, format!("\"{key}\":\"{value}\"{comma}").into_bytes());
        }
        Ok(wire)
    }

    fn path(&self) -> Result<String> {
        let from_input = &mut |name: &str| JsonText(&self.input).get(name)?.text();
        match self.operation.scoped_route {
            Some(route) if route.split(['{', '}']).nth(1).and_then(&mut *from_input).is_some() => {
                fill_route(route, from_input)
            }
            _ => {
                let mut values = self.path.iter().cloned();
                fill_route(self.operation.route, &mut |_| values.next())
            }
        }
    }

    fn write_query(&self, wire: JsonText<'_>, request: &mut Request) {
        let position = self.pager.as_ref().and_then(Pager::position);
        for (key, value) in wire.members() {
            let key = &*String::from_utf8_lossy(key);
            if self.operation.input_fields().iter().any(|field| field.marks.header && field.names.wire == key)
            {
                request.headers.append(key, &value.to_plain_text());
            } else if position.as_ref().is_none_or(|(paging_key, _)| *paging_key != key) {
                push_query(&mut request.url, key, value);
            }
        }
        if let Some((key, value)) = &position {
            push_query(&mut request.url, key, JsonText(value));
        }
    }

    fn body(&mut self, wire: Vec<u8>) -> Result<Vec<u8>> {
        let Some((key, mut file)) = self.file.take() else { return Ok(wire) };
        let refusal =
            |mismatch: Mismatch| Error::invalid_input(format!("The file cannot be sent: {mismatch}"));
        let value = codec::check(&file, self.client.limits().depth()).map_err(refusal)?;
        let start = value.0.as_ptr().addr() - file.as_ptr().addr();
        // In place, so that a large file is in memory once.
        file.reserve_exact(wire.len() + key.len() + 8);
        file.splice(..start, format!("{{\"{key}\":").into_bytes());
        for (other, value) in JsonText(&wire).members().filter(|member| member.0 != key.as_bytes()) {
            file.extend([b",\"", other, b"\":", value.0].concat());
        }
        file.push(b'}');
        Ok(file)
    }

    fn read(&self, body: &[u8]) -> Result<Vec<u8>, Mismatch> {
        let (at, mode) = (self.operation.at, Mode { call_input: JsonText(&self.input), ..self.reading() });
        let missing =
            || at.rsplit('.').filter(|key| !key.is_empty()).fold(Problem::Missing.into(), Mismatch::under);
        let is_api = || {
            body.is_empty()
                || codec::check(body, mode.max_depth)
                    .is_ok_and(|json| json.is_object() && json.get("error").is_none())
        };
        let Returns::Value(shape) = self.operation.returns else {
            return if is_api() {
                Ok(b"null".into())
            } else {
                Err(Problem::Refused("it is not from the API").into())
            };
        };
        let found = if body.is_empty() { None } else { codec::transcode_at(at, shape, body, mode)? };
        match (found, shape) {
            (Some(_), Shape::Record(record))
                if at.is_empty() && !codec::knows_a_key(record, JsonText(body)) =>
            {
                Err(Problem::Refused("it has none of the fields").into())
            }
            (Some(result), _) => Ok(result),
            (None, Shape::Bool) if self.operation.needs_flag && is_api() => Ok(b"false".into()),
            // Any other flag only repeats what the status says.
            (None, Shape::Bool) if is_api() => Ok(b"true".into()),
            (None, Shape::Nullable(_)) if is_api() => Ok(b"null".into()),
            (None, _) => Err(missing()),
        }
    }
}

impl Operation {
    pub(crate) fn blame(&self, error: Error) -> Error {
        error.with(|error| error.operation = Some(self.full_name()))
    }

    fn refusal(&self, mismatch: &Mismatch) -> Error {
        self.blame(Error::invalid_input(format!("{}: {mismatch}", self.full_name())))
    }

    /// The error for a result that fits its description, but not its Rust type.
    pub(crate) fn unreadable(&self, mismatch: &Mismatch) -> Error {
        self.blame(Error::new(
            ErrorKind::Decode,
            format!("Unexpected answer: {mismatch} in {}", self.full_name()),
        ))
    }
}
