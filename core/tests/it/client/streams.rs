use futures_util::{StreamExt, TryStreamExt};
use serde_json::json;
use tavern_kit::{Error, ErrorKind, RespondStream, api::*};

use super::server::{DONE, Reply, Server, chunk, hello};

async fn open(server: &Server) -> RespondStream<RespondResult> {
    server.client().sessions().respond_stream("s1", hello()).await.unwrap()
}

async fn texts(reply: Reply) -> Vec<String> {
    let server = Server::answering([reply]).await;
    let mut stream = open(&server).await;
    let events: Vec<_> = (&mut stream).try_collect().await.unwrap();
    assert_eq!(stream.result().await.unwrap().generated_text, "All");
    let text =
        |event| if let TavernRespondStreamEvent::Chunk(piece) = event { Some(piece.chunk) } else { None };
    events.into_iter().filter_map(text).collect()
}

async fn failure(reply: Reply) -> Error {
    let server = Server::answering([reply]).await;
    let error = open(&server).await.result().await.unwrap_err();
    assert_eq!(server.requests().len(), 1, "a turn that has begun is never sent again");
    assert!(error.may_have_run);
    error
}

#[tokio::test]
async fn a_stream_may_arrive_a_byte_at_a_time() {
    let bytes = (chunk("龙🐉") + DONE).replace('\n', "\r\n").into_bytes();
    let reply = bytes.into_iter().fold(Reply::events(""), |reply, byte| reply.then(vec![byte]));
    assert_eq!(texts(reply).await, ["龙🐉"]);
}

#[tokio::test]
async fn every_legal_framing_is_read() {
    let reply = Reply::events("\u{feff}event: chunk\ndata: {\"chunk\":\"bom\"}\n\n")
        .then(": busy\n\n")
        .then("event:chunk\ndata:{\"chunk\":\"tight\"}\n\n")
        .then("event: chunk\ndata: {\"chunk\":\ndata: \"two lines\"}\n\n")
        .then("event: chunk\rdata: {\"chunk\":\"cr\"}\r\r")
        .then("id: 7\nretry: 9\ndata: {\"chunk\":\"a\u{2028}b\"}\nevent: chunk\n\n")
        .then("event: from_the_future\ndata: not json\n\n")
        .then(DONE.trim_end());
    assert_eq!(texts(reply).await, ["bom", "tight", "two lines", "cr", "a\u{2028}b"]);
}

#[tokio::test]
async fn half_a_surrogate_pair_costs_one_character() {
    let reply =
        Reply::events("event: chunk\ndata: {\"chunk\":\"hi \\ud83d! \\ud83d\\udc09\"}\n\n").then(DONE);
    assert_eq!(texts(reply).await, ["hi \u{fffd}! 🐉"]);
}

#[tokio::test]
async fn a_burst_loses_nothing_and_comes_in_batches() {
    let server = Server::answering([Reply::events(chunk("x").repeat(3000) + DONE)]).await;
    let (mut stream, mut sizes) = (open(&server).await, Vec::new());
    while let Some(batch) = stream.next_batch().await.unwrap() {
        sizes.push(batch.len());
    }
    assert_eq!((sizes.iter().sum::<usize>(), stream.partial_text().len()), (3001, 3000));
    assert!(sizes.len() < 100, "{sizes:?}");
}

#[tokio::test]
async fn a_stream_that_ends_early_is_incomplete_and_keeps_its_text() {
    for rest in ["", "event: chunk\ndata: {\"chunk\":\"en", "event: done\ndata: {\"floor_id\":\"f1\",\"flo"] {
        let error = failure(Reply::events(chunk("The door") + &chunk(" op")).then(rest)).await;
        assert_eq!((error.kind, error.partial_text.as_deref()), (ErrorKind::Incomplete, Some("The door op")));
    }
}

#[tokio::test]
async fn a_broken_connection_keeps_the_text() {
    let error = failure(Reply::events(chunk("The door op")).then_cut()).await;
    assert_eq!((error.kind, error.partial_text.as_deref()), (ErrorKind::Network, Some("The door op")));
}

#[tokio::test]
async fn an_error_event_is_the_servers_error() {
    let event = "event: error\ndata: {\"code\":\"generation_timeout\",\"message\":\"Too slow\"}\n\n";
    let error = failure(Reply::events(chunk("The")).then(event).then_stall()).await;
    assert_eq!((error.kind, error.status), (ErrorKind::Api, Some(200)));
    assert_eq!(error.to_string(), "Too slow (generation_timeout)");
    assert_eq!(error.partial_text.as_deref(), Some("The"));
}

