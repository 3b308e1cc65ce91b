//! Turns SillyTavern files into resources. Macros such as {{getvar::x}} are stored as text, never run. FILE
//! FORMS. Every route takes a JSON body: the caller reads the file first. (The reference page opens with a
//! multipart example, but its own tables and the routes' schemas are JSON only.) character card JSON: the old
//! flat card, V2 (spec "chara_card_v2") or V3 (spec "chara_card_v3"). NOT a PNG or any other binary: a card
//! inside an image has to be taken out by the caller. chat the TEXT of a SillyTavern .jsonl or of a native
//! .thchat (spec "tavern_headless_chat", major version 1); the server tells which. preset, worldbook the
//! parsed JSON object. regex the parsed JSON list. SIZE LIMITS (413 import_payload_too_large). character
//! 200,000 bytes, measured on `payload` as compact UTF-8 JSON. The fork fzfz/TavernHeadless-public takes
//! 5,000,000, so leave the check to the server. chatJob CHAT_IMPORT_MAX_BYTES, by default 5,000,000 bytes,
//! measured on `data` as UTF-8. The others have no limit of their own. The HTTP server's general body limit
//! applies to all of them; the reference does not give it. Every route may answer 400 validation_error and,
//! except chatJob, 400 import_parse_error for content it cannot read. Every route but chat may answer 503
//! resource_busy.

use tavern_kit_macros::{choice, record, resource, union};

use super::*;

