//! One suite for every store: the session ports, and then the protocol from end to end.

use tavern_engine::{Platform, store::conformance};
use tavern_server::RuntimeStore;

use crate::{scenarios, stage::Stage};

async fn conforms(store: RuntimeStore) {
    conformance::check(store.sessions(), &Platform::shared().unwrap()).await.unwrap();
    let stage = Stage::new(store.keeping_events(40), Default::default()).await;
    scenarios::a_turn_is_handed_from_worker_to_worker(&stage).await;
    stage.worker(Default::default());
    scenarios::a_session_lives_its_life(&stage).await;
    scenarios::a_command_is_done_once(&stage).await;
    scenarios::approvals_belong_to_their_subject(&stage).await;
    scenarios::a_turn_is_aborted_and_a_failure_keeps_its_words(&stage).await;
    scenarios::a_stale_cursor_leads_to_a_reload(&stage).await;
}

#[tokio::test]
async fn in_memory() {
    conforms(RuntimeStore::memory().unwrap()).await;
}

#[tokio::test]
async fn on_sqlite() {
    let folder = tempfile::tempdir().unwrap();
    conforms(RuntimeStore::open(folder.path()).unwrap()).await;
    let reopened = RuntimeStore::open(folder.path()).unwrap();
    assert_eq!(reopened.for_tenant("life").sessions(None, 10).await.unwrap().items.len(), 1);
}

#[tokio::test]
#[ignore = "`cargo xtask test server` starts a database for it"]
async fn on_postgres() {
    let url = std::env::var("TAVERN_TEST_DATABASE_URL").unwrap();
    let rivals = [(); 4].map(|()| RuntimeStore::postgres(&url).unwrap());
    futures_util::future::try_join_all(rivals.iter().map(RuntimeStore::initialize)).await.unwrap();
    conforms(rivals[0].clone()).await;
}

#[tokio::test]
async fn a_database_that_is_down_is_named_without_its_password() {
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let error = RuntimeStore::postgres(&format!("postgres://ann:hunter2@127.0.0.1:{port}/chat"))
        .unwrap()
        .initialize()
        .await
        .unwrap_err();
    assert!(error.message.contains(&format!("{port}/chat")) && !error.message.contains("hunter2"), "{error}");
}
