//! Downloading chats, cards and prompt assets.

use tavern_kit_macros::{choice, record, resource};

use super::*;

/// Chats, cards and prompt assets as files. Each download streams, and has its name in `Content-Disposition`.
#[resource("exports")]
impl ExportsResource {
    /// A session as a file. "thchat" keeps every branch, floor and page. "st_jsonl" is SillyTavern's format:
    /// the committed messages of the main branch, with other pages as swipes.
    ///
    /// Errors: 404 `session_not_found`. 409 `export_requires_async` when the chat is longer than the server's
    /// `CHAT_EXPORT_SYNC_MAX_MESSAGES`: use `exports.chatJob`.
    #[get("/export/chat/{session_id}")]
    pub fn chat(session_id: &str, #[query] options: ExportChatSettings) -> Download;

    /// Starts the export of a long chat in the background. `chatTransferJobs` follows the job and gives its
    /// file.
    ///
    /// Errors: 404 `session_not_found`. 503 `resource_busy`.
    #[post("/export/chat/{session_id}/jobs")]
    pub fn chat_job(session_id: &str, #[body] options: ExportChatSettings) -> ExportChatJob;

    /// A character as a V2 or V3 card in JSON, never as a PNG.
    ///
    /// Errors: 404 `character_not_found` or `character_version_not_found`.
    #[get("/export/character/{character_id}")]
    pub fn character(character_id: &str, #[query] options: ExportsCharacterQuery) -> Download;

    /// A preset as the SillyTavern file that was stored.
    ///
    /// Errors: 404 `preset_not_found`.
    #[get("/export/preset/{preset_id}")]
    pub fn preset(preset_id: &str) -> Download;

    /// A worldbook as a SillyTavern file, with its entries keyed by uid.
    ///
    /// Errors: 404 `worldbook_not_found`.
    #[get("/export/worldbook/{worldbook_id}")]
    pub fn worldbook(worldbook_id: &str) -> Download;

    /// A regex profile as a list of SillyTavern rules.
    ///
    /// Errors: 404 `regex_profile_not_found`.
    #[get("/export/regex/{profile_id}")]
    pub fn regex(profile_id: &str) -> Download;
}

/// The server's own lossless JSON file, or SillyTavern's JSON Lines.
#[choice]
pub enum ExportChatFormat {
    Thchat,
    StJsonl,
}

/// The format of a chat export, and what it holds.
#[record]
pub struct ExportChatSettings {
    /// The server assumes "thchat".
    pub format: Option<ExportChatFormat>,
    /// For "thchat" only; the server assumes true.
    pub include_variables: Option<bool>,
    /// For "thchat" only; the server assumes true.
    pub include_memories: Option<bool>,
}

/// A chat export that has just been queued.
#[record]
pub struct ExportChatJob {
    /// Follow it with `chatTransferJobs`.
    pub job_id: String,
    #[literal("export_chat")]
    pub job_kind: String,
    #[literal("pending")]
    pub status: String,
    pub format: ExportChatFormat,
    pub requested_session_id: String,
}

/// A version of the Character Card specification.
#[choice]
pub enum ExportsCharacterFormat {
    V2,
    V3,
}

/// What `exports.character` takes.
#[record]
pub struct ExportsCharacterQuery {
    /// The latest version when absent.
    pub version_id: Option<String>,
    /// The Character Card version; the server assumes "v2".
    pub format: Option<ExportsCharacterFormat>,
}