#[resource("imports")]
impl ImportsResource {
    /// Stores the card as a new character and, unless told not to, opens a session with it.
    ///
    /// Result: read from `data` as usual, with the four rules of ImportedCharacter.
    ///
    /// 413 import_payload_too_large above 200,000 bytes, or the higher limit that a server may have.
    #[post("/import/character")]
    pub fn character(#[body] options: ImportsCharacterInput) -> ImportedCharacter;

    /// Makes a new session from a chat file.
    ///
    /// In a .jsonl each user message starts a floor, swipes become pages with swipe_id the active one, and
    /// is_system messages are hidden.
    ///
    /// 400 import_empty (no messages), import_unsupported_version (.thchat) or character_not_found.
    ///
    /// Branching from an imported floor may later give 409 branch_local_snapshot_missing.
    #[post("/import/chat")]
    pub fn chat(#[body] options: ImportChatInput) -> ImportedChat;

    /// The same import as a background job, for large files.
    ///
    /// Poll chatTransferJobs.getDetail; on success resultSessionId is the new session. A file that cannot be
    /// read fails the job (dead_letter), not this call.
    ///
    /// 400 character_not_found. 413 import_payload_too_large above CHAT_IMPORT_MAX_BYTES.
    #[post("/import/chat/jobs")]
    pub fn chat_job(#[body] options: ImportChatInput) -> ImportChatJob;

    #[post("/import/preset")]
    pub fn preset(#[body] options: ImportsPresetInput) -> ImportedResource;

    #[post("/import/worldbook")]
    pub fn worldbook(#[body] options: ImportsWorldbookInput) -> ImportedResource;

    /// The server takes only a list of rule objects. @tavern/sdk types `data` as a string and sends it as
    /// one, which the route's schema does not allow; that is not reproduced.
    #[post("/import/regex")]
    pub fn regex(#[body] options: ImportsRegexInput) -> ImportedRegexProfile;
}

#[record(base)]
pub struct ImportedResource {
    pub id: String,
    pub name: String,
    /// "sillytavern".
    pub source: String,
}

/// How many of the rules this server will really run.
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
    /// This and the next three count rules, despite their names.
    pub contains_prompt_only: i64,
    pub contains_run_on_edit: i64,
    pub contains_reasoning: i64,
    pub contains_slash_command: i64,
}

#[record(extends = ImportedResource)]
pub struct ImportedRegexProfile {
    pub script_count: i64,
    pub compat_report: Option<ImportedRegexCompatReport>,
}

#[record(on_read = identify_character)]
pub struct ImportedCharacter {
    pub create_session: bool,
    /// The card's main fields in SillyTavern's spelling: name, description, personality, scenario, first_mes,
    /// mes_example.
    pub character: JsonObject,
    /// character_id, which comes only without a session; else session.character_binding.character_id; with
    /// neither the call fails.
    #[essential]
    pub character_id: String,
    /// character_version_id; else session.character_binding.character_version_id; else null.
    pub character_version_id: Nullable<String>,
    /// character.name; else the `title` option; else session.title; else "Imported Character".
    #[local]
    #[default("Imported Character")]
    pub name: String,
    /// Always "sillytavern"; not on the wire.
    #[local]
    #[default("sillytavern")]
    pub source: String,
    /// Only with createSession. The server sends just id, title, status, character_binding, created_at and
    /// updated_at: the other required fields are read as null, and the optional ones stay absent.
    pub session: Option<SessionRecord>,
}

#[record(base)]
pub struct ImportedChatBase {
    /// The new session.
    pub session_id: String,
    pub title: String,
    pub floor_count: i64,
    pub message_count: i64,
    /// Lines of a .jsonl that could not be read; 0 for a .thchat.
    pub skipped_lines: i64,
}

#[record(extends = ImportedChatBase)]
pub struct ImportedJsonlChat {
    #[literal("sillytavern_jsonl")]
    pub format: String,
    #[literal("sillytavern_jsonl")]
    pub import_source: String,
    /// Alternative replies, each kept as a page.
    pub swipe_count: i64,
}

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

/// Told apart by `format`.
#[union]
pub enum ImportedChat {
    Jsonl(ImportedJsonlChat),
    Th(ImportedThChat),
}

#[record]
pub struct ImportChatInput {
    /// The file's whole text, not parsed; not empty.
    pub data: String,
    /// Binds the session to that character's latest version, in place of a card inside a .thchat.
    pub character_id: Option<String>,
    /// 1 to 200 characters; otherwise taken from the file.
    pub title: Option<String>,
}

#[choice]
pub enum ImportChatJobFormat {
    Thchat,
    SillytavernJsonl,
}

#[record]
pub struct ImportChatJob {
    /// Follow it with chatTransferJobs.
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
    /// The parsed preset: prompts, prompt_order and the rest.
    pub data: JsonObject,
    /// @tavern/sdk requires it; the server assumes "Unnamed Preset".
    pub name: Option<String>,
}

/// What `imports.worldbook` takes.
#[record]
pub struct ImportsWorldbookInput {
    /// The parsed worldbook, whose entries spell their keywords `key` and `keysecondary`.
    pub data: JsonObject,
    /// @tavern/sdk requires it; the server assumes the book's own name, else "Unnamed Worldbook".
    pub name: Option<String>,
}

/// What `imports.regex` takes.
#[record(on_write = parse_rules)]
pub struct ImportsRegexInput {
    /// Always a list on the wire: a list is sent untouched, and a string is parsed as JSON first.
    pub data: ImportedRegexRules,
    /// Not empty.
    pub name: String,
}

/// A list of regex rules, or the JSON text of one.
#[union]
pub enum ImportedRegexRules {
    Rules(Vec<JsonObject>),
    Text(String),
}

/// The server takes only a list.
fn parse_rules(input: &mut Fields<'_>) -> Result<(), Mismatch> {
    let Some(text) = input.get("data").and_then(JsonText::parse::<String>) else { return Ok(()) };
    let list = crate::codec::transcode(
        <Vec<JsonObject> as crate::shape::Described>::SHAPE,
        text.as_bytes(),
        crate::codec::Mode::TO_WIRE,
    );
    input.set(
        "data",
        list.map_err(|_| Problem::Refused("data must be a list of rules, or the JSON text of one"))?,
    );
    Ok(())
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
