//! `tavern chat`. It knows only the public client, so the embedded server and a remote one are the same to it.

mod cast;
mod character;
mod conversation;
mod input;
mod prompt;
mod session;
mod transcript;

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;
use tavern_embedded::Embedded;
use tavern_kit::{Client, files::MAX_CARD_FILE_BYTES};

use self::{
    conversation::{Conversation, Outcome},
    input::Input,
    transcript::Reply,
};
use crate::{local, remote, terminal};

/// What a shell reports of a program that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

#[derive(clap::Args)]
pub struct Arguments {
    /// A character card, PNG or JSON [default: Maren, an innkeeper]
    #[arg(long, value_name = "FILE")]
    card: Option<PathBuf>,
    /// Go on with the latest chat, or with --card the latest with that character
    #[arg(short = 'c', long = "continue")]
    resume: bool,
    /// Go on with this session
    #[arg(long, value_name = "ID", conflicts_with_all = ["card", "resume", "name"])]
    session: Option<String>,
    /// Send one message, print only the reply, and exit
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    message: Option<String>,
    /// What the character calls you in a new chat
    #[arg(long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    name: Option<String>,
    /// A TavernHeadless server or a `tavern serve`, in place of the embedded one
    #[arg(long, value_name = "URL")]
    server: Option<String>,
    /// That server's API key, client key or token
    #[arg(long, env = "TAVERN_KEY", hide_env_values = true)]
    key: Option<String>,
}

pub async fn run(arguments: Arguments) -> Result<ExitCode> {
    chat(&arguments).await.map_err(|error| match error.downcast_ref() {
        Some(cause) if remote::refuses_key(cause) => error.context(remote::KEY_HINT),
        _ => error,
    })
}

async fn chat(arguments: &Arguments) -> Result<ExitCode> {
    anyhow::ensure!(
        arguments.message.as_ref().is_none_or(|text| !text.trim().is_empty()),
        "The message is empty"
    );
    let card = arguments.card.as_deref().map(character::read).transpose()?;
    let (client, source) = connect(arguments)?;
    let session = session::open(&client, arguments, card).await?;
    let mut conversation = Conversation::open(&client, &session).await?;
    if let Some(message) = &arguments.message {
        conversation.catch_up().await;
        return exit_code(conversation.send(message, Reply::bare()).await?);
    }
    terminal::note(format!("Session {} with {source}", session.id));
    let input = Input::open()?;
    if input.is_interactive() {
        terminal::note("Ctrl-C stops a reply, Ctrl-D leaves, and /help has the rest");
    }
    prompt::run(conversation, input).await
}

/// The client, and words for where its replies come from.
fn connect(arguments: &Arguments) -> Result<(Client, String)> {
    if let Some(url) = &arguments.server {
        return Ok((remote::client(url, arguments.key.as_deref())?, "the server's model".into()));
    }
    let model = local::model(None)?;
    let source = format!("the {} model", model.name());
    let embedded = Embedded::open(tavern_embedded::Options {
        folder: Some(local::home()?),
        model: Some(model),
        // The usual limit guards a server against strangers. Here the card is the user's own.
        max_card_bytes: 2 * MAX_CARD_FILE_BYTES,
        ..Default::default()
    })?;
    Ok((embedded.client(), source))
}

fn exit_code(outcome: Outcome) -> Result<ExitCode> {
    match outcome {
        Outcome::Replied => Ok(ExitCode::SUCCESS),
        Outcome::Stopped | Outcome::Left => Ok(INTERRUPTED.into()),
        Outcome::Failed(error) => Err(error.into()),
    }
}
