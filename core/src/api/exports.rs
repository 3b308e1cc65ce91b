//! Every operation but chatJob answers with the file itself: no `data` envelope, and the name in
//! Content-Disposition: attachment; filename="...". The client hands back the undecoded response. @tavern/sdk
//! does so for an error status too, without throwing: its callers check `ok`.

use tavern_kit_macros::{choice, record, resource};

use super::*;

#[resource("exports")]
impl ExportsResource {
    /// Thchat is TITLE.thchat (application/json): every branch, floor and page, under {spec:
    /// "tavern_headless_chat", spec_version, exported_at, data}.
    ///
    /// st_jsonl is CHARACTER.jsonl (application/x-ndjson): a header line, then the live committed messages of
    /// the main branch, with other pages as swipes. Branches, variables, memories and settings are lost.
    ///
    /// 404 session_not_found (the reference page says not_found).
    ///
    /// 409 export_requires_async when the server sets CHAT_EXPORT_SYNC_MAX_MESSAGES and the chat is longer:
    /// use exports.chatJob.
    #[get("/export/chat/{session_id}")]
    pub fn chat(session_id: &str, #[query] options: ExportChatSettings) -> Download;

    /// The same export as a background job.
    ///
    /// Poll chatTransferJobs.getDetail, then fetch the file with chatTransferJobs.downloadFile. 404
    /// session_not_found. 503 resource_busy.
    #[post("/export/chat/{session_id}/jobs")]
    pub fn chat_job(session_id: &str, #[body] options: ExportChatSettings) -> ExportChatJob;

    /// NAME.json, a Character Card with spec "chara_card_v2" or "chara_card_v3"; never a PNG. 404
    /// character_not_found or character_version_not_found.
    #[get("/export/character/{character_id}")]
    pub fn character(character_id: &str, #[query] options: ExportsCharacterQuery) -> Download;

    /// NAME.json, the SillyTavern preset as stored. 404 preset_not_found.
    #[get("/export/preset/{preset_id}")]
    pub fn preset(preset_id: &str) -> Download;

    /// NAME.json, a SillyTavern worldbook whose `entries` is an object keyed by uid. 404 worldbook_not_found.
    #[get("/export/worldbook/{worldbook_id}")]
    pub fn worldbook(worldbook_id: &str) -> Download;

    /// NAME.json, a list of SillyTavern regex rules. 404 regex_profile_not_found.
    #[get("/export/regex/{profile_id}")]
    pub fn regex(profile_id: &str) -> Download;
}

/// The native lossless JSON file, or SillyTavern's JSON Lines.
#[choice]
pub enum ExportChatFormat {
    Thchat,
    StJsonl,
}

#[record]
pub struct ExportChatSettings {
    /// The server assumes "thchat".
    pub format: Option<ExportChatFormat>,
    /// Thchat only; the server assumes true.
    pub include_variables: Option<bool>,
    /// Thchat only; the server assumes true.
    pub include_memories: Option<bool>,
}

#[record]
pub struct ExportChatJob {
    /// Follow it with chatTransferJobs.
    pub job_id: String,
    #[literal("export_chat")]
    pub job_kind: String,
    #[literal("pending")]
    pub status: String,
    pub format: ExportChatFormat,
    pub requested_session_id: String,
}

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
