//! The scenario that every language runs against `tavern serve`.

use std::time::Duration;

use futures_util::TryStreamExt;
use tavern_kit::{Client, ErrorKind, api::*, files::Card};

use crate::{peer::*, program::*};

#[tokio::test]
async fn import_stream_cancel_and_read_back() -> tavern_kit::Result<()> {
    let model = Peer::model([reply(&["Come ", "in 🐉"]), Answer::Stalled(pieces(&["Once "]))]);
    let tavern = Tavern::with_model(&model.url);
    let server = tavern.serve(&["--memory"]);
    let client = Client::new(&server.url)?;
    let sessions = client.sessions();
    let say = |message: &str| SessionRespondFields { message: message.into(), ..Default::default() };

    let payload = Card::read(br#"{"name": "Ira", "first_mes": "Who knocks?"}"#)?.payload();
    let import = ImportsCharacterInput { payload, create_session: Some(false), ..Default::default() };
    let character_id = Some(client.imports().character(import).await?.character_id);
    let session = sessions.create(SessionsCreateInput { character_id, ..Default::default() }).await?;

    let mut first = sessions.respond_stream(&session.id, say("A friend")).await?;
    let mut streamed = String::new();
    while let Some(event) = first.try_next().await? {
        if let TavernRespondStreamEvent::Chunk(piece) = event {
            streamed += &piece.chunk;
        }
    }
    assert_eq!((&*streamed, &*first.result().await?.generated_text), ("Come in 🐉", "Come in 🐉"));
    model.next_request();

    let mut second = sessions.respond_stream(&session.id, say("A story")).await?;
    let Some(TavernRespondStreamEvent::Start(start)) = second.try_next().await? else { panic!("no start") };
    while !matches!(second.try_next().await?.unwrap(), TavernRespondStreamEvent::Chunk(_)) {}
    assert_eq!(second.partial_text(), "Once ");
    drop(second);
    // The server hangs up on its model only because our socket to it has closed.
    model.next_request().assert_hung_up();
    let floor_id = start.floor_id.unwrap();
    let has_failed = async {
        while client.floors().get_detail(&floor_id).await.unwrap().state != FloorState::Failed {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(PATIENCE, has_failed).await.unwrap();

    let floors = sessions.timeline(&session.id, Default::default()).await?.floors;
    let said: Vec<_> =
        floors.iter().flat_map(|floor| &floor.messages).map(|it| (&*it.role, &*it.content)).collect();
    assert_eq!(said, [("assistant", "Who knocks?"), ("user", "A friend"), ("assistant", "Come in 🐉")]);

    let missing = sessions.get_detail("no such session").await.unwrap_err();
    assert_eq!(
        (missing.kind, missing.status, missing.code.as_deref()),
        (ErrorKind::Api, Some(404), Some("not_found"))
    );
    Ok(())
}
