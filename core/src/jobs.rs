//! Waiting for a backup, transfer or memory job.

use std::time::Duration;

use futures_util::stream;
use serde::de::DeserializeOwned;
use tavern_kit_macros::record;

use crate::{
    CallOptions, Client, Error, ErrorKind, Pager, Result,
    api::*,
    arguments::Arguments,
    codec::{JsonText, from_public},
    portable::{BoxStream, MaybeSend},
    watch::is_passing,
};

/// How a job is waited for.
#[record]
pub struct JobWaitOptions {
    /// The longest time between two looks at the job: 2,000 by default. The first ones come sooner.
    pub interval_ms: Option<u32>,
    /// How long the job may stay as it is, or the server be out of reach: ten minutes by default, and 0 for no
    /// limit. On a server that runs no worker, a job is pending for ever.
    pub stall_ms: Option<u32>,
}

macro_rules! wait {
    ($($resource:ident => $job:ident,)*) => {$(
        impl $resource {
            /// Gives the job each time that it has changed, until it has succeeded. One that has failed or been
            /// cancelled is given too, and then is the error `job_failed` or `job_cancelled`.
            pub fn wait(&self, job_id: &str, wait: JobWaitOptions, options: CallOptions) -> BoxStream<'static, Result<$job>> {
                typed(JobWaiter::new(&self.0, Self::DESCRIPTION.path, job_id, &wait, options))
            }
        }
    )*};
}

wait! {
    BackupJobsResource => BackupJobRecord,
    ChatTransferJobsResource => ChatTransferJobRecord,
    MemoryJobsResource => MemoryJobRecord,
}

fn typed<Job: DeserializeOwned + MaybeSend + 'static>(waiter: JobWaiter) -> BoxStream<'static, Result<Job>> {
    Box::pin(stream::try_unfold(waiter, |mut waiter| async {
        let Some(json) = waiter.next().await? else { return Ok(None) };
        let unreadable = |mismatch| Error::new(ErrorKind::Decode, format!("Unexpected job: {mismatch}"));
        Ok(Some((from_public(&json).map_err(unreadable)?, waiter)))
    }))
}

/// The wait itself, for a caller that wants JSON text in place of Rust values.
pub struct JobWaiter {
    client: Client,
    resource: String,
    job_id: String,
    options: CallOptions,
    /// As it was last given, or empty.
    job: Vec<u8>,
    wait_ms: u32,
    interval_ms: u32,
    stall_ms: u32,
}

impl JobWaiter {
    /// `resource` is such as `backupJobs`.
    pub fn new(
        client: &Client,
        resource: &str,
        job_id: &str,
        wait: &JobWaitOptions,
        options: CallOptions,
    ) -> Self {
        Self {
            client: client.clone(),
            resource: resource.into(),
            job_id: job_id.into(),
            options,
            job: Vec::new(),
            wait_ms: 0,
            interval_ms: wait.interval_ms.unwrap_or(2_000).max(1),
            stall_ms: wait.stall_ms.unwrap_or(600_000),
        }
    }

    /// The job as public JSON once it has changed, or `None` when it has succeeded.
    pub async fn next(&mut self) -> Result<Option<Vec<u8>>> {
        let text = |key| JsonText(&self.job).get(key).and_then(JsonText::text).unwrap_or_default();
        let status = text("status");
        match &*status {
            "succeeded" => return Ok(None),
            "dead_letter" => return Err(self.error("job_failed", &["failed: ", &text("lastError")].concat())),
            "cancelled" => return Err(self.error("job_cancelled", "was cancelled")),
            _ => {}
        }
        let since = self.client.timer().now();
        loop {
            if self.wait_ms > 0 {
                self.client.timer().sleep(Duration::from_millis(self.wait_ms.into())).await;
            }
            self.wait_ms = self.wait_ms.saturating_mul(2).max(100).min(self.interval_ms);
            let unreached = match self.fetch().await {
                Ok(job) if job != self.job => {
                    self.job.clone_from(&job);
                    return Ok(Some(job));
                }
                Err(error) if !is_passing(&error) => return Err(error),
                unchanged => unchanged.err(),
            };
            let limit = Duration::from_millis(self.stall_ms.into());
            if !limit.is_zero() && self.client.timer().now().saturating_sub(since) >= limit {
                let stalled =
                    format!("has been {status} for {} ms: is the server's worker running?", self.stall_ms);
                let stalled =
                    self.error("job_stalled", &stalled).with(|error| error.kind = ErrorKind::Timeout);
                return Err(unreached.unwrap_or(stalled));
            }
        }
    }

    async fn fetch(&self) -> Result<Vec<u8>> {
        // Memory jobs have no route of their own, and are looked for in their list.
        let is_listed = self.resource == MemoryJobsResource::DESCRIPTION.path;
        let name = [self.resource.as_str(), if is_listed { ".list" } else { ".getDetail" }].concat();
        let arguments = Arguments::new().with_text("jobId", &self.job_id);
        let mut invocation = arguments.invoke(&self.client, &name, &self.options)?;
        invocation.strict = false;
        let pager = invocation.pager.insert(Pager::default()).clone();
        while !pager.is_finished() {
            let answer = invocation.clone().value().await?;
            if !is_listed {
                return Ok(answer);
            }
            let mut jobs = JsonText(&answer).get("jobs").into_iter().flat_map(JsonText::items);
            if let Some(job) =
                jobs.find(|job| job.get("id").and_then(JsonText::text).as_ref() == Some(&self.job_id))
            {
                return Ok(job.0.to_vec());
            }
        }
        Err(self.error("not_found", "was not found").with(|error| error.status = Some(404)))
    }

    fn error(&self, code: &str, what: &str) -> Error {
        Error::new(ErrorKind::Api, format!("The job {} {what}", self.job_id)).with(|error| {
            (error.code, error.status) = (Some(code.into()), Some(200));
            error.operation = Some([&self.resource, ".wait"].concat());
        })
    }
}
