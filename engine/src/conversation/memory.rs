//! Markdown notes that outlive sessions, and the tools with which the model uses them.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use serde::Deserialize;
use serde_json::{Value, json};

use super::files;
use crate::{
    Result,
    tool::{SideEffect, Tool, ToolDefinition, ToolKind, text::head},
};

/// No note can have this name, since theirs begin with a letter or digit.
const INDEX: &str = "_index.md";
const LONGEST_TITLE: usize = 120;
const MOST_MATCHES: usize = 50;

#[derive(Deserialize, Default)]
#[serde(default)]
struct Arguments {
    name: String,
    query: String,
    content: String,
}

pub(super) fn tools(folder: &Path) -> Result<Vec<Tool>> {
    let name = json!({ "type": "string", "pattern": "^[a-z0-9][a-z0-9-]{0,63}$", "description": "Such as user-preferences" });
    let text = |longest: usize| json!({ "type": "string", "minLength": 1, "maxLength": longest });
    let saving = ToolDefinition::new(
        "MemorySave",
        "Saves a Markdown note for later conversations, in place of any of that name. Its first line should say what it holds.",
        schema(json!({ "name": name, "content": text(50_000) })),
    );
    type Action = fn(&Path, Arguments) -> io::Result<String>;
    let definitions: [(_, Action); 4] = [
        (
            ToolDefinition::readonly(
                "MemoryList",
                "Lists the notes saved in earlier conversations.",
                schema(json!({})),
            ),
            list,
        ),
        (
            ToolDefinition::readonly("MemoryRead", "Reads a saved note.", schema(json!({ "name": name }))),
            read,
        ),
        (
            ToolDefinition::readonly(
                "MemorySearch",
                "Finds the lines of saved notes that hold a text.",
                schema(json!({ "query": text(200) })),
            ),
            search,
        ),
        (ToolDefinition { kind: ToolKind::Write, side_effect: SideEffect::Idempotent, ..saving }, save),
    ];
    let tool = |(definition, work): (_, fn(&Path, Arguments) -> io::Result<String>)| {
        let folder = folder.to_owned();
        Tool::define(definition, move |arguments, _| {
            let done = files::at(folder.clone(), move |folder| work(folder, arguments));
            async { Ok(done.await?) }
        })
    };
    definitions.into_iter().map(tool).collect()
}

fn schema(properties: Value) -> Value {
    let required: Vec<_> = properties.as_object().into_iter().flat_map(|fields| fields.keys()).collect();
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

fn list(folder: &Path, _: Arguments) -> io::Result<String> {
    Ok(Some(index(folder)?).filter(|index| !index.is_empty()).unwrap_or("There are no notes.".into()))
}

fn read(folder: &Path, Arguments { name, .. }: Arguments) -> io::Result<String> {
    let note = files::unless_missing(text_of(&path(folder, &name)))?;
    Ok(note.unwrap_or_else(|| format!("There is no note named {name}.")))
}

fn search(folder: &Path, Arguments { query, .. }: Arguments) -> io::Result<String> {
    let (notes, query) = (notes(folder)?, query.to_lowercase());
    let lines = notes.iter().flat_map(|(name, note)| note.lines().map(move |line| (name, line)));
    let mut matches = lines.filter(|(_, line)| line.to_lowercase().contains(&query));
    let shown: String =
        matches.by_ref().take(MOST_MATCHES).map(|(name, line)| format!("{name}: {line}\n")).collect();
    Ok(match matches.count() {
        0 if shown.is_empty() => "No note holds that.".into(),
        0 => shown,
        more => format!("{shown}[{more} more lines are left out.]"),
    })
}

fn save(folder: &Path, Arguments { name, content, .. }: Arguments) -> io::Result<String> {
    files::write(&path(folder, &name), content.as_bytes())?;
    files::write(&folder.join(INDEX), index(folder)?.as_bytes())?;
    Ok(format!("Saved {name}."))
}

/// Made from the notes each time, since people may edit them.
fn index(folder: &Path) -> io::Result<String> {
    let entry = |(name, note): &(String, String)| {
        let title =
            note.lines().map(|line| line.trim_start_matches('#').trim()).find(|line| !line.is_empty());
        format!("- [{name}]({name}.md): {}\n", head(title.unwrap_or_default(), LONGEST_TITLE))
    };
    Ok(notes(folder)?.iter().map(entry).collect())
}

fn notes(folder: &Path) -> io::Result<Vec<(String, String)>> {
    let paths = files::list(folder)?
        .into_iter()
        .filter(|path| path.extension() == Some("md".as_ref()) && !path.ends_with(INDEX));
    paths
        .map(|path| Ok((path.file_stem().unwrap_or_default().to_string_lossy().into(), text_of(&path)?)))
        .collect()
}

fn text_of(path: &Path) -> io::Result<String> {
    Ok(encoding_rs::UTF_8.decode(&fs::read(path)?).0.replace("\r\n", "\n"))
}

fn path(folder: &Path, name: &str) -> PathBuf {
    folder.join(format!("{name}.md"))
}
