//! Real processes, killed. This test binary runs itself as the victim.

use std::{
    collections::BTreeSet,
    env,
    io::{BufRead, BufReader, Lines as Printed},
    path::Path,
    process::{Child, ChildStdout, Command, Stdio},
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use futures_util::StreamExt;
use serde_json::{Value, json};
use tavern_engine::{ErrorCode, id::*, journal::*, model::*, session::*, store::*, tool::ToolResult};

use crate::{faulty::Faulty, script::*};

const JOBS: usize = 4;
const MARK: &str = "victim:";

/// For `job N` it charges, which is not idempotent, and looks, which is pure. Its window forces a summary.
fn workload(
    folder: &Path,
    effect: impl Fn(String) + Clone + Send + Sync + 'static,
) -> (Script, SessionOptions) {
    let model = Script::by(|request| match request.messages.last().unwrap() {
        _ if request.tools.is_empty() => say("Summary"),
        last if last.role == Role::Tool => say(&"Done. ".repeat(100)),
        last if last.text() == "hang" => hang_after("Thinking"),
        last => {
            let job = last.text().replace(' ', "");
            call(&[
                (&format!("charge-{job}"), "charge", json!({ "job": job })),
                (&format!("look-{job}"), "look", json!({ "job": job })),
            ])
        }
    });
    let tools = [effectful("charge"), pure("look")].map(|definition| {
        let (effect, name) = (effect.clone(), definition.name.clone());
        tool(definition, move |args| {
            effect(format!("{name}-{}", args["job"].as_str().unwrap()));
            async { "fine".into() }
        })
    });
    let mut options = model.options_with(tools);
    let store = Store::from(SqliteStore::open(folder).unwrap());
    options.source.context_window = Some(800);
    options.resume = Some(Resume { session_id: session_id(), store: store.clone() });
    (options.store, options.durability) = (Some(store), Durability::Process);
    (model, options)
}

fn session_id() -> SessionId {
    SessionId::new("victim").unwrap()
}

fn tell(line: Value) {
    println!("{MARK}{line}");
}

#[tokio::test]
#[ignore = "the other tests run it, and kill it"]
async fn victim() {
    let (Ok(folder), Ok(plan)) = (env::var("VICTIM_FOLDER"), env::var("VICTIM_PLAN")) else { return };
    let (_, mut options) = workload(folder.as_ref(), |id| tell(json!({ "type": "effect", "id": id })));
    // Each write has two edges, and the plan can name one at which to wait for death.
    let (last_edge, edges) = (plan.parse().ok(), Arc::new(AtomicUsize::new(0)));
    let edge = async move || {
        if Some(edges.fetch_add(1, Ordering::SeqCst)) == last_edge {
            tokio::time::sleep(Duration::from_millis(5)).await;
            tell(json!({ "type": "waiting" }));
            std::future::pending::<()>().await;
        }
    };
    let store = SqliteStore::open(&folder).unwrap();
    let mut faulty = Faulty::over(store.clone());
    faulty.append = Box::new(move |append, inner| {
        let edge = edge.clone();
        Box::pin(async move {
            edge().await;
            let written = inner.events().append(append).await;
            edge().await;
            written
        })
    });
    options.store = faulty.read_by(store);
    let session = open(options).await;
    let telling = tokio::spawn(session.events().for_each(|event| async move { tell(json!(event)) }));
    let jobs = if plan == "fill" { 200 } else { JOBS };
    for prompt in (0..jobs).map(|job| if plan == "hang" { "hang".into() } else { format!("job {job}") }) {
        let Ok(receipt) = session.send(prompt).unwrap().await else { break };
        tell(json!({ "type": "accepted", "id": receipt.input_id }));
        session.idle().await;
    }
    session.close_async().await;
    telling.await.unwrap();
}

struct Victim {
    folder: tempfile::TempDir,
    child: Child,
    printed: Printed<BufReader<ChildStdout>>,
    told: Vec<Value>,
}

impl Victim {
    async fn start(plan: impl ToString) -> Self {
        Self::start_as(Command::new(env::current_exe().unwrap()), plan).await
    }

    async fn start_as(mut command: Command, plan: impl ToString) -> Self {
        // Creating a session waits for the disk, so it is done once and copied.
        static BLANK: tokio::sync::OnceCell<Vec<u8>> = tokio::sync::OnceCell::const_new();
        let blank = BLANK.get_or_init(async || {
            let folder = tempfile::tempdir().unwrap();
            let store = SqliteStore::open(folder.path()).unwrap();
            store.create(SessionSummary::new(session_id(), 1), Vec::new()).await.unwrap();
            drop(store);
            std::fs::read(folder.path().join("sessions.db")).unwrap()
        });
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("sessions.db"), blank.await).unwrap();
        command.args(["--exact", "crashes::victim", "--ignored", "--nocapture"]).stdout(Stdio::piped());
        let mut child =
            command.env("VICTIM_FOLDER", folder.path()).env("VICTIM_PLAN", plan.to_string()).spawn().unwrap();
        let printed = BufReader::new(child.stdout.take().unwrap()).lines();
        Self { folder, child, printed, told: Vec::new() }
    }

    /// False if it ended first.
    fn listen_until(&mut self, is_enough: impl Fn(&[Value]) -> bool) -> bool {
        while !is_enough(&self.told) {
            let Some(Ok(line)) = self.printed.next() else { return false };
            self.told
                .extend(line.split_once(MARK).and_then(|(_, told)| serde_json::from_str::<Value>(told).ok()));
        }
        true
    }

    fn wait_for(&mut self, kind: &str) -> bool {
        self.listen_until(|told| told.last().is_some_and(|last| last["type"] == kind))
    }

    fn kill(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
        self.listen_until(|_| false);
    }

    /// Gives the kinds of what the victim had told.
    async fn check_recovery(mut self) -> BTreeSet<String> {
        self.kill();
        let store = SqliteStore::open(self.folder.path()).unwrap();
        let journal = json!(store.read_events(session_id(), EventSequence(0), usize::MAX).await.unwrap());
        self.told.iter().for_each(|told| {
            assert!(is_stored(told, journal.as_array().unwrap()), "{told} is lost: {journal:#}")
        });

        let effects = Arc::new(Mutex::new(Vec::new()));
        let heard = effects.clone();
        let (model, options) = workload(self.folder.path(), move |id| heard.lock().unwrap().push(id));
        let session = open(options.clone()).await;
        let (found, mut events) = (session.projection(), session.events());
        assert!(effects.lock().unwrap().is_empty() && model.requests().is_empty(), "opening runs nothing");
        if found.open_turn.is_some() {
            assert_eq!(soon(session.continue_turn()).await.unwrap().outcome, TurnOutcome::Done);
            let asked =
                kinds(&until(&mut events, "turn.completed").await).contains(&"tool.permission.requested");
            let was_asking = found
                .open_calls
                .iter()
                .any(|open| matches!(open.stage, CallStage::AwaitingPermission { .. }));
            assert!(asked || !was_asking, "a pending approval is asked again");
        }
        let effects = effects.lock().unwrap().clone();
        for open in &found.open_calls {
            let is_rerun = effects.contains(&open.call.id.to_string());
            assert_eq!(is_rerun, open.unknown_outcome().is_none(), "{open:?}");
        }
        for id in effects {
            let had = |kind: &str| self.told.iter().any(|told| told["type"] == kind && told["id"] == id);
            assert!(!had("tool.completed") && !(id.starts_with("charge") && had("effect")), "{id} ran twice");
        }

        assert_eq!(turn(&session, "go on").await.outcome, TurnOutcome::Done);
        assert!(!model.requests().is_empty());
        assert_eq!(open(options).await.messages(), session.messages());
        kinds(&self.told).into_iter().map(String::from).collect()
    }
}

