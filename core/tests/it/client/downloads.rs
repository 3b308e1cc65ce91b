//! Files, on their way from the server and back.

use serde_json::json;
use tavern_kit::{ErrorKind, Limits, transport::Bytes};

use super::server::{Reply, Server};

#[tokio::test]
async fn a_download_streams_past_the_limit_for_bodies() {
    const SIZE: usize = 200 << 20;
    let piece = Bytes::from(vec![b'x'; 1 << 20]);
    let server =
        Server::answering([(0..SIZE >> 20).fold(Reply::status(200), |reply, _| reply.then(piece.clone()))])
            .await;
    let client =
        server.builder().limits(Limits { max_body_bytes: Some(1000), ..Default::default() }).build().unwrap();
    let (mut file, mut read) = (client.backup_jobs().download_file("job:1").await.unwrap(), 0);
    while let Some(chunk) = file.chunk().await.unwrap() {
        read += chunk.len();
        // The rest is in the two sockets' buffers.
        assert!(chunk.len() <= 1 << 20 && server.progress().bytes_sent < read + (64 << 20));
    }
    assert_eq!(read, SIZE);
}

#[tokio::test]
async fn bytes_are_given_before_the_file_has_ended() {
    let server = Server::answering([Reply::text(200, "application/x-ndjson", "{").then_stall()]).await;
    let mut file = server.client().exports().chat("s1", Default::default()).await.unwrap();
    assert_eq!(file.chunk().await.unwrap().unwrap(), "{");
    drop(file);
    server.until(|seen| seen.hang_ups == 1).await;
}

#[tokio::test]
async fn a_file_that_breaks_off_is_an_error() {
    let half = || Reply::text(200, "application/json", "{\"half\":");
    for reply in [half().then_cut(), half().header("content-length", "100")] {
        let mut file = Server::answering([reply]).await.client().exports().preset("p1").await.unwrap();
        assert_eq!(file.bytes().await.unwrap_err().kind, ErrorKind::Network);
    }
}

#[tokio::test]
async fn an_error_or_a_web_page_is_never_handed_over_as_the_file() {
    let server =
        Server::answering([Reply::error(410, "artifact_expired"), Reply::text(200, "text/html", "Sign in")])
            .await;
    let jobs = server.client().backup_jobs();
    assert_eq!(jobs.download_file("j1").await.unwrap_err().code.as_deref(), Some("artifact_expired"));
    assert!(jobs.download_file("j1").await.unwrap_err().message.contains("it is a web page, not a file"));
}

#[tokio::test]
async fn a_files_name_has_no_folder() {
    for (disposition, name) in [
        ("attachment; filename=\"A; B.json\"", Some("A; B.json")),
        ("attachment; filename=plain.json; size=1", Some("plain.json")),
        ("attachment; filename=\"_.json\"; filename*=UTF-8''%E9%BE%99.json", Some("龙.json")),
        ("attachment; filename*=utf-8''%E9%BE%99.json", Some("龙.json")),
        ("attachment; filename=\"../up\\notes.json\"", Some("notes.json")),
        ("attachment; filename=\"..\"", None),
        ("attachment", None),
    ] {
        let server =
            Server::answering([Reply::json(json!({})).header("content-disposition", disposition)]).await;
        assert_eq!(server.client().exports().preset("p1").await.unwrap().file_name().as_deref(), name);
    }
}

#[tokio::test]
async fn a_backup_is_restored_from_its_bytes() {
    let job =
        json!({ "job_id": "j1", "job_kind": "restore_core_assets", "status": "pending", "phase": "queued" });
    let server = Server::answering([Reply::data(job), Reply::error(400, "backup_invalid_spec")]).await;
    let (backup, saved) = (server.client().backup(), "\u{feff}{\r\n  \"spec_version\": \"1.1.0\"\r\n}\r\n");
    assert_eq!(backup.create_restore_job_from_bytes(saved.into(), None).await.unwrap().job_id, "j1");
    let error =
        backup.preview_restore_from_bytes(saved.into(), Some("create_copy".into())).await.unwrap_err();
    assert_eq!(error.operation.as_deref(), Some("backup.previewRestore"));

    let data = json!({ "spec_version": "1.1.0" });
    let bodies: Vec<_> = server.requests().iter().map(|request| request.json()).collect();
    assert_eq!(bodies, [json!({ "data": data }), json!({ "data": data, "mode": "create_copy" })]);
    assert_eq!(server.targets(), ["/backup/jobs/restore", "/backup/restore/preview"]);
}

#[tokio::test]
async fn a_damaged_backup_is_not_sent() {
    let server = Server::answering([Reply::status(204)]).await;
    for (file, at) in [("", 0), ("{\"spec\":", 8), ("{},\"mode\":\"other\"", 2)] {
        let error =
            server.client().backup().create_restore_job_from_bytes(file.into(), None).await.unwrap_err();
        assert_eq!(error.message, format!("The file cannot be sent: it is not valid JSON from byte {at}"));
    }
    assert!(server.requests().is_empty());
}
