//! Watching a project's events, and waiting for a job.

use tavern_kit::{
    Result,
    codec::JsonText,
    jobs::JobWaiter,
    watch::{Watched, Watcher},
};

use crate::{
    command::{Command, setting},
    operation::Batch,
};

/// Beside the events, a connection is posted as null, and its loss as a list of one error.
pub(crate) async fn project(command: Command<'_>) -> Result<Vec<u8>> {
    let mut watcher =
        Watcher::new(&command.client, JsonText(command.arguments.as_bytes()), command.options, false);
    let (mut batch, mut ahead) = (Batch::default(), 0);
    loop {
        match watcher.next().await? {
            Watched::Events(events) => events.iter().for_each(|event| batch.push(&[event])),
            Watched::Connected => batch.push(&[b"null"]),
            Watched::Interrupted(error) => {
                batch.push(&[b"[", &serde_json::to_vec(&*error).unwrap_or_default(), b"]"])
            }
        }
        command.link.pace(&mut ahead, batch.post(command.link)).await;
    }
}

/// Posts the job each time that it changes. The last is the call's value too.
pub(crate) async fn job(command: Command<'_>) -> Result<Vec<u8>> {
    let arguments = JsonText(command.arguments.as_bytes());
    let text = |key| arguments.get(key).and_then(JsonText::text).unwrap_or_default();
    let wait = setting(arguments, "wait")?;
    let mut waiter =
        JobWaiter::new(&command.client, &text("resource"), &text("jobId"), &wait, command.options);
    let (mut batch, mut last) = (Batch::default(), Vec::new());
    while let Some(job) = waiter.next().await? {
        batch.push(&[&job]);
        batch.post(command.link);
        last = job;
    }
    Ok(last)
}
