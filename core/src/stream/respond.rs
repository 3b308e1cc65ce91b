//! Reads the events of a turn, and builds its result.

use std::{
    future::poll_fn,
    task::{Context, Poll, ready},
};

use super::source::{Progress, Source, bad_event, reported_error};
use crate::{
    Error, ErrorKind, Result,
    api::*,
    call::{About, Invocation, Operation, Returns},
    codec::{self, JsonText, Mode, Problem},
    shape::{Described, ForDocs, Shape},
    sse::Item,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventKind {
    Start,
    Chunk,
    Reasoning,
    StepNarration,
    Run,
    Summary,
    Tool,
    Error,
    Done,
}

const EVENTS: [(EventKind, &str, &Shape); 9] = [
    (EventKind::Start, "start", TavernRespondStartPayload::SHAPE),
    (EventKind::Chunk, "chunk", TavernRespondChunkPayload::SHAPE),
    (EventKind::Reasoning, "reasoning", TavernRespondReasoningPayload::SHAPE),
    (EventKind::StepNarration, "step_narration", TavernRespondStepNarrationPayload::SHAPE),
    (EventKind::Run, "run", TavernRespondRunPayload::SHAPE),
    (EventKind::Summary, "summary", TavernRespondSummaryPayload::SHAPE),
    (EventKind::Tool, "tool", TavernRespondToolPayload::SHAPE),
    (EventKind::Error, "error", TavernRespondErrorPayload::SHAPE),
    (EventKind::Done, "done", TavernRespondDonePayload::SHAPE),
];

/// For reading a turn's stream from wherever a transport has it. Its result is the payload of `done`.
pub static ANY_TURN: Operation = Operation {
    resource: "client",
    name: "readSseStream",
    method: "POST",
    route: "/",
    scoped_route: None,
    input: None,
    fixed: None,
    returns: Returns::RespondStream(TavernRespondDonePayload::SHAPE),
    at: "",
    generates: true,
    takes_caller_owner: false,
    needs_flag: false,
    positional: &[],
    about: ForDocs::new(About { doc: "", js_options: None, path_shapes: &[] }),
};

impl EventKind {
    pub fn name(self) -> &'static str {
        EVENTS[self as usize].1
    }

    pub fn named(name: &[u8]) -> Option<Self> {
        EVENTS.iter().find(|event| event.1.as_bytes() == name).map(|event| event.0)
    }
}

pub enum RespondFrame<'a> {
    /// The usual `chunk` event: the next piece of the reply, as a JSON string.
    Text(JsonText<'a>),
    Event(UnreadEvent<'a>),
}

impl RespondFrame<'_> {
    pub fn kind(&self) -> EventKind {
        match self {
            Self::Text(_) => EventKind::Chunk,
            Self::Event(event) => event.kind,
        }
    }
}

/// An event that costs nothing until it is decoded. Each `run` event repeats the whole reply so far.
#[derive(Clone, Copy)]
pub struct UnreadEvent<'a> {
    pub kind: EventKind,
    pub wire: JsonText<'a>,
    mode: Mode<'static>,
    operation: &'static Operation,
}

impl UnreadEvent<'_> {
    /// The payload as public JSON, or `None` for one that lacks what would make it of use.
    pub fn decode(&self) -> Result<Option<Vec<u8>>> {
        use EventKind::{Chunk, Reasoning, Run, StepNarration, Tool};
        let all_or_nothing = matches!(self.kind, Chunk | Reasoning | Run | StepNarration | Tool);
        let mode = Mode { strict: self.mode.strict || all_or_nothing, ..self.mode };
        codec::transcode(EVENTS[self.kind as usize].2, self.wire.0, mode).map(Some).or_else(|mismatch| {
            match mismatch.problem() {
                Problem::MissingEssential => Ok(None),
                Problem::Missing | Problem::Expected(_) if all_or_nothing => Ok(None),
                _ => Err(bad_event(self.kind.name(), &mismatch, self.operation)),
            }
        })
    }
}

/// Dropping it closes the connection, which is how a turn is cancelled.
pub struct RespondReader {
    source: Source,
    turn: Turn,
}

/// What the result, or the error, will need of the events so far.
#[derive(Default)]
struct Turn {
    /// The contents of a JSON string.
    text: Vec<u8>,
    attempt: Option<u32>,
    branch_id: Option<Vec<u8>>,
    summaries: Vec<Vec<u8>>,
    done: Option<Vec<u8>>,
}

impl RespondReader {
    pub async fn open(invocation: Invocation) -> Result<Self> {
        Ok(Self { source: Source::open(invocation).await?, turn: Turn::default() })
    }

