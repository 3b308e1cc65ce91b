//! The runs of a project's agents.

use tavern_kit_macros::{record, resource};

use super::*;

/// The runs that a project's agent bindings have queued.
#[resource("projects.agentJobs")]
impl ProjectsAgentJobsResource {
    /// A page of agent jobs.
    #[get("/projects/{project_id}/agent-jobs", bare, positional(project_id))]
    pub fn list(
        project_id: &str,
        #[query] options: ProjectsAgentJobsListQuery,
    ) -> ProjectsAgentJobsListResult;

    /// One agent job.
    ///
    /// Errors: 404 `project_agent_job_not_found`.
    #[get("/projects/{project_id}/agent-jobs/{job_id}", bare, positional(project_id, job_id))]
    pub fn get(project_id: &str, job_id: &str) -> ProjectAgentJobRecord;

    /// Cancels a job that is pending or waiting for a retry. Only the owner may.
    ///
    /// Errors: 409 `project_agent_job_invalid_state` in any other state.
    #[post("/projects/{project_id}/agent-jobs/{job_id}/cancel", bare, positional(project_id, job_id))]
    pub fn cancel(project_id: &str, job_id: &str) -> ProjectAgentJobRecord;
}

/// One queued run of an agent.
#[record]
pub struct ProjectAgentJobRecord {
    /// The `jobId` of `agentBindings.run`.
    pub id: String,
    pub status: JobStatus,
    pub phase: Nullable<String>,
    pub attempt_count: i64,
    pub max_attempts: i64,
    /// The earliest time of the next attempt.
    pub available_at: Nullable<i64>,
    pub started_at: Nullable<i64>,
    pub finished_at: Nullable<i64>,
    pub last_error: Nullable<String>,
    pub last_error_code: Nullable<String>,
    /// Such as fatal, retryable or uncertain.
    pub last_error_class: Nullable<String>,
    pub created_at: i64,
    pub updated_at: i64,
    pub agent_type_id: Nullable<String>,
    pub agent_binding_id: Nullable<String>,
    /// Null for a manual run.
    pub source_event_id: Nullable<String>,
    /// Such as event or manual.
    pub trigger_type: Nullable<String>,
    pub dry_run: bool,
    /// The output targets that the job declares.
    pub delivery_targets: Vec<String>,
    pub result: Nullable<JsonObject>,
}

/// A page of agent jobs.
#[record]
pub struct ProjectsAgentJobsListResult {
    #[items]
    pub items: Vec<ProjectAgentJobRecord>,
    pub total: i64,
}

/// What `projects.agentJobs.list` takes.
#[record]
pub struct ProjectsAgentJobsListQuery {
    pub status: Option<JobStatus>,
    /// At most 100.
    pub limit: Option<i64>,
    pub offset: Option<i64>,
}
