//! Watching a project's events.

use std::sync::atomic::Ordering::SeqCst;

use futures_util::{StreamExt, TryStreamExt};
use serde_json::json;
use tavern_kit::{
    CallOptions, Client, ErrorKind, Result, RetryPolicy, Timeouts, api::*, portable::BoxStream,
    watch::ProjectUpdate,
};

use crate::{
    proxy::{Cut, Proxy},
    stage::{self, Fate, Stage, event, events, serve},
};

async fn project(stage: &Stage) -> (String, String) {
    let session_id = stage.session().await.session_id.unwrap();
    (stage.embedded.client().sessions().get_scope(&session_id).await.unwrap().project_id, session_id)
}

async fn rename(client: &Client, session_id: &str, number: usize) {
    let fields = SessionWriteFields { title: Some(format!("龙 {number}")), ..Default::default() };
    client.sessions().update(session_id, fields).await.unwrap();
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn ten_thousand_events_come_once_each_through_cut_connections() {
    let stage = Stage::new();
    let ((project_id, session_id), direct) = (project(&stage).await, stage.embedded.client());
    let mut random = fastrand::Rng::with_seed(1);
    let plan = move |_: &str| match random.u8(..10) {
        0..4 => Cut::AtEvent(random.usize(..100)),
        4..9 => Cut::AtByte(random.usize(..50_000)),
        _ => Cut::BeforeServer,
    };
    let proxy = Proxy::start(serve(&stage.embedded).await, plan).await;
    let writer = direct.clone();
    tokio::spawn(async move {
        for number in 0..10_000 {
            rename(&writer, &session_id, number).await;
        }
    });

    let query = ProjectsStreamEventsQuery {
        types: Some(ProjectEventTypes::Text("session.updated".into())),
        ..Default::default()
    };
    let options = CallOptions {
        retry: Some(RetryPolicy { base_delay_ms: Some(20), ..Default::default() }),
        ..Default::default()
    };
    let mut watch = proxy.client.projects().watch_events(&project_id, query.clone(), options);
    let (mut seen, mut cuts) = (Vec::new(), 0);
    while seen.len() < 10_000 {
        match watch.try_next().await.unwrap().unwrap() {
            ProjectUpdate::Event { event } => seen.push(event),
            ProjectUpdate::Interrupted { .. } => cuts += 1,
            ProjectUpdate::Connected => {}
        }
    }
    let query = ProjectsListEventsQuery { types: query.types, limit: Some(500), ..Default::default() };
    let listed: Vec<_> =
        direct.projects().list_events(&project_id, query).items().try_collect().await.unwrap();
    assert!(seen == listed);
    assert!(cuts > 100 && proxy.renewals.load(SeqCst) > 5, "{cuts} cuts");
}

fn record(sequence: u32) -> String {
    let data = json!({
        "id": format!("e{sequence}"), "workspace_id": "w", "project_id": "p", "sequence": sequence, "type": "note",
        "visibility": "project", "source": "api", "payload": {}, "created_at": 1,
    });
    event("note", data)
}

async fn next(watch: &mut BoxStream<'static, Result<ProjectUpdate>>) -> String {
    match watch.try_next().await.unwrap().unwrap() {
        ProjectUpdate::Event { event } => event.id,
        ProjectUpdate::Connected => "connected".into(),
        ProjectUpdate::Interrupted { error } => format!("{:?}", error.kind),
    }
}

#[tokio::test]
async fn it_reconnects_after_silence_or_an_error_and_drops_repeats() {
    let stage = Stage::new();
    let ((silent, first), (failing, second), (last, third)) = (events(), events(), events());
    let mut fates = [first, stage::json(502, json!({})), second, third].into_iter();
    stage.rule(move |_| fates.next().unwrap_or(Fate::Lose));
    silent.send(record(3) + &record(7)).unwrap();
    failing
        .send(record(7) + &record(9) + &event("error", json!({ "code": "project_event_stream_error" })))
        .unwrap();
    last.send(record(3) + &record(12)).unwrap();

    let query = ProjectsStreamEventsQuery {
        after: Some(ProjectEventPosition::Sequence(2)),
        session_id: Some("s".into()),
        ..Default::default()
    };
    let options = CallOptions {
        timeouts: Some(Timeouts { idle_ms: Some(500), ..Default::default() }),
        ..Default::default()
    };
    let mut watch = stage.client().projects().watch_events("p", query, options);
    for expected in ["connected", "e3", "e7", "Timeout", "Api", "connected", "e9", "Api", "connected", "e12"]
    {
        assert_eq!(next(&mut watch).await, expected);
    }
    let queries: Vec<_> = stage
        .take_requests()
        .iter()
        .map(|request| request.url.split_once('?').unwrap().1.to_owned())
        .collect();
    assert_eq!(
        queries,
        ["after=2&session_id=s", "session_id=s&after=7", "session_id=s&after=7", "session_id=s&after=9"]
    );
    assert!(silent.is_closed() && failing.is_closed() && !last.is_closed());
    drop(watch);
    assert!(last.is_closed());
}

#[tokio::test]
async fn an_error_that_no_retry_would_cure_ends_it() {
    let stage = Stage::new();
    let updates: Vec<_> = stage
        .client()
        .projects()
        .watch_events("none", Default::default(), Default::default())
        .collect()
        .await;
    let [Err(error)] = &updates[..] else { panic!("{updates:?}") };
    assert_eq!((error.kind, error.status), (ErrorKind::Api, Some(404)));

    stage.rule(|_| stage::json(503, json!({ "error": { "code": "feature_unavailable", "message": "Off" } })));
    let mut watch = stage.client().projects().watch_events("p", Default::default(), Default::default());
    assert_eq!(watch.try_next().await.unwrap_err().code.as_deref(), Some("feature_unavailable"));
}
