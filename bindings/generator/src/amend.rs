//! Edits to what uniffi generates, where its settings cannot give the language's idiom. An edit that finds
//! nothing to change is an error, so that a new uniffi cannot drop one unnoticed.

use std::collections::HashSet;

use anyhow::{Result, ensure};

pub fn replace(code: String, old: &str, new: &str) -> Result<String> {
    ensure!(code.contains(old), "uniffi no longer writes `{old}`");
    Ok(code.replace(old, new))
}

pub fn replace_each(code: String, edits: &[(&str, &str)]) -> Result<String> {
    edits.iter().try_fold(code, |code, (old, new)| replace(code, old, new))
}

/// Replaces each line for which `edit` has a replacement.
pub fn replace_lines(code: String, what: &str, edit: impl Fn(&str) -> Option<String>) -> Result<String> {
    let edited: String =
        code.lines().map(|line| edit(line).unwrap_or_else(|| line.to_owned()) + "\n").collect();
    ensure!(edited.trim_end() != code.trim_end(), "uniffi no longer writes {what}");
    Ok(edited)
}

/// A class with a `nextBatch` method.
pub struct Stream {
    pub class: String,
    pub item: String,
    /// What its `result` gives, if it is a turn.
    pub outcome: Option<String>,
}

/// `item` and `outcome` are the text on each side of those types, in the signatures of the two methods.
pub fn streams(code: &str, item: [&str; 2], outcome: [&str; 2]) -> Result<Vec<Stream>> {
    let stream = |class: &str| {
        let (name, body) = class.split_once(':')?;
        let between =
            |[before, after]: [&str; 2]| Some(body.split_once(before)?.1.split_once(after)?.0.into());
        Some(Stream { class: name.trim().into(), item: between(item)?, outcome: between(outcome) })
    };
    let streams: Vec<_> = code.split("\nopen class ").skip(1).filter_map(stream).collect();
    ensure!(
        streams.iter().any(|stream| stream.outcome.is_some()),
        "uniffi no longer writes `{}`",
        outcome[0]
    );
    Ok(streams)
}

/// Every operation's input is declared to default to `Record()`. This takes that away for the given records.
pub fn drop_defaults(code: &str, records: &HashSet<&str>) -> String {
    let mut pieces = code.split(" = ");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |kept, piece| match piece.split_once("()") {
        Some((record, rest)) if records.contains(record) => kept + rest,
        _ => kept + " = " + piece,
    })
}
