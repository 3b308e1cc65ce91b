//! The scenario that every language runs.

use std::sync::Arc;

use serde_json::{Value, from_value, json};
use tavern_embedded::{Embedded, Options};
use tavern_engine::model::OfflineModel;
use tavern_kit::{Client, api::*, chat::*};

use crate::{screen::Screen, stage};

fn embedded() -> Embedded {
    let model = Arc::new(OfflineModel::new(OfflineModel::DEFAULT_PACE));
    Embedded::open(Options { model: Some(model), ..Default::default() }).unwrap()
}

#[tokio::test]
async fn in_process() {
    run(embedded().client()).await;
}

#[tokio::test]
async fn over_http() {
    run(Client::new(format!("http://{}", stage::serve(&embedded()).await)).unwrap()).await;
}

async fn run(client: Client) {
    let scenario: Value = serde_json::from_str(include_str!("../../../conformance/chat.json")).unwrap();
    for chat in scenario["chats"].as_array().unwrap() {
        let card = ImportsCharacterInput {
            payload: from_value(scenario["card"].clone()).unwrap(),
            ..Default::default()
        };
        let session_id = client.imports().character(card).await.unwrap().session.unwrap().id;
        let mut options: ChatOptions = from_value(scenario["options"].clone()).unwrap();
        if chat["temporary"] == true {
            options.conversation_id = Some(stage::conversation_of(&client, &session_id).await);
        } else {
            options.session_id = Some(session_id);
        }
        let mut screen = Screen::new(&client, options.clone());
        for step in chat["steps"].as_array().unwrap() {
            let text = step["text"]
                .as_str()
                .unwrap_or_default()
                .repeat(step["times"].as_u64().unwrap_or(1) as usize);
            let done = take(step, &text, &mut screen, &client, &options).await;
            assert_eq!(
                (done, shown(screen.now(), &text)),
                (step["done"].as_bool(), step["snapshot"].clone()),
                "{step}"
            );
        }
    }
}

async fn take(
    step: &Value,
    text: &str,
    screen: &mut Screen,
    client: &Client,
    options: &ChatOptions,
) -> Option<bool> {
    let limit = |tokens: u32| json!({ "message": text, "generationParams": { "maxOutputTokens": tokens } });
    let receipt = match step["do"].as_str().unwrap() {
        "open" => {
            screen.dispose();
            *screen = Screen::open(client, options.clone()).await;
            return None;
        }
        "sendElsewhere" => {
            client
                .sessions()
                .respond(options.session_id.as_ref().unwrap(), from_value(limit(3)).unwrap())
                .await
                .unwrap();
            return None;
        }
        "send" => screen.say(text),
        "sendAndStop" => {
            let receipt = screen.send(text, from_value(limit(100_000)).unwrap());
            screen.until_text("You").await;
            screen.stop();
            receipt
        }
        "selectPage" => screen.select_page(
            screen.now().messages.pop().unwrap().floor_id,
            from_value(step["version"].clone()).unwrap(),
        ),
        "regenerate" => screen.regenerate(Default::default()),
        "loadEarlier" => screen.load_earlier(),
        "refresh" => screen.refresh(),
        other => panic!("no such step: {other}"),
    };
    Some(receipt.await.is_ok())
}

fn shown(snapshot: ChatSnapshot, text: &str) -> Value {
    assert_eq!((snapshot.status, snapshot.pending, snapshot.unconfirmed), (ChatStatus::Idle, None, None));
    let line = |message: &ChatMessage| {
        format!("{} {}/{}: {}", message.role, message.version, message.version_count, message.content.trim())
    };
    json!({
        "messages": snapshot.messages.iter().map(line).collect::<Vec<_>>(),
        "hasEarlier": snapshot.has_earlier,
        "unsent": snapshot.unsent.is_some_and(|unsent| unsent.input == text),
        "error": snapshot.error.map(|error| error.kind),
    })
}
