//! Start a server with `cargo run -- serve`, then: `cargo run -p tavern-example -- [URL] [CARD]`.

use std::{env, error::Error, fs, io::Write};

use futures_util::TryStreamExt;
use tavern_kit::{Client, api::*, files::Card};

const CARD: &[u8] = br#"{ "name": "Ira", "description": "A smuggler who talks too much." }"#;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let client = Client::new(env::args().nth(1).unwrap_or("http://localhost:3000".into()))?;
    let card = Card::read(&env::args().nth(2).map_or(Ok(CARD.into()), fs::read)?)?;

    let import = ImportsCharacterInput { payload: card.payload(), ..Default::default() };
    let session = client.imports().character(import).await?.session.ok_or("no session was opened")?;

    let turn = SessionRespondFields { message: "What are you carrying?".into(), ..Default::default() };
    let mut reply = client.sessions().respond_stream(&session.id, turn).await?;
    while let Some(event) = reply.try_next().await? {
        if let TavernRespondStreamEvent::Chunk(piece) = event {
            print!("{}", piece.chunk);
            std::io::stdout().flush()?;
        }
    }
    println!("\n({} tokens)", reply.result().await?.total_tokens);
    Ok(())
}
