//! Reads a project's events from one connection.

use std::{
    future::poll_fn,
    task::{Context, Poll},
};

use super::source::{Progress, Source, bad_event, reported_error};
use crate::{
    Result,
    api::ProjectEventRecord,
    call::{Invocation, Operation},
    codec::{self, JsonText},
    shape::Described,
    sse::Item,
};

pub enum ProjectFrame<'a> {
    /// A [`ProjectEventRecord`] as public JSON.
    Event(JsonText<'a>),
    Heartbeat,
}

/// Dropping it closes the connection.
pub struct ProjectReader(Source);

impl ProjectReader {
    pub async fn open(invocation: Invocation) -> Result<Self> {
        Source::open(invocation).await.map(Self)
    }

    /// Waits for more of the stream, and hands `emit` all that has arrived.
    pub async fn read(&mut self, mut emit: impl FnMut(ProjectFrame<'_>) -> Result<()>) -> Result<Progress> {
        poll_fn(|context| self.poll_read(context, &mut emit)).await
    }

    pub fn poll_read(
        &mut self,
        context: &mut Context<'_>,
        emit: &mut dyn FnMut(ProjectFrame<'_>) -> Result<()>,
    ) -> Poll<Result<Progress>> {
        let Source { mode, operation, .. } = self.0;
        self.0.poll(context, |item| match item {
            Item::Comment(text) if text.trim_ascii() == b"heartbeat" => emit(ProjectFrame::Heartbeat),
            Item::Event { name: b"error", data } => {
                Err(reported_error(JsonText(data), "Project event stream failed"))
            }
            Item::Event { data, .. } if JsonText(data.trim_ascii_start()).is_object() => {
                let event = codec::transcode(ProjectEventRecord::SHAPE, data, mode);
                emit(ProjectFrame::Event(JsonText(
                    &event.map_err(|mismatch| bad_event("project", &mismatch, operation))?,
                )))
            }
            _ => Ok(()),
        })
    }

    pub(super) fn operation(&self) -> &'static Operation {
        self.0.operation
    }
}
