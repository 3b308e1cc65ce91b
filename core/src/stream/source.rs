//! What both readers share: an answer, cut into server-sent events.

use std::task::{Context, Poll, ready};

use futures_util::StreamExt;

use crate::{
    Answer, Error, ErrorKind, Result,
    call::{Invocation, Operation},
    codec::{JsonText, Mismatch, Mode},
    sse::{Item, Parser},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    More,
    Ended,
}

pub(super) struct Source {
    pub operation: &'static Operation,
    pub mode: Mode<'static>,
    status: u16,
    request_id: Option<String>,
    /// Gone once the stream has ended, which closes the connection.
    answer: Option<Answer>,
    parser: Parser,
}

impl Source {
    pub async fn open(mut invocation: Invocation) -> Result<Self> {
        let answer = invocation.open().await?;
        Ok(Self {
            operation: invocation.operation,
            mode: invocation.reading(),
            status: answer.status,
            request_id: answer.headers.get("x-request-id").map(str::to_owned),
            parser: Parser::new(invocation.client.limits().event_bytes()),
            answer: Some(answer),
        })
    }

    /// Hands `emit` the items of all that has arrived.
    #[inline]
    pub fn poll(
        &mut self,
        context: &mut Context<'_>,
        emit: impl FnMut(Item<'_>) -> Result<()>,
    ) -> Poll<Result<Progress>> {
        let Some(answer) = &mut self.answer else { return Poll::Ready(Ok(Progress::Ended)) };
        let progress = match ready!(answer.poll_next_unpin(context)) {
            Some(Ok(bytes)) => self.parser.feed(&bytes, emit).map(|()| Progress::More),
            Some(Err(error)) => Err(error),
            // What does not decode here was cut short, and the readers know what that means.
            None => match self.parser.finish(emit) {
                Err(error) if error.kind != ErrorKind::Decode => Err(error),
                _ => Ok(Progress::Ended),
            },
        };
        if progress != Ok(Progress::More) {
            self.close();
        }
        Poll::Ready(progress.map_err(|error| self.about(error)))
    }

    pub fn close(&mut self) {
        self.answer = None;
    }

    pub fn about(&self, error: Error) -> Error {
        self.operation.blame(error).with(|error| {
            if !matches!(error.kind, ErrorKind::Network | ErrorKind::Timeout) {
                error.status = Some(self.status);
            }
            error.request_id.clone_from(&self.request_id);
        })
    }
}

/// The error that an `error` event stands for.
pub(super) fn reported_error(data: JsonText<'_>, default_message: &str) -> Error {
    let message = data.get("message").and_then(JsonText::text).unwrap_or_else(|| default_message.into());
    Error::new(ErrorKind::Api, message).with(|error| error.code = data.get("code").and_then(JsonText::text))
}

pub(super) fn bad_event(name: &str, mismatch: &Mismatch, operation: &Operation) -> Error {
    Error::new(ErrorKind::Decode, format!("Unexpected {name} event: {mismatch} in {}", operation.full_name()))
}
