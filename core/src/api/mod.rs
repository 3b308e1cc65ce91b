//! Every operation and type of the TavernHeadless API, each declared once. A field whose name ends in `At` is a
//! Unix time in milliseconds.
//!
//! The comments here also document the TypeScript, Kotlin and Swift APIs, so they spell names in camelCase. They
//! list the errors that are particular to an operation. Any can also fail with 400 `validation_error`, 404
//! `not_found`, 409 `constraint_error`, 500 `internal_error` or 503 `resource_busy`.

mod accounts;
mod aliases;
mod backup;
mod batch;
mod branches;
mod characters;
mod chat_transfer_jobs;
mod client_data;
mod clients;
mod effective_config;
mod exports;
mod floors;
mod health;
mod imports;
mod job_status;
mod listing;
mod llm;
mod manual_revisions;
mod mcp;
mod memories;
mod messages;
mod operation_logs;
mod pages;
mod patch;
mod presets;
mod projects;
mod prompt_assets;
mod prompt_runtime;
mod regex_profiles;
mod session_state;
mod sessions;
mod temporary_conversations;
mod tools;
mod usage;
mod users;
mod variables;
mod vc_tags;
mod workspaces;
mod worldbooks;
mod write_guards;

use std::collections::HashMap;

pub use accounts::*;
pub use aliases::*;
pub use backup::*;
pub use batch::*;
pub use branches::*;
pub use characters::*;
pub use chat_transfer_jobs::*;
pub use client_data::*;
pub use clients::*;
pub use effective_config::*;
pub use exports::*;
pub use floors::*;
pub use health::*;
pub use imports::*;
pub use job_status::*;
pub use listing::*;
pub use llm::*;
pub use manual_revisions::*;
pub use mcp::*;
pub use memories::*;
pub use messages::*;
pub use operation_logs::*;
pub use pages::*;
pub use patch::*;
pub use presets::*;
pub use projects::*;
pub use prompt_assets::*;
pub use prompt_runtime::*;
pub use regex_profiles::*;
pub use session_state::*;
pub use sessions::*;
pub use temporary_conversations::*;
pub use tools::*;
pub use usage::*;
pub use users::*;
pub use variables::*;
pub use vc_tags::*;
pub use workspaces::*;
pub use worldbooks::*;
pub use write_guards::*;

use crate::{
    Download, Json, JsonObject, ProjectEventStream, RespondStream,
    call::{Operation, Resource},
    codec::{Fields, JsonText, Mismatch, Problem, quoted},
    shape::Nullable,
};

macro_rules! resources {
    ($($resource:ident,)*) => {
        /// The description of every resource.
        pub static RESOURCES: &[Resource] = &[$($resource::DESCRIPTION),*];

        /// Calls `each!(full name, accessors, method, [path arguments], [input])` for every operation.
        #[doc(hidden)]
        #[macro_export]
        macro_rules! each_operation {
            ($each:ident) => { $($crate::$resource!($each);)* };
        }
    };
}

resources! {
    AccountsResource,
    BackupJobsResource,
    BackupResource,
    BranchesResource,
    CharactersResource,
    ChatTransferJobsResource,
    ClientApiKeysResource,
    ClientDataResource,
    ClientDataAuditLogsResource,
    ClientDataCollectionsResource,
    ClientDataDomainsResource,
    ClientDataGrantsResource,
    ClientDataItemsResource,
    ClientsResource,
    ExportsResource,
    FloorsResource,
    HealthResource,
    ImportsResource,
    LlmInstancesResource,
    LlmProfilesResource,
    McpResource,
    MemoriesResource,
    MemoryEdgesResource,
    MemoryJobsResource,
    MemoryScopesResource,
    MessagesResource,
    OperationLogsResource,
    PagesResource,
    PresetEntriesResource,
    PresetsResource,
    ProjectsAgentBindingsResource,
    ProjectsAgentJobsResource,
    ProjectsDerivedOutputsResource,
    ProjectsInboxResource,
    ProjectsResource,
    ProjectsSettingsResource,
    PromptRuntimeResource,
    RegexProfilesResource,
    SessionStateResource,
    SessionsResource,
    TemporaryConversationsResource,
    ToolsResource,
    UsersResource,
    VariablesResource,
    VcTagsResource,
    WorkspacesAgentTypesResource,
    WorkspacesResource,
    WorldbookEntriesResource,
    WorldbooksResource,
}

/// The description of every operation.
pub fn operations() -> impl Iterator<Item = &'static Operation> {
    RESOURCES.iter().flat_map(|resource| resource.operations)
}
