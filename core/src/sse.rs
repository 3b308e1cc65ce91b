//! An incremental parser for server-sent events. It gives the same items however the bytes are cut, and
//! copies only what straddles two reads.

use memchr::{memchr, memchr2};

use crate::{Error, Result};

const BOM: &[u8] = b"\xEF\xBB\xBF";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Item<'a> {
    /// `name` is empty for an event without one. `data` is its data lines, joined with LF.
    Event { name: &'a [u8], data: &'a [u8] },
    /// The text after the colon, which servers send as a heartbeat.
    Comment(&'a [u8]),
}

/// The `id` and `retry` fields are passed over: every stream that we read has its cursor in its data.
#[derive(Debug)]
pub struct Parser {
    max_event_bytes: usize,
    /// The start of a line whose end has not arrived.
    line: Vec<u8>,
    event: PendingEvent,
    /// The last read ended in CR, so an LF that comes next belongs to it.
    after_cr: bool,
    past_first_line: bool,
}

#[derive(Debug, Default)]
struct PendingEvent {
    name: Vec<u8>,
    /// Each data line so far, followed by LF.
    data: Vec<u8>,
}

impl Parser {
    pub fn new(max_event_bytes: usize) -> Self {
        let event = PendingEvent::default();
        Self { max_event_bytes, line: Vec::new(), event, after_cr: false, past_first_line: false }
    }

    /// Hands `emit` each item that `bytes` completes, and stops at the first error.
    pub fn feed(&mut self, mut bytes: &[u8], mut emit: impl FnMut(Item<'_>) -> Result<()>) -> Result<()> {
        if !bytes.is_empty() && std::mem::take(&mut self.after_cr) && bytes[0] == b'\n' {
            bytes = &bytes[1..];
        }
        loop {
            if self.is_between_events() {
                while let Some((name, data, rest)) = plain_event(bytes) {
                    self.check_size(name.len().max(data.len()))?;
                    emit(Item::Event { name, data })?;
                    bytes = rest;
                }
            }
            let Some(end) = memchr2(b'\n', b'\r', bytes) else { break };
            let (line, ending) = bytes.split_at(end);
            self.end_line(line, &mut emit)?;
            self.after_cr = ending == b"\r";
            bytes = ending.strip_prefix(b"\r\n").unwrap_or(&ending[1..]);
        }
        self.check_line(bytes)?;
        self.line.extend_from_slice(bytes);
        Ok(())
    }

    /// Ends the stream. An event that lacks only its closing blank line is still given, though its data
    /// may have been cut short.
    pub fn finish(&mut self, emit: impl FnMut(Item<'_>) -> Result<()>) -> Result<()> {
        self.after_cr = false;
        self.feed(b"\n\n", emit)
    }

    fn is_between_events(&self) -> bool {
        self.past_first_line
            && self.line.is_empty()
            && self.event.name.is_empty()
            && self.event.data.is_empty()
    }

    fn end_line(&mut self, tail: &[u8], emit: &mut impl FnMut(Item<'_>) -> Result<()>) -> Result<()> {
        self.check_line(tail)?;
        let mut line = tail;
        if !self.line.is_empty() {
            self.line.extend_from_slice(tail);
            line = &self.line;
        }
        if !std::mem::replace(&mut self.past_first_line, true) {
            line = line.strip_prefix(BOM).unwrap_or(line);
        }
        self.event.take_line(line, emit)?;
        self.line.clear();
        self.check_size(self.event.name.len().max(self.event.data.len().saturating_sub(1)))
    }

    /// The margin is for the field's name, which does not count towards the limit.
    fn check_line(&self, tail: &[u8]) -> Result<()> {
        self.check_size((self.line.len() + tail.len()).saturating_sub(BOM.len() + "event: ".len()))
    }

    fn check_size(&self, size: usize) -> Result<()> {
        if size > self.max_event_bytes {
            Err(Error::too_large("An event", self.max_event_bytes))
        } else {
            Ok(())
        }
    }
}

impl PendingEvent {
    fn take_line(&mut self, line: &[u8], emit: &mut impl FnMut(Item<'_>) -> Result<()>) -> Result<()> {
        if line.is_empty() {
            if let Some((_, data)) = self.data.split_last() {
                emit(Item::Event { name: &self.name, data })?;
            }
            self.name.clear();
            self.data.clear();
            return Ok(());
        }
        let (field, value) = memchr(b':', line).map_or((line, &[][..]), |at| (&line[..at], &line[at + 1..]));
        let value = value.strip_prefix(b" ").unwrap_or(value);
        match field {
            b"" => emit(Item::Comment(value))?,
            b"event" => value.clone_into(&mut self.name),
            b"data" => {
                self.data.extend_from_slice(value);
                self.data.push(b'\n');
            }
            _ => {}
        }
        Ok(())
    }
}

/// A whole event in the form that servers write, `[event: NAME\n]data: DATA\n\n`, and what follows it.
#[inline(always)]
fn plain_event(bytes: &[u8]) -> Option<(&[u8], &[u8], &[u8])> {
    let (name, rest) = match bytes.strip_prefix(b"event: ") {
        Some(line) => line.split_at(line.iter().position(|byte| matches!(byte, b'\n' | b'\r'))?),
        None => (&[][..], bytes),
    };
    let line = if name.is_empty() && rest.len() == bytes.len() { rest } else { rest.strip_prefix(b"\n")? };
    let line = line.strip_prefix(b"data: ")?;
    let (data, ending) = line.split_at(memchr2(b'\n', b'\r', line)?);
    Some((name, data, ending.strip_prefix(b"\n\n")?))
}
