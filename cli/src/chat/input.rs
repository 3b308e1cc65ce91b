//! Where the user's messages come from: a line editor on a terminal, and otherwise one line each.

use std::io::{self, IsTerminal};

use anyhow::{Context, Result};
use console::style;
use rustyline::{Cmd, Config, DefaultEditor, KeyCode, KeyEvent, Modifiers, error::ReadlineError};
use tokio::io::{AsyncBufReadExt, BufReader, Lines, Stdin};

use crate::terminal;

pub enum Input {
    Editor(Box<DefaultEditor>),
    Piped(Lines<BufReader<Stdin>>),
}

impl Input {
    pub fn open() -> Result<Self> {
        if !io::stdin().is_terminal() {
            return Ok(Self::Piped(BufReader::new(tokio::io::stdin()).lines()));
        }
        let mut editor = DefaultEditor::with_config(Config::builder().auto_add_history(true).build())?;
        editor.bind_sequence(KeyEvent(KeyCode::Enter, Modifiers::ALT), Cmd::Newline);
        Ok(Self::Editor(Box::new(editor)))
    }

    pub fn is_interactive(&self) -> bool {
        matches!(self, Self::Editor(_))
    }

    /// Puts an earlier message within reach of the up arrow.
    pub fn remember(&mut self, message: &str) {
        if let Self::Editor(editor) = self {
            let _ = editor.add_history_entry(terminal::harmless(message));
        }
    }

    /// The next line, or `None` when the user has left. The editor starts with `draft` in it.
    pub async fn read(&mut self, mut draft: &str) -> Result<Option<String>> {
        match self {
            Self::Piped(lines) => tokio::select! {
                line = lines.next_line() => line.context("Cannot read standard input"),
                _ = tokio::signal::ctrl_c() => Ok(None),
            },
            Self::Editor(editor) => loop {
                let prompt = ("> ", &style("> ").green().bold().to_string());
                match editor
                    .readline_with_initial(&prompt, (&terminal::harmless(std::mem::take(&mut draft)), ""))
                {
                    Ok(line) => return Ok(Some(line)),
                    Err(ReadlineError::Interrupted) => terminal::note("Ctrl-D or /quit leaves"),
                    Err(ReadlineError::Eof) => return Ok(None),
                    Err(error) => return Err(error.into()),
                }
            },
        }
    }
}
