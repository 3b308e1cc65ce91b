use tavern_kit::Client;

use crate::program::*;

#[tokio::test]
async fn serves_the_chats_in_home_until_its_input_closes() {
    let tavern = Tavern::offline();
    let (mut stored, in_memory) = (tavern.serve(&[]), tavern.serve(&["--memory"]));
    tavern.run(&["chat"]).output();
    for (server, count) in [(&stored, 1), (&in_memory, 0)] {
        let sessions = Client::new(&server.url).unwrap().sessions().list(Default::default()).await.unwrap();
        assert_eq!(sessions.len(), count);
    }
    drop(stored.process.stdin.take());
    assert!(stored.process.wait().unwrap().success());
}

#[test]
fn says_why_it_cannot_start() {
    let mut tavern = Tavern::offline();
    let server = tavern.serve(&["--memory"]);
    let port = server.url.rsplit(':').next().unwrap();
    tavern.run(&["serve", "--exit-with-stdin", "--port", port]).assert_failed(&["Cannot listen", port]);

    tavern.variables.push(("TAVERN_MODEL", "tiny".into()));
    tavern.run(&["serve", "--exit-with-stdin", "--port", "0"]).assert_failed(&["TAVERN_MODEL_URL"]);
}
