//! A chat on the screen: what was said before, and each reply as it comes.

use std::io::{self, Write};

use console::{Term, style};
use tavern_kit::chat::{ChatMessage, ChatSnapshot, ChatStatus};

use super::cast::Cast;
use crate::terminal::{self, Prose};

pub fn show(cast: &Cast, message: &ChatMessage) -> io::Result<()> {
    if message.role == "user" {
        return show_own(&message.content);
    }
    let mut speaker = style(&cast.character).yellow().bold().to_string();
    if message.version_count > 1 {
        speaker += &style(format!("  {}/{}", message.version, message.version_count)).dim().to_string();
    }
    Reply::under(&speaker)?.finish(Some(&cast.text_of(message)))
}

pub fn show_own(message: &str) -> io::Result<()> {
    writeln!(io::stdout(), "{}{}", style("> ").green().bold(), terminal::harmless(message))
}

/// Prints what is new in a reply.
pub struct Reply {
    prose: Prose<io::Stdout>,
    is_framed: bool,
    shown: String,
    /// A word that holds the reply's place on a terminal until it begins.
    placeholder: Option<&'static str>,
    was_reconnecting: bool,
}

impl Reply {
    /// The text and nothing else, for another program to read.
    pub fn bare() -> Self {
        let prose = Prose::stdout();
        Self { prose, is_framed: false, shown: String::new(), placeholder: None, was_reconnecting: false }
    }

    pub fn by(cast: &Cast) -> io::Result<Self> {
        Self::under(&style(&cast.character).yellow().bold().to_string())
    }

    fn under(heading: &str) -> io::Result<Self> {
        writeln!(io::stdout(), "\n{heading}")?;
        Ok(Self { is_framed: true, ..Self::bare() })
    }

    pub fn update(&mut self, snapshot: &ChatSnapshot) -> io::Result<()> {
        let Some(pending) = &snapshot.pending else { return Ok(()) };
        if snapshot.status == ChatStatus::Reconnecting && !std::mem::replace(&mut self.was_reconnecting, true)
        {
            return self.hold_place(Some("checking with the server…"));
        }
        self.advance(&pending.text)?;
        if self.shown.is_empty() && !self.was_reconnecting {
            self.hold_place(Some(if pending.reasoning.is_empty() { "…" } else { "thinking…" }))?;
        }
        Ok(())
    }

    pub fn remark(&mut self, text: &str) -> io::Result<()> {
        self.end_line()?;
        terminal::note(text);
        Ok(())
    }

    /// `saved` is the reply as the server has it, which is all there is where it does not stream.
    pub fn finish(mut self, saved: Option<&str>) -> io::Result<()> {
        saved.iter().try_for_each(|saved| self.advance(saved))?;
        self.end_line()?;
        if self.is_framed { writeln!(io::stdout()) } else { Ok(()) }
    }

    fn advance(&mut self, text: &str) -> io::Result<()> {
        let text = text.trim_start();
        if !text.starts_with(&self.shown) {
            // A server trims a reply when it saves it.
            if text == self.shown.trim_end() {
                return Ok(());
            }
            self.remark("The server has rewritten the reply:")?;
            self.shown.clear();
        }
        let new = &text[self.shown.len()..];
        if !new.is_empty() {
            self.hold_place(None)?;
            self.prose.push(new)?;
            self.shown.push_str(new);
        }
        Ok(())
    }

    fn end_line(&mut self) -> io::Result<()> {
        self.hold_place(None)?;
        self.prose.end_line()
    }

    fn hold_place(&mut self, placeholder: Option<&'static str>) -> io::Result<()> {
        let screen = Term::stdout();
        if placeholder == self.placeholder || !self.is_framed || !screen.is_term() {
            return Ok(());
        }
        self.prose.end_line()?;
        self.placeholder = placeholder;
        screen.clear_line()?;
        screen.write_str(&style(placeholder.unwrap_or_default()).dim().to_string())
    }
}
