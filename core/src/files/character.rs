use serde::{Deserialize, Serialize};

/// What a card says of its character, under the names of the Character Card specification.
/// A field that the card lacks is empty. Macros such as `{{char}}` are left as they are.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Character {
    pub name: String,
    /// When not empty, it stands for `{{char}}` in place of the name.
    pub nickname: String,
    pub description: String,
    pub personality: String,
    pub scenario: String,
    /// The greeting that opens a chat.
    pub first_mes: String,
    pub alternate_greetings: Vec<String>,
    /// Example dialogues, each after a `<START>` line.
    pub mes_example: String,
    pub system_prompt: String,
    pub post_history_instructions: String,
    /// For the user to read. It is never part of a prompt.
    pub creator_notes: String,
    pub creator: String,
    pub character_version: String,
    pub tags: Vec<String>,
    pub character_book: Option<Lorebook>,
}

/// Pieces of background that join the prompt when the chat mentions them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Lorebook {
    /// How many of the latest messages are searched for keys.
    pub scan_depth: Option<u32>,
    pub token_budget: Option<u32>,
    /// Whether one entry's content can bring in another.
    pub recursive_scanning: bool,
    pub entries: Vec<LoreEntry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LoreEntry {
    pub keys: Vec<String>,
    pub secondary_keys: Vec<String>,
    pub content: String,
    pub enabled: bool,
    /// Always in the prompt, whatever the keys.
    pub constant: bool,
    /// One of the secondary keys must be mentioned too.
    pub selective: bool,
    pub case_sensitive: bool,
    /// Lower comes first.
    pub insertion_order: f64,
    pub position: LorePosition,
}

impl Default for LoreEntry {
    fn default() -> Self {
        Self {
            keys: Vec::new(),
            secondary_keys: Vec::new(),
            content: String::new(),
            enabled: true,
            constant: false,
            selective: false,
            case_sensitive: false,
            insertion_order: 100.0,
            position: LorePosition::default(),
        }
    }
}

/// Where an entry goes, relative to the character's description.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LorePosition {
    #[default]
    BeforeChar,
    AfterChar,
}