#[tokio::test]
async fn a_new_attempt_starts_the_text_afresh() {
    let run = |attempt: u32| format!("event: run\ndata: {}\n\n", json!({ "attempt_no": attempt }));
    let error =
        failure(Reply::events([run(1), chunk("First"), run(1), run(2), chunk("Second")].concat())).await;
    assert_eq!(error.partial_text.as_deref(), Some("Second"));
}

#[tokio::test]
async fn once_done_has_come_the_connection_no_longer_matters() {
    for reply in [Reply::events(DONE).then_cut(), Reply::events(DONE).then_stall()] {
        assert!(texts(reply).await.is_empty());
    }
}

#[tokio::test]
async fn dropping_a_stream_closes_its_socket() {
    let server = Server::answering([Reply::events(chunk("The door op")).then_stall()]).await;
    let mut stream = open(&server).await;
    stream.next().await.unwrap().unwrap();
    assert_eq!((stream.partial_text().as_str(), server.progress().hang_ups), ("The door op", 0));
    drop(stream);
    server.until(|seen| seen.hang_ups == 1).await;
}

#[tokio::test]
async fn dropping_a_call_before_its_answer_closes_its_socket() {
    let server = Server::answering([Reply::nothing().then_stall()]).await;
    tokio::select! {
        outcome = server.client().sessions().respond("s1", hello()).into_future() => panic!("{outcome:?}"),
        () = server.until(|seen| seen.requests == 1) => {}
    }
    server.until(|seen| seen.hang_ups == 1).await;
}

#[tokio::test]
async fn a_project_stream_skips_heartbeats_and_closes_after_an_error() {
    let event = json!({
        "id": "e1", "workspace_id": "w1", "project_id": "p1", "sequence": 7, "type": "floor.committed",
        "visibility": "project", "source": "api", "created_at": 1,
    });
    let reply = Reply::events(format!(": heartbeat\n\nid: 7\nevent: floor.committed\ndata: {event}\n\n"))
        .then("event: error\ndata: {\"code\":\"project_event_stream_error\"}\n\n")
        .then_stall();
    let server = Server::answering([reply]).await;
    let mut events = server.client().projects().stream_events("p1", Default::default()).await.unwrap();
    assert_eq!(events.try_next().await.unwrap().unwrap().sequence, 7);
    assert_eq!(events.try_next().await.unwrap_err().code.as_deref(), Some("project_event_stream_error"));
    server.until(|seen| seen.hang_ups == 1).await;
    assert!(events.next().await.is_none());
}

#[tokio::test]
async fn text_alone_follows_on_from_a_batch_of_at_most_1024_events() {
    let words: Vec<_> = (0..3000).map(|number| number.to_string()).collect();
    let summary = "event: summary\ndata: {\"summaries\":[\"So far\"]}\n\n";
    let spaced = "event: chunk\ndata: { \"chunk\": \"last\" }\n\n";
    let burst = words.iter().map(|word| chunk(word)).collect::<String>() + summary + spaced + DONE;
    let server = Server::answering([Reply::events(burst)]).await;
    let mut stream = open(&server).await;

    let taken = stream.next_batch().await.unwrap().unwrap().len();
    assert!((1..=1024).contains(&taken), "{taken}");
    let mut rest = Vec::new();
    while let Some(pieces) = stream.next_text().await.unwrap() {
        rest.extend(pieces);
    }
    assert_eq!(rest, [&words[taken..], &["last".into()]].concat());
    assert_eq!(stream.result().await.unwrap().summaries, ["So far"]);
}

#[tokio::test]
async fn text_alone_is_given_before_the_error_that_follows_it() {
    let failure = "event: error\ndata: {\"code\":\"generation_timeout\",\"message\":\"Slow\"}\n\n";
    let server = Server::answering([Reply::events(chunk("Fog") + failure)]).await;
    let mut stream = open(&server).await;
    assert_eq!(stream.next_text().await.unwrap().unwrap(), ["Fog"]);
    assert_eq!(stream.next_text().await.unwrap_err().code.as_deref(), Some("generation_timeout"));
    assert_eq!(stream.next_text().await.unwrap(), None);
}
