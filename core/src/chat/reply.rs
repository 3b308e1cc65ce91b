//! Shows a reply as it streams.

use std::{
    future::poll_fn,
    task::{Poll, ready},
};

use super::{
    ChatTool,
    members::{number_of, text_of},
    store::Store,
    view::View,
};
use crate::{
    Result,
    call::Invocation,
    codec::JsonText,
    stream::{EventKind, Progress, RespondFrame, RespondReader, UnreadEvent},
};

impl Store {
    /// Gives the operation's result.
    pub async fn stream_reply(&self, invocation: Invocation) -> Result<Vec<u8>> {
        let mut reader = Box::pin(RespondReader::open(invocation)).await?;
        let mut pieces = Pieces::default();
        poll_fn(|context| {
            loop {
                let view = &mut *self.view();
                let progress = reader.poll_read(context, &mut |frame| match frame {
                    RespondFrame::Text(text) => {
                        push_string(&mut pieces.text, text);
                        Ok(())
                    }
                    RespondFrame::Event(event) => pieces.take(event, view),
                });
                pieces.show(view);
                if ready!(progress)? == Progress::Ended {
                    return Poll::Ready(reader.result());
                }
                // No waker is needed: the driver hands these out, and is then polled again. So a slow reader
                // slows the socket, and a fast socket cannot keep a stop waiting.
                if !view.patches.is_empty() {
                    return Poll::Pending;
                }
            }
        })
        .await
    }
}

/// The text and the reasoning of one read, each as an unclosed JSON string or nothing. They are decoded once,
/// however many chunks they came in.
#[derive(Default)]
struct Pieces {
    text: Vec<u8>,
    reasoning: Vec<u8>,
}

impl Pieces {
    fn take(&mut self, event: UnreadEvent<'_>, view: &mut View) -> Result<()> {
        let wire = event.wire;
        match event.kind {
            EventKind::Start => {
                view.change_turn(|turn| turn.floor_id = wire.get("floor_id").and_then(JsonText::text))
            }
            EventKind::Chunk => {
                wire.get("chunk").into_iter().for_each(|text| push_string(&mut self.text, text))
            }
            EventKind::Reasoning => {
                wire.get("delta").into_iter().for_each(|text| push_string(&mut self.reasoning, text))
            }
            EventKind::Run => {
                self.show(view);
                let phase = text_of(wire, "public_phase");
                view.note_run(number_of(wire, "attempt_no") as u32, &phase);
                // A model that does not stream has no other text. While one does, this only repeats the chunks.
                if phase != "generating"
                    && let Some(output) = wire.get("pending_output")
                    && text_of(output, "state") == "generated"
                {
                    view.note_output(number_of(output, "attempt_no") as u32, &text_of(output, "text"));
                }
            }
            EventKind::Tool => {
                if let Some(tool) = event.decode()? {
                    show_tool(JsonText(&tool), view);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn show(&mut self, view: &mut View) {
        view.append(take_string(&mut self.text), take_string(&mut self.reasoning));
    }
}

#[inline]
fn push_string(unclosed: &mut Vec<u8>, string: JsonText<'_>) {
    if let [b'"', contents @ .., b'"'] = string.0 {
        if unclosed.is_empty() {
            unclosed.push(b'"');
        }
        unclosed.extend_from_slice(contents);
    }
}

fn take_string(unclosed: &mut Vec<u8>) -> String {
    if unclosed.is_empty() {
        return String::new();
    }
    unclosed.push(b'"');
    let text = JsonText(unclosed).parse().unwrap_or_default();
    unclosed.clear();
    text
}

fn show_tool(json: JsonText<'_>, view: &mut View) {
    let tool = ChatTool {
        execution_id: text_of(json, "executionId"),
        tool_name: text_of(json, "toolName"),
        phase: text_of(json, "phase").as_str().into(),
        message: json.get("message").and_then(JsonText::text),
    };
    view.change_pending(|pending| {
        match pending.tools.iter_mut().find(|known| known.execution_id == tool.execution_id) {
            Some(known) => *known = tool,
            None => pending.tools.push(tool),
        }
    });
}
