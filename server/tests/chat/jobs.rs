//! Waiting for jobs. The embedded backend has none, so their answers are scripted.

use futures_util::{StreamExt, TryStreamExt};
use serde_json::{Value, json};
use tavern_kit::{ErrorKind, jobs::JobWaitOptions};

use crate::stage::{self, Fate, Stage};

fn job(id: &str, status: &str, progress: u32) -> Value {
    json!({
        "id": id, "job_kind": "export_chat", "status": status, "phase": "rendering", "progress_current": progress,
        "attempt_count": 1, "max_attempts": 5, "available_at": 1, "created_at": 1, "updated_at": 1,
        "last_error": "disk full", "request": null, "result": null,
        "scope": "chat", "scope_id": "s", "job_type": "other", "payload": {},
    })
}

fn answer(status: &str, progress: u32) -> Fate {
    stage::json(200, json!({ "data": job("job:1", status, progress) }))
}

#[tokio::test]
async fn each_change_is_given_once_and_an_outage_is_sat_out() {
    let stage = Stage::new();
    let outage = std::iter::repeat_with(|| Fate::Lose).take(7);
    let before = [answer("pending", 0), answer("pending", 0), answer("running", 1)];
    let mut fates = before.into_iter().chain(outage).chain([answer("running", 2), answer("succeeded", 3)]);
    stage.rule(move |_| fates.next().unwrap());
    let waiting = stage.client().chat_transfer_jobs().wait("job:1", Default::default(), Default::default());
    let progress: Vec<_> = waiting.map_ok(|job| job.progress_current).try_collect().await.unwrap();
    assert_eq!(progress, [0, 1, 2, 3]);
    assert!(stage.take_requests()[0].url.ends_with("/chat-transfer-jobs/job%3A1"));
}

#[tokio::test]
async fn a_job_that_does_not_succeed_is_an_error() {
    let stage = Stage::new();
    let cases = [
        ("dead_letter", ErrorKind::Api, "job_failed", "disk full"),
        ("cancelled", ErrorKind::Api, "job_cancelled", "cancelled"),
        ("pending", ErrorKind::Timeout, "job_stalled", "worker"),
    ];
    for (status, kind, code, words) in cases {
        stage.rule(move |_| answer(status, 0));
        let wait = JobWaitOptions { stall_ms: Some(20), ..Default::default() };
        let items: Vec<_> =
            stage.client().backup_jobs().wait("job:1", wait, Default::default()).collect().await;
        let [Ok(job), Err(error)] = &items[..] else { panic!("{items:?}") };
        assert_eq!((job.status.as_str(), error.kind, error.code.as_deref()), (status, kind, Some(code)));
        assert!(error.message.contains(words), "{error}");
    }
}

#[tokio::test]
async fn a_memory_job_is_found_on_any_page_of_its_list() {
    let stage = Stage::new();
    stage.rule(|request| {
        let is_first = request.url.contains("offset=0");
        let meta = json!({ "total": 2, "limit": 1, "offset": u8::from(!is_first), "has_more": is_first, "sort_by": "created_at", "sort_order": "desc" });
        stage::json(200, json!({ "data": [job(if is_first { "new" } else { "old" }, "succeeded", 0)], "meta": meta }))
    });
    let wait = |id| {
        stage
            .client()
            .memory_jobs()
            .wait(id, Default::default(), Default::default())
            .map_ok(|job| job.id)
            .try_collect::<Vec<_>>()
    };
    assert_eq!(wait("old").await.unwrap(), ["old"]);
    assert_eq!(wait("none").await.unwrap_err().status, Some(404));
}