impl Drop for Victim {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

/// Whether the journal has what must be on disk before that is told.
fn is_stored(told: &Value, journal: &[Value]) -> bool {
    let has = |kind: &str, pointer: &str, value: &Value| {
        journal.iter().any(|it| it["type"] == kind && it.pointer(pointer) == Some(value))
    };
    let has_block = |kind: &str| {
        let mut blocks = journal.iter().filter_map(|event| event["data"]["content"].as_array()).flatten();
        blocks.any(|block| block["type"] == kind && block["id"] == told["id"])
    };
    match told["type"].as_str().unwrap() {
        "accepted" => has("input_accepted", "/data/inputId", &told["id"]),
        "turn.started" => has("input_accepted", "/requestId", &told["turnId"]),
        "tool.proposed" => has_block("toolCall"),
        "tool.permission.requested" => has("permission_requested", "/data/id", &told["id"]),
        "tool.permission.decided" => has("permission_decided", "/data/id", &told["id"]),
        "tool.started" | "effect" => has("tool_started", "/data/id", &told["id"]),
        "tool.completed" | "tool.failed" => has_block("toolResult"),
        "session.compacted" => has("context_replaced", "/requestId", &told["turnId"]),
        "turn.completed" => has("turn_ended", "/requestId", &told["turnId"]),
        _ => true,
    }
}

#[tokio::test]
async fn killed_before_and_after_every_write() {
    let mut told = BTreeSet::new();
    for edge in 0.. {
        let mut victim = Victim::start(edge).await;
        let has_waited = victim.wait_for("waiting");
        told.extend(victim.check_recovery().await);
        if !has_waited {
            break;
        }
    }
    for boundary in [
        "accepted",
        "tool.proposed",
        "tool.permission.requested",
        "effect",
        "tool.completed",
        "session.compacted",
        "turn.completed",
    ] {
        assert!(told.contains(boundary), "the workload never reached {boundary}");
    }
}

#[tokio::test]
async fn killed_at_200_random_moments() {
    let mut whole = Victim::start("run").await;
    assert!(whole.wait_for("session.ended"));
    let mut random = fastrand::Rng::with_seed(11);
    for _ in 0..200 {
        let (lines, delay) = (random.usize(..whole.told.len()), random.u64(..1500));
        let mut victim = Victim::start("run").await;
        victim.listen_until(|told| told.len() >= lines);
        std::thread::sleep(Duration::from_micros(delay));
        victim.check_recovery().await;
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_full_disk_fails_the_turn_and_loses_nothing_acknowledged() {
    let mut limited = Command::new("sh");
    limited.args(["-c", "trap '' XFSZ; ulimit -f 600; exec \"$0\" \"$@\""]).arg(env::current_exe().unwrap());
    let mut victim = Victim::start_as(limited, "fill").await;
    assert!(victim.wait_for("session.ended"));
    let error = victim.told.iter().find(|told| told["type"] == "turn.error").unwrap();
    assert!(
        error["code"] == "store_failed" && error["message"].as_str().unwrap().contains("sessions.db"),
        "{error}"
    );
    assert!(victim.check_recovery().await.contains("accepted"));
}

#[tokio::test]
async fn of_two_processes_one_runs_and_its_death_frees_the_session_at_once() {
    let mut victim = Victim::start("hang").await;
    assert!(victim.wait_for("msg.text.delta"));
    let session = open(workload(victim.folder.path(), drop).1).await;
    let conflict = session.send("job 1").unwrap().await.unwrap_err();
    assert_eq!(conflict.code, ErrorCode::LeaseConflict);
    assert!(conflict.message.contains(&format!("process {}", victim.child.id())), "{conflict}");

    victim.kill();
    session.idle().await;
    assert_eq!(turn(&session, "job 1").await.outcome, TurnOutcome::Done);
    assert_eq!(history(&session)[..2], ["user: hang", "user: job 1"], "the partial reply is dropped");
}

#[tokio::test]
async fn strict_recovery_waits_for_the_host_to_reconcile() {
    // The fifth write is the charge's result.
    let mut victim = Victim::start(8).await;
    assert!(victim.wait_for("waiting"));
    victim.kill();
    let (model, options) = workload(victim.folder.path(), |id| assert!(id.starts_with("look")));
    let session = open(SessionOptions { recovery: Recovery::Strict, ..options }).await;
    assert_eq!(session.continue_turn().await.unwrap_err().code, ErrorCode::ReconciliationRequired);

    let tool_attempt_id = session.projection().open_calls[0].unknown_outcome().unwrap().clone();
    let known = Reconciliation {
        command_id: CommandId::new("c1").unwrap(),
        tool_attempt_id,
        outcome: "charged".into(),
    };
    for _twice in 0..2 {
        session.reconcile_tool_outcome(known.clone()).await.unwrap();
    }
    let changed = Reconciliation { outcome: ToolResult::success("not charged"), ..known };
    assert_eq!(session.reconcile_tool_outcome(changed).await.unwrap_err().code, ErrorCode::CommandConflict);
    session.continue_turn().await.unwrap();
    assert_eq!(model.last_request(), ["user: job 0", "assistant: charge() | look()", "tool: charged | fine"]);
}
