//! `tavern`, Tavern Kit's command line.

mod chat;
mod doctor;
mod hosting;
mod local;
mod remote;
mod serve;
mod stop;
mod terminal;
mod worker;

use std::{io, process::ExitCode};

use anyhow::Result;
use clap::Parser;
use tokio::runtime::Builder;

const ENVIRONMENT: &str = "\
Environment:
  TAVERN_MODEL_URL      An OpenAI-compatible API, such as http://localhost:11434/v1 for Ollama
  TAVERN_MODEL          The model's name there. With neither, an offline stand-in answers
  TAVERN_MODEL_KEY      That API's key
  TAVERN_MODEL_CONTEXT  The model's context window, in tokens
  TAVERN_HOME           Where chats are kept [default: this system's data folder]";

/// Chat with a character, with or without a TavernHeadless server
#[derive(Parser)]
#[command(name = "tavern", version, after_help = ENVIRONMENT)]
enum Command {
    /// Chat in the terminal
    #[command(after_help = ENVIRONMENT)]
    Chat(chat::Arguments),
    /// Serve chats and agent sessions on HTTP. The first line printed is its URL
    #[command(after_help = ENVIRONMENT)]
    Serve(serve::Arguments),
    /// Run the agent sessions of servers that share a database
    #[command(after_help = ENVIRONMENT)]
    Worker(worker::Arguments),
    /// Check that a server and this client agree. It only reads
    Doctor(doctor::Arguments),
}

fn main() -> ExitCode {
    run(Command::parse()).unwrap_or_else(|error| {
        // A reader such as `head` has had enough.
        if error.downcast_ref::<io::Error>().is_none_or(|error| error.kind() != io::ErrorKind::BrokenPipe) {
            terminal::error(format_args!("{error:#}"));
        }
        ExitCode::FAILURE
    })
}

fn run(command: Command) -> Result<ExitCode> {
    let is_service = matches!(command, Command::Serve(_) | Command::Worker(_));
    let _telemetry = is_service.then(hosting::start_logging).transpose()?;
    let mut runtime = if is_service { Builder::new_multi_thread() } else { Builder::new_current_thread() };
    let runtime = runtime.enable_all().build()?;
    let outcome = runtime.block_on(async {
        match command {
            Command::Chat(arguments) => chat::run(arguments).await,
            Command::Serve(arguments) => serve::run(arguments).await.map(|()| ExitCode::SUCCESS),
            Command::Worker(arguments) => worker::run(arguments).await.map(|()| ExitCode::SUCCESS),
            Command::Doctor(arguments) => doctor::run(arguments).await,
        }
    });
    // Dropping the runtime would wait for a pending read of standard input.
    runtime.shutdown_background();
    outcome
}
