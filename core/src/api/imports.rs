//! Importing SillyTavern files.

use tavern_kit_macros::{choice, record, resource, union};

use super::*;
use crate::{
    codec::{Mode, transcode},
    shape::Described,
};

/// Turns SillyTavern files into resources. Macros such as `{{getvar::x}}` are stored as text, and never run.
///
/// The server takes JSON only, so a card inside a PNG must be read out first. Content that it cannot read
/// gives 400 `import_parse_error`.
#[resource("imports")]
impl ImportsResource {
    /// Stores a V1, V2 or V3 card as a new character and, unless told not to, opens a session with it.
    ///
    /// Errors: 413 `import_payload_too_large` above 200,000 bytes, or the higher limit that a server may
    /// have.
    #[post("/import/character")]
    pub fn character(#[body] options: ImportsCharacterInput) -> ImportedCharacter;

    /// Creates a session from the text of a SillyTavern `.jsonl` or a `.thchat` file. In a `.jsonl`, each
    /// user message starts a floor, swipes become pages and system messages are hidden. Branching from an
    /// imported floor may later give 409 `branch_local_snapshot_missing`.
    ///
    /// Errors: 400 `import_empty`, `import_unsupported_version`, `character_not_found`.
    #[post("/import/chat")]
    pub fn chat(#[body] options: ImportChatInput) -> ImportedChat;

    /// Starts the import of a large chat in the background, which `chatTransferJobs` follows. A file that
    /// cannot be read fails the job, not this call.
    ///
    /// Errors: 400 `character_not_found`. 413 `import_payload_too_large` above `CHAT_IMPORT_MAX_BYTES`, by
    /// default 5,000,000 bytes.
    #[post("/import/chat/jobs")]
    pub fn chat_job(#[body] options: ImportChatInput) -> ImportChatJob;

    /// Stores a SillyTavern preset.
    #[post("/import/preset")]
    pub fn preset(#[body] options: ImportsPresetInput) -> ImportedResource;

    /// Stores a SillyTavern worldbook.
    #[post("/import/worldbook")]
    pub fn worldbook(#[body] options: ImportsWorldbookInput) -> ImportedResource;

    /// Stores SillyTavern regex rules as a profile, and reports how many of them the server will run.
    #[post("/import/regex")]
    pub fn regex(#[body] options: ImportsRegexInput) -> ImportedRegexProfile;
}

/// A preset, worldbook or regex profile that has just been stored.
#[record(base)]
pub struct ImportedResource {
    pub id: String,
    pub name: String,
    /// "sillytavern".
    pub source: String,
}

/// How many of the imported rules this server will run.
#[record]
pub struct ImportedRegexCompatReport {
    pub stored_count: i64,
    /// Run while the prompt is built.
    pub prompt_executable_count: i64,
    /// Run when a message is stored.
    pub persist_executable_count: i64,
    pub display_only_count: i64,
    /// Kept but never run.
    pub unsupported_runtime_count: i64,
    /// Like the other `contains` fields, a number of rules.
    pub contains_prompt_only: i64,
    pub contains_run_on_edit: i64,
    pub contains_reasoning: i64,
    pub contains_slash_command: i64,
}

/// A regex profile that has just been stored.
#[record(extends = ImportedResource)]
pub struct ImportedRegexProfile {
    pub script_count: i64,
    pub compat_report: Option<ImportedRegexCompatReport>,
}

/// A character that has just been stored, with its first session if one was opened.
#[record(on_read = identify_character)]
pub struct ImportedCharacter {
    pub create_session: bool,
    /// The card's main fields in SillyTavern's spelling: name, description, personality, scenario,
    /// `first_mes`, `mes_example`.
    pub character: JsonObject,
    #[essential]
    pub character_id: String,
    pub character_version_id: Nullable<String>,
    /// The card's name; else the title that was asked for, or the session's.
    #[local]
    #[default("Imported Character")]
    pub name: String,
    /// Always "sillytavern".
    #[local]
    #[default("sillytavern")]
    pub source: String,
    /// Only with `createSession`. It has just its id, title, status, character binding and times.
    pub session: Option<SessionRecord>,
}

/// With a session, the server names the character only in the session's binding.
fn identify_character(imported: &mut Fields<'_>) -> Result<(), Mismatch> {
    imported.fall_back("characterId", &["session.characterBinding.characterId"]);
    imported.fall_back("characterVersionId", &["session.characterBinding.characterVersionId"]);
    imported.fall_back("name", &["character.name"]);
    if let (false, Some(title)) = (imported.has("name"), imported.call_input.get("title")) {
        imported.set("name", title.0);
    }
    imported.fall_back("name", &["session.title"]);
    Ok(())
}

/// What the import of any chat file reports.
#[record(base)]
pub struct ImportedChatBase {
    /// The new session.
    pub session_id: String,
    pub title: String,
    pub floor_count: i64,
    pub message_count: i64,
    /// Lines of a `.jsonl` that could not be read; 0 for a `.thchat`.
    pub skipped_lines: i64,
}

/// A session that was made from a SillyTavern chat.
#[record(extends = ImportedChatBase)]
pub struct ImportedJsonlChat {
    #[literal("sillytavern_jsonl")]
    pub format: String,
    #[literal("sillytavern_jsonl")]
    pub import_source: String,
    /// Alternative replies, each kept as a page.
    pub swipe_count: i64,
}

/// A session that was made from a `.thchat` file.
#[record(extends = ImportedChatBase)]
pub struct ImportedThChat {
    #[literal("thchat")]
    pub format: String,
    #[literal("thchat")]
    pub import_source: String,
    pub page_count: i64,
    pub variable_count: i64,
    pub memory_item_count: i64,
    pub memory_edge_count: i64,
}

/// An imported chat, in the form that its `format` names.
#[union]
pub enum ImportedChat {
    Jsonl(ImportedJsonlChat),
    Th(ImportedThChat),
}

/// A chat file to import.
#[record]
pub struct ImportChatInput {
    /// The file's whole text, not parsed; not empty.
    pub data: String,
    /// Binds the session to that character's latest version, in place of a card inside a `.thchat`.
    pub character_id: Option<String>,
    /// 1 to 200 characters; otherwise taken from the file.
    pub title: Option<String>,
}

/// The format that a queued chat file seems to have.
#[choice]
pub enum ImportChatJobFormat {
    Thchat,
    SillytavernJsonl,
}

/// A chat import that has just been queued.
#[record]
pub struct ImportChatJob {
    /// Follow it with `chatTransferJobs`.
    pub job_id: String,
    #[literal("import_chat")]
    pub job_kind: String,
    #[literal("pending")]
    pub status: String,
    /// A first guess: today's server says "thchat" or null.
    pub format: Nullable<ImportChatJobFormat>,
}

/// What `imports.character` takes.
#[record]
pub struct ImportsCharacterInput {
    /// The parsed card.
    pub payload: JsonObject,
    #[default(true)]
    pub create_session: Option<bool>,
    /// Of the session; 1 to 200 characters; the server assumes the card's name.
    pub title: Option<String>,
}

/// What `imports.preset` takes.
#[record]
pub struct ImportsPresetInput {
    /// The parsed preset: prompts, `prompt_order` and the rest.
    pub data: JsonObject,
    /// The server assumes "Unnamed Preset".
    pub name: Option<String>,
}

/// What `imports.worldbook` takes.
#[record]
pub struct ImportsWorldbookInput {
    /// The parsed worldbook, whose entries spell their keywords `key` and `keysecondary`.
    pub data: JsonObject,
    /// The server assumes the book's own name, or else "Unnamed Worldbook".
    pub name: Option<String>,
}

/// What `imports.regex` takes.
#[record(on_write = parse_rules)]
pub struct ImportsRegexInput {
    pub data: ImportedRegexRules,
    /// Not empty.
    pub name: String,
}

/// The server takes only a list.
fn parse_rules(input: &mut Fields<'_>) -> Result<(), Mismatch> {
    let Some(text) = input.get("data").and_then(JsonText::parse::<String>) else { return Ok(()) };
    let list = transcode(Vec::<JsonObject>::SHAPE, text.as_bytes(), Mode::TO_WIRE)
        .map_err(|_| Problem::Refused("data must be a list of rules, or the JSON text of one"))?;
    input.set("data", list);
    Ok(())
}

/// A list of regex rules, or the JSON text of one.
#[union]
pub enum ImportedRegexRules {
    Rules(Vec<JsonObject>),
    Text(String),
}
