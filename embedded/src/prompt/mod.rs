//! What the model is sent: the card, the lore that the chat calls for, and the history that fits.

mod cast;
pub(crate) mod history;
mod lore;

use tavern_engine::model::ModelMessage;
use tavern_kit::{
    api::FloorRecord,
    files::{Character, LorePosition},
};

pub(crate) use self::cast::Cast;
use self::history::Line;
use crate::{database::Store, error::Result};

const INSTRUCTION: &str =
    "You are {{char}}, in a role-play with {{user}}. Write {{char}}'s next reply, and nothing for {{user}}.";

/// What a prompt may hold.
pub(crate) struct Scope {
    pub tokens: i64,
    pub history_messages: usize,
    pub lore: bool,
    pub examples: bool,
    /// Text for this turn alone.
    pub context: String,
}

impl Scope {
    pub fn new(tokens: i64) -> Self {
        Self { tokens, history_messages: usize::MAX, lore: true, examples: true, context: String::new() }
    }
}

pub(crate) struct Prompt {
    pub messages: Vec<ModelMessage>,
    pub tokens: i64,
    /// Indexes into the lorebook.
    pub lore: Vec<usize>,
}

/// `input` is what the turn answers, which is always sent whole.
pub(crate) fn assemble(
    store: &Store,
    cast: &Cast,
    floor: &FloorRecord,
    input: Vec<Line>,
    scope: &Scope,
) -> Result<Prompt> {
    let blank = Character::default();
    let card = cast.character.as_ref().unwrap_or(&blank);
    let mut history = history::before(store, floor, scope.tokens, scope.history_messages)?;

    let recent = input.iter().rev().chain(&history).map(|line| line.text.as_str());
    let book = card.character_book.as_ref().filter(|_| scope.lore);
    let lore = book.map_or(Vec::new(), |book| lore::select(book, recent, scope.tokens / 4));
    let mut sections = sections(cast, card, &lore);
    let closing = cast.fill(&card.post_history_instructions.replace("{{original}}", ""));

    // A card that fills the budget must not leave the character with no memory of the chat.
    let fixed = sections.iter().chain([&closing, &scope.context]).map(|text| message_tokens(text));
    let used: i64 = fixed.chain(input.iter().map(|line| line.tokens)).sum();
    let mut room = (scope.tokens - used).max(scope.tokens / 4);
    let fitting = history.iter().take_while(|line| {
        room -= line.tokens;
        room >= 0
    });
    history.truncate(fitting.count());

    let examples = examples(cast, card);
    if scope.examples && estimate_tokens(&examples) <= room {
        sections.push(examples);
    }
    sections.push(scope.context.trim().into());
    sections.retain(|section| !section.is_empty());

    let system = |text| Line::new("system".into(), text);
    let lines = [system(sections.join("\n\n"))].into_iter().chain(history.into_iter().rev()).chain(input);
    let lines: Vec<Line> = lines.chain([system(closing)]).filter(|line| !line.text.is_empty()).collect();
    let tokens = lines.iter().map(|line| line.tokens).sum();
    Ok(Prompt { messages: lines.into_iter().map(to_message).collect(), tokens, lore })
}

/// About four letters a token in English, and a token a character in most other scripts.
pub(crate) fn estimate_tokens(text: &str) -> i64 {
    let ascii = if text.is_ascii() { text.len() } else { text.bytes().filter(u8::is_ascii).count() };
    (ascii.div_ceil(4) + text.chars().count() - ascii) as i64
}

/// With the marks that a chat template puts around a message.
fn message_tokens(text: &str) -> i64 {
    estimate_tokens(text) + 4
}

fn sections(cast: &Cast, card: &Character, lore: &[usize]) -> Vec<String> {
    let instruction = match card.system_prompt.trim() {
        _ if cast.character.is_none() => String::new(),
        "" => INSTRUCTION.into(),
        own => own.replace("{{original}}", INSTRUCTION),
    };
    let lore_at = |position| {
        let entries =
            card.character_book.iter().flat_map(|book| lore.iter().map(|index| &book.entries[*index]));
        entries.filter(move |entry| entry.position == position).map(|entry| entry.content.clone())
    };
    let labelled =
        |label, text: &str| if text.trim().is_empty() { String::new() } else { format!("{label}: {text}") };
    let character = [
        card.description.clone(),
        labelled("{{char}}'s personality", &card.personality),
        labelled("Scenario", &card.scenario),
        labelled("About {{user}}", &cast.user_description),
    ];
    let opening = [instruction].into_iter().chain(lore_at(LorePosition::BeforeChar));
    opening.chain(character).chain(lore_at(LorePosition::AfterChar)).map(|text| cast.fill(&text)).collect()
}

fn examples(cast: &Cast, card: &Character) -> String {
    let dialogues = card.mes_example.split("<START>").flat_map(|part| part.split("<start>"));
    let dialogues = dialogues.map(|dialogue| cast.fill(dialogue)).filter(|dialogue| !dialogue.is_empty());
    dialogues.map(|dialogue| format!("Example dialogue:\n{dialogue}")).collect::<Vec<_>>().join("\n\n")
}

fn to_message(line: Line) -> ModelMessage {
    match line.role.as_str() {
        "user" => ModelMessage::user(line.text),
        "system" => ModelMessage::system(line.text),
        _ => ModelMessage::assistant(line.text),
    }
}
