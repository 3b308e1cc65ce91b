//! The loop of a chat: read a message or a command, and show what comes of it.

use std::{mem, process::ExitCode};

use anyhow::Result;

use super::{
    conversation::{Conversation, Outcome},
    exit_code,
    input::Input,
    transcript::{self, Reply},
};
use crate::terminal;

const HELP: &[&str] = &[
    "/retry     another reply in place of the last",
    "/next      the card's next greeting",
    "/earlier   older messages",
    "/quit      leave, as Ctrl-D does. `tavern chat -c` comes back",
    "Ctrl-C     stop a reply",
    "Alt-Enter  add a line",
];

pub async fn run(mut conversation: Conversation, mut input: Input) -> Result<ExitCode> {
    show_history(&conversation)?;
    let said = conversation.snapshot.messages.iter().filter(|message| message.role == "user");
    said.for_each(|message| input.remember(&message.content));

    let mut draft = String::new();
    while let Some(line) = input.read(&mem::take(&mut draft)).await? {
        match line.trim() {
            "" => continue,
            "/quit" | "/exit" => break,
            _ => conversation
                .catch_up()
                .await
                .iter()
                .try_for_each(|came| transcript::show(&conversation.cast, came))?,
        }
        let outcome = match line.trim() {
            "/retry" => conversation.regenerate(Reply::by(&conversation.cast)?).await?,
            command if is_command(command) => match obey(&mut conversation, command).await {
                Ok(()) => continue,
                Err(error) => Outcome::Failed(error.downcast()?),
            },
            message => {
                if !input.is_interactive() {
                    transcript::show_own(message)?;
                }
                let outcome = conversation.send(message, Reply::by(&conversation.cast)?).await?;
                draft = conversation.snapshot.unsent.clone().map(|unsent| unsent.input).unwrap_or_default();
                outcome
            }
        };
        match outcome {
            Outcome::Replied => {}
            Outcome::Stopped if input.is_interactive() => {
                terminal::note("Stopped, and not saved. Enter sends it again, and Ctrl-U clears it");
            }
            Outcome::Failed(error) if input.is_interactive() => {
                terminal::error(error);
                if conversation.snapshot.unconfirmed.is_some() {
                    terminal::note("The turn may have been saved. That is checked again before the next");
                }
            }
            // The lines that follow in a script would answer a reply that never came.
            outcome => return exit_code(outcome),
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// A mistyped command should not become a turn, and a message may still begin with a path.
fn is_command(line: &str) -> bool {
    line.strip_prefix('/')
        .is_some_and(|word| word.chars().all(|letter| letter.is_ascii_alphabetic() || letter == '?'))
}

async fn obey(conversation: &mut Conversation, command: &str) -> Result<()> {
    match command {
        "/next" => match conversation.next_version().await?.cloned() {
            Some(message) => transcript::show(&conversation.cast, &message)?,
            None => terminal::note("The last message has no other version. /retry asks for a new reply"),
        },
        "/earlier" => {
            conversation.load_earlier().await?;
            show_history(conversation)?;
        }
        _ => HELP.iter().for_each(terminal::note),
    }
    Ok(())
}

fn show_history(Conversation { snapshot, cast, .. }: &Conversation) -> Result<()> {
    if snapshot.has_earlier {
        terminal::note("/earlier shows what came before this");
    }
    for message in &snapshot.messages {
        transcript::show(cast, message)?;
    }
    match &snapshot.messages[..] {
        [] => terminal::note(format!("{} has no greeting, so the first word is yours", cast.character)),
        [greeting] if greeting.version_count > 1 => terminal::note("/next shows another greeting"),
        _ => {}
    }
    Ok(())
}
