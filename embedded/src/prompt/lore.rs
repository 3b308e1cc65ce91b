//! Chooses the entries of a card's lorebook that the chat calls for.

use tavern_kit::files::{LoreEntry, Lorebook};

use super::estimate_tokens;

/// SillyTavern's default.
const SCAN_DEPTH: u32 = 2;

/// The indexes of the entries to use, in prompt order. `recent` is the chat from its newest message back.
pub(super) fn select<'a>(
    book: &Lorebook,
    recent: impl Iterator<Item = &'a str>,
    most_tokens: i64,
) -> Vec<usize> {
    let mut room =
        book.token_budget.filter(|budget| *budget > 0).map_or(most_tokens, i64::from).min(most_tokens);
    let usable =
        book.entries.iter().enumerate().filter(|(_, entry)| entry.enabled && !entry.content.is_empty());
    let mut waiting: Vec<Candidate> = usable.map(|(index, entry)| Candidate::new(index, entry)).collect();
    // When not all fit, constant entries come first, and then the highest order.
    waiting.sort_by(|a, b| {
        let (a, b) = (a.entry, b.entry);
        b.constant.cmp(&a.constant).then(b.insertion_order.total_cmp(&a.insertion_order))
    });

    let mut chosen = Vec::new();
    let mut text = recent.take(book.scan_depth.unwrap_or(SCAN_DEPTH) as usize).collect::<Vec<_>>().join("\n");
    loop {
        let (lowercase, mut added) = (text.to_lowercase(), String::new());
        for found in waiting.extract_if(.., |candidate| candidate.is_called_for(&text, &lowercase)) {
            let cost = estimate_tokens(&found.entry.content);
            if cost <= room {
                room -= cost;
                chosen.push(found.index);
                added.extend([&found.entry.content, "\n"]);
            }
        }
        if !book.recursive_scanning || added.is_empty() {
            break;
        }
        text = added;
    }
    let order = |index: &usize| book.entries[*index].insertion_order;
    chosen.sort_by(|a, b| order(a).total_cmp(&order(b)).then(a.cmp(b)));
    chosen
}

struct Candidate<'a> {
    index: usize,
    entry: &'a LoreEntry,
    has_key: bool,
    has_secondary_key: bool,
}

impl<'a> Candidate<'a> {
    fn new(index: usize, entry: &'a LoreEntry) -> Self {
        let needs_secondary =
            entry.selective && entry.secondary_keys.iter().any(|key| !key.trim().is_empty());
        Self { index, entry, has_key: entry.constant, has_secondary_key: entry.constant || !needs_secondary }
    }

    /// Remembers what earlier texts mentioned.
    fn is_called_for(&mut self, text: &str, lowercase: &str) -> bool {
        let is_mentioned = |key: &String| match self.entry.case_sensitive {
            true => mentions(text, key.trim()),
            false => mentions(lowercase, &key.trim().to_lowercase()),
        };
        self.has_key = self.has_key || self.entry.keys.iter().any(is_mentioned);
        self.has_secondary_key = self.has_secondary_key || self.entry.secondary_keys.iter().any(is_mentioned);
        self.has_key && self.has_secondary_key
    }
}

/// "cat" is not in "location", but scripts without spaces have no word ends to look for.
fn mentions(text: &str, key: &str) -> bool {
    let is_word = |letter: char| letter.is_ascii_alphanumeric();
    let joins = |left: &str, right: &str| left.ends_with(is_word) && right.starts_with(is_word);
    !key.is_empty()
        && text
            .match_indices(key)
            .any(|(at, _)| !joins(&text[..at], key) && !joins(key, &text[at + key.len()..]))
}
