//! Every operation and type of the TavernHeadless API, each declared once. A field whose name ends in `At` is a
//! Unix time in milliseconds.

mod accounts;
mod asset_versions;
mod backup;
mod backup_jobs;
mod backup_records;
mod branches;
mod characters;
mod chat_transfer_jobs;
mod client_data;
mod clients;
mod exports;
mod floors;
mod health;
mod imports;
mod llm_instances;
mod llm_profiles;
mod llm_settings;
mod mcp;
mod memories;
mod memory_edges;
mod memory_jobs;
mod memory_scopes;
mod messages;
mod operation_logs;
mod pages;
mod patch;
mod preset_entries;
mod presets;
mod projects;
mod prompt_runtime;
mod prompt_runtime_trace;
mod regex_profiles;
mod respond_events;
mod session_state;
mod sessions;
mod temporary_conversations;
mod tools;
mod usage;
mod users;
mod variables;
mod vc_tags;
mod workspaces;
mod worldbook_entries;
mod worldbooks;

use std::collections::HashMap;

pub use accounts::*;
pub use asset_versions::*;
pub use backup::*;
pub use backup_jobs::*;
pub use backup_records::*;
pub use branches::*;
pub use characters::*;
pub use chat_transfer_jobs::*;
pub use client_data::*;
pub use clients::*;
pub use exports::*;
pub use floors::*;
pub use health::*;
pub use imports::*;
pub use llm_instances::*;
pub use llm_profiles::*;
pub use llm_settings::*;
pub use mcp::*;
pub use memories::*;
pub use memory_edges::*;
pub use memory_jobs::*;
pub use memory_scopes::*;
pub use messages::*;
pub use operation_logs::*;
pub use pages::*;
pub use patch::*;
pub use preset_entries::*;
pub use presets::*;
pub use projects::*;
pub use prompt_runtime::*;
pub use prompt_runtime_trace::*;
pub use regex_profiles::*;
pub use respond_events::*;
pub use session_state::*;
pub use sessions::*;
pub use temporary_conversations::*;
pub use tools::*;
pub use usage::*;
pub use users::*;
pub use variables::*;
pub use vc_tags::*;
pub use workspaces::*;
pub use worldbook_entries::*;
pub use worldbooks::*;

use crate::{
    Download, Json, JsonObject, ProjectEventStream, RespondStream,
    call::{Operation, Resource},
    codec::{Fields, JsonText, Mismatch, Problem, quoted},
    shape::Nullable,
};

pub static RESOURCES: &[Resource] = &[
    AccountsResource::DESCRIPTION,
    BackupJobsResource::DESCRIPTION,
    BackupResource::DESCRIPTION,
    BranchesResource::DESCRIPTION,
    CharactersResource::DESCRIPTION,
    ChatTransferJobsResource::DESCRIPTION,
    ClientDataResource::DESCRIPTION,
    ClientDataAuditLogsResource::DESCRIPTION,
    ClientDataCollectionsResource::DESCRIPTION,
    ClientDataDomainsResource::DESCRIPTION,
    ClientDataGrantsResource::DESCRIPTION,
    ClientDataItemsResource::DESCRIPTION,
    ClientsApiKeysResource::DESCRIPTION,
    ClientsResource::DESCRIPTION,
    ExportsResource::DESCRIPTION,
    FloorsResource::DESCRIPTION,
    HealthResource::DESCRIPTION,
    ImportsResource::DESCRIPTION,
    LlmInstancesResource::DESCRIPTION,
    LlmProfilesResource::DESCRIPTION,
    McpResource::DESCRIPTION,
    MemoriesResource::DESCRIPTION,
    MemoryEdgesResource::DESCRIPTION,
    MemoryJobsResource::DESCRIPTION,
    MemoryScopesResource::DESCRIPTION,
    MessagesResource::DESCRIPTION,
    OperationLogsResource::DESCRIPTION,
    PagesResource::DESCRIPTION,
    PresetEntriesResource::DESCRIPTION,
    PresetsResource::DESCRIPTION,
    ProjectsAgentBindingsResource::DESCRIPTION,
    ProjectsAgentJobsResource::DESCRIPTION,
    ProjectsDerivedOutputsResource::DESCRIPTION,
    ProjectsInboxResource::DESCRIPTION,
    ProjectsResource::DESCRIPTION,
    ProjectsSettingsResource::DESCRIPTION,
    PromptRuntimeResource::DESCRIPTION,
    RegexProfilesResource::DESCRIPTION,
    SessionStateResource::DESCRIPTION,
    SessionsResource::DESCRIPTION,
    TemporaryConversationsResource::DESCRIPTION,
    ToolsResource::DESCRIPTION,
    UsersResource::DESCRIPTION,
    VariablesResource::DESCRIPTION,
    VcTagsResource::DESCRIPTION,
    WorkspacesAgentTypesResource::DESCRIPTION,
    WorkspacesResource::DESCRIPTION,
    WorldbookEntriesResource::DESCRIPTION,
    WorldbooksResource::DESCRIPTION,
];

pub fn operations() -> impl Iterator<Item = &'static Operation> {
    RESOURCES.iter().flat_map(|resource| resource.operations)
}
