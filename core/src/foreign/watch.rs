//! Watching a project, and waiting for jobs.

use super::{Batches, batches::Items, stream_object};
use crate::{CallOptions, api::*, jobs::JobWaitOptions, watch::ProjectUpdate};

stream_object! {
    /// A project's events, and news of the connection. It ends only with an error that will not pass.
    ProjectUpdates(Items<ProjectUpdate>) -> ProjectUpdate
}

#[uniffi::export]
impl ProjectsResource {
    /// Follows a project's events for good: it reconnects from the last cursor, and gives each event once.
    #[uniffi::method(name = "watch_events", default(call = None, options))]
    fn foreign_watch_events(
        &self,
        project_id: String,
        options: ProjectsStreamEventsQuery,
        call: Option<CallOptions>,
    ) -> ProjectUpdates {
        let updates = self.watch_events(&project_id, options, call.unwrap_or_default());
        ProjectUpdates(Batches::open(updates.into()))
    }
}

macro_rules! job_waits {
    ($($resource:ident: $progress:ident($job:ty),)*) => {$(
        stream_object! {
            /// A job each time that it changes. The last has succeeded, or else an error follows it.
            $progress(Items<$job>) -> $job
        }

        #[uniffi::export]
        impl $resource {
            /// Follows a job to its end.
            #[uniffi::method(name = "wait", default(call = None, options))]
            fn foreign_wait(&self, job_id: String, options: JobWaitOptions, call: Option<CallOptions>) -> $progress {
                $progress(Batches::open(self.wait(&job_id, options, call.unwrap_or_default()).into()))
            }
        }
    )*};
}

job_waits! {
    BackupJobsResource: BackupJobUpdates(BackupJobRecord),
    ChatTransferJobsResource: ChatTransferJobUpdates(ChatTransferJobRecord),
    MemoryJobsResource: MemoryJobUpdates(MemoryJobRecord),
}
