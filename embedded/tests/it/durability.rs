use std::{
    env, fs,
    io::{BufRead, BufReader},
    path::Path,
    process::{Command, Stdio},
    time::Duration,
};

use tavern_embedded::{Embedded, OpenError};

use crate::tavern::*;

const VICTIM_FOLDER: &str = "TAVERN_TEST_VICTIM_FOLDER";

fn open(folder: &Path) -> Tavern {
    Tavern::with(Options { folder: Some(folder.into()), ..Default::default() })
}

/// Takes turns of every kind until it is killed, and prints how many messages the story is known to have.
async fn be_the_victim(folder: &Path) {
    let tavern = open(folder);
    let session = tavern.ok("sessions.list", json!({})).await[0]["id"].take();
    for length in (tavern.story(&session).await.len() + 2..).step_by(2) {
        let floor = tavern.say(&session, &format!("{length} {}", "x".repeat(1100))).await["floor_id"].take();
        println!("\ncommitted {length}");
        tavern.ok("floors.retry", json!({ "floor_id": floor })).await;
        tavern.ok("sessions.regenerate", json!({ "session_id": session })).await;
    }
}

#[tokio::test]
async fn killed_at_any_moment_it_reopens_with_every_committed_turn_and_none_running() {
    if let Some(folder) = env::var_os(VICTIM_FOLDER) {
        return be_the_victim(folder.as_ref()).await;
    }
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(7));
    for _ in 0..40 {
        let session = open(folder.path()).session(&[]).await;
        let mut victim = Command::new(env::current_exe().unwrap());
        victim.args(["killed_at_any_moment", "--nocapture"]).env(VICTIM_FOLDER, folder.path());
        let mut victim = victim.stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(victim.stdout.take().unwrap()).lines().map(Result::unwrap);
        let mut lengths = lines.filter_map(|line| line.strip_prefix("committed ")?.parse::<usize>().ok());
        let first = lengths.next().unwrap();
        std::thread::sleep(Duration::from_micros(random.u64(..40_000)));
        victim.kill().unwrap();
        victim.wait().unwrap();
        let acknowledged = lengths.last().unwrap_or(first);

        let tavern = open(folder.path());
        let story = tavern.story(&session).await;
        assert!(
            [acknowledged, acknowledged + 2].contains(&story.len()),
            "{} after {acknowledged}",
            story.len()
        );
        for (length, turn) in (3..).step_by(2).zip(story[1..].chunks(2)) {
            let said = format!("{length} {}", "x".repeat(1100));
            assert_eq!(turn, [said.clone(), format!("Re: {said}")]);
        }
        assert_eq!(tavern.ok("floors.list", json!({ "state": "generating" })).await, json!([]));
        tavern.say(&session, "Still here").await;
    }
    let database = rusqlite::Connection::open(folder.path().join("tavern.db")).unwrap();
    let sql = "SELECT count(*) FROM runs WHERE error_code = 'generation_interrupted'";
    assert!(
        database.query_row(sql, [], |row| row.get::<_, i64>(0)).unwrap() > 0,
        "no kill fell inside a turn"
    );
}

#[tokio::test]
async fn two_instances_share_a_folder_without_closing_each_others_turns() {
    let folder = tempfile::tempdir().unwrap();
    let first = open(folder.path());
    let session = first.session(&[]).await;
    let (floor, mut turn) = first.stalled(&session).await;

    let second = open(folder.path());
    let scope = second.ok("sessions.getScope", json!({ "session_id": session })).await;
    let mut events = second.stream("projects.streamEvents", scope).await;
    second
        .refuses(
            "sessions.respond",
            json!({ "session_id": session, "message": "Too" }),
            "409 generation_conflict",
        )
        .await;
    first.model.release();
    turn.until("done").await;
    assert_eq!(events.until("floor.committed").await["floor_id"], floor);
}

#[tokio::test]
async fn closing_cancels_turns_and_lets_go_of_the_files() {
    let folder = tempfile::tempdir().unwrap();
    let tavern = open(folder.path());
    let (floor, mut turn) = tavern.stalled(&tavern.session(&[]).await).await;
    tavern.embedded.close().await;
    assert_eq!(turn.until("error").await["code"], "generation_cancelled");
    tavern.refuses("sessions.list", json!({}), "410 server_closed").await;
    assert!(!folder.path().join("tavern.db-wal").exists());
    let run = open(folder.path()).ok("floors.getRun", json!({ "floor_id": floor })).await["run"].take();
    assert_eq!(run["pending_output"]["text"], "Once ");
}

#[test]
fn a_database_that_is_newer_foreign_or_damaged_is_named_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tavern.db");
    let refusal = || {
        let before = fs::read(&path).unwrap();
        let options =
            Options { folder: Some(folder.path().into()), model: Some(Puppet::new()), ..Default::default() };
        let error = Embedded::open(options).err().unwrap();
        assert!(error.to_string().contains("tavern.db") && fs::read(&path).unwrap() == before, "{error}");
        error
    };
    let set = |pragma: &str| rusqlite::Connection::open(&path).unwrap().execute_batch(pragma).unwrap();
    drop(open(folder.path()));
    set("PRAGMA user_version = 99");
    assert!(matches!(refusal(), OpenError::NewerFormat { found: 99, .. }));
    set("PRAGMA application_id = 1");
    assert!(refusal().to_string().contains("another program's"));
    fs::write(&path, "garbage ".repeat(1000)).unwrap();
    assert!(matches!(refusal(), OpenError::Storage { .. }));
}

#[cfg(unix)]
#[test]
fn only_the_user_can_read_the_data() {
    use std::os::unix::fs::PermissionsExt;
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("new/home");
    let _tavern = open(&folder);
    for path in [folder.join("tavern.db"), folder.join("tavern.db-wal"), folder] {
        assert_eq!(fs::metadata(path).unwrap().permissions().mode() & 0o077, 0);
    }
}