    /// Waits for more of the stream, and hands `emit` every event that has arrived. It ends with `done`. An
    /// `error` event is handed over, and then is the error.
    pub async fn read(&mut self, mut emit: impl FnMut(RespondFrame<'_>) -> Result<()>) -> Result<Progress> {
        poll_fn(|context| self.poll_read(context, &mut emit)).await
    }

    pub fn poll_read(
        &mut self,
        context: &mut Context<'_>,
        emit: &mut dyn FnMut(RespondFrame<'_>) -> Result<()>,
    ) -> Poll<Result<Progress>> {
        let (turn, mode, operation) = (&mut self.turn, self.source.mode, self.source.operation);
        let progress = ready!(self.source.poll(context, |item| {
            let (Item::Event { name, data }, None) = (item, &turn.done) else { return Ok(()) };
            if name == b"chunk"
                && let Some(text) = codec::sole_string(data, br#"{"chunk":"#)
            {
                turn.text.extend_from_slice(&text[1..text.len() - 1]);
                return emit(RespondFrame::Text(JsonText(text)));
            }
            let Some(kind) = EventKind::named(name) else { return Ok(()) };
            turn.take(UnreadEvent { kind, wire: JsonText(data), mode, operation }, emit)
        }));
        let error = match progress {
            // The turn has committed, whatever becomes of the connection.
            _ if self.turn.done.is_some() => {
                self.source.close();
                return Poll::Ready(Ok(Progress::Ended));
            }
            Ok(Progress::More) => return Poll::Ready(Ok(Progress::More)),
            Ok(Progress::Ended) => self.incomplete(),
            Err(error) => error,
        };
        Poll::Ready(Err(error.with(|error| error.partial_text = Some(self.partial_text()))))
    }

    /// The chunks of the latest attempt, joined.
    pub fn partial_text(&self) -> String {
        JsonText(&[b"\"", &self.turn.text[..], b"\""].concat()).parse().unwrap_or_default()
    }

    /// The operation's result as public JSON, once the stream has ended.
    pub fn result(&self) -> Result<Vec<u8>> {
        let Source { operation, mode, .. } = self.source;
        let (Some(done), Returns::RespondStream(shape)) = (self.turn.repaired_done(), operation.returns)
        else {
            return Err(self.incomplete());
        };
        codec::transcode(shape, &done, mode)
            .map_err(|mismatch| self.source.about(bad_event("done", &mismatch, operation)))
    }

    pub(super) fn operation(&self) -> &'static Operation {
        self.source.operation
    }

    fn incomplete(&self) -> Error {
        self.source.about(Error::new(ErrorKind::Incomplete, "Stream ended without final done payload"))
    }
}

impl Turn {
    fn take(
        &mut self,
        event: UnreadEvent<'_>,
        emit: &mut dyn FnMut(RespondFrame<'_>) -> Result<()>,
    ) -> Result<()> {
        let wire = event.wire;
        match event.kind {
            EventKind::Start => self.branch_id = wire.get("branch_id").map(|id| id.0.to_vec()),
            EventKind::Chunk => {
                let Some(public) = event.decode()? else { return Ok(()) };
                let text = JsonText(&public).get("chunk").map_or(&b"\"\""[..], |text| text.0);
                self.text.extend_from_slice(&text[1..text.len() - 1]);
            }
            EventKind::Run => {
                let attempt = wire.get("attempt_no").and_then(JsonText::parse);
                if self.attempt.is_some() && attempt > self.attempt {
                    self.text.clear();
                }
                self.attempt = self.attempt.max(attempt);
            }
            EventKind::Summary => {
                self.summaries.extend(
                    wire.get("summaries").into_iter().flat_map(JsonText::items).map(|item| item.0.to_vec()),
                );
            }
            EventKind::Error => {
                event.decode()?;
                emit(RespondFrame::Event(event))?;
                return Err(reported_error(wire, "Stream request failed"));
            }
            EventKind::Done if event.decode()?.is_none() => return Ok(()),
            EventKind::Done => self.done = Some(wire.0.to_vec()),
            EventKind::Reasoning | EventKind::StepNarration | EventKind::Tool => {}
        }
        emit(RespondFrame::Event(event))
    }

    /// `done`, with the branch and the summaries of earlier events where it has none.
    fn repaired_done(&self) -> Option<Vec<u8>> {
        let done = JsonText(self.done.as_deref()?);
        let summaries = [b"[", &self.summaries.join(&b',')[..], b"]"].concat();
        let repairs = [
            (&b"branch_id"[..], self.branch_id.as_deref()),
            (b"summaries", (!self.summaries.is_empty()).then_some(&summaries)),
        ];
        let is_filled = |key: &[u8]| {
            done.members().any(|(own, value)| own == key && value.0 != b"null" && !value.is_empty())
        };
        let repairs: Vec<_> = repairs
            .into_iter()
            .filter_map(|(key, json)| Some((key, JsonText(json.filter(|_| !is_filled(key))?))))
            .collect();
        let kept = done.members().filter(|(key, _)| repairs.iter().all(|repair| repair.0 != *key));
        let members: Vec<_> = kept
            .chain(repairs.iter().copied())
            .map(|(key, value)| [b"\"", key, b"\":", value.0].concat())
            .collect();
        Some([b"{", &members.join(&b',')[..], b"}"].concat())
    }
}
