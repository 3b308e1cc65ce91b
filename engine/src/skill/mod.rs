//! Skills: instructions that the model reads when it needs them. A skill grants nothing and runs nothing.

#[cfg(feature = "files")]
mod folder;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::{Deserialize, Serialize};
use serde_json::json;
use tavern_kit::Json;

use crate::{
    EngineError, Result,
    tool::{BoxError, Tool, ToolDefinition},
};

const LONGEST_NAME: usize = 64;
const LONGEST_DESCRIPTION: usize = 1_024;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SkillDefinition {
    /// In kebab-case, and at most 64 characters.
    pub name: String,
    /// At most 1,024 characters, as is `when_to_use`.
    pub description: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub when_to_use: Option<String>,
    pub instructions: String,
}

/// A definition that has been checked.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "SkillDefinition")]
pub struct Skill {
    definition: SkillDefinition,
    /// Where the files are that its instructions may refer to.
    folder: Option<PathBuf>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SkillOptions {
    pub custom: Vec<Skill>,
    /// Each `<dir>/<name>/SKILL.md` is loaded, and nothing else is scanned.
    pub dirs: Vec<PathBuf>,
}

impl Skill {
    pub fn define(definition: SkillDefinition) -> Result<Self> {
        let SkillDefinition { name, description, when_to_use, instructions } = &definition;
        let is_word =
            |word: &str| !word.is_empty() && word.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9'));
        let is_long = |text: &String| text.chars().count() > LONGEST_DESCRIPTION;
        let fault = if name.len() > LONGEST_NAME || !name.split('-').all(is_word) {
            "its name must be at most 64 lower-case letters, digits and single hyphens"
        } else if description.trim().is_empty() {
            "it has no description"
        } else if is_long(description) || when_to_use.as_ref().is_some_and(is_long) {
            "its description, and when to use it, may have at most 1,024 characters each"
        } else if instructions.trim().is_empty() {
            "it has no instructions"
        } else {
            return Ok(Self { definition, folder: None });
        };
        Err(EngineError::invalid_options(format!("The skill {name:?} is refused: {fault}")))
    }

    pub fn definition(&self) -> &SkillDefinition {
        &self.definition
    }

    fn read(&self, file: Option<&str>) -> Result<String, BoxError> {
        match (file.filter(|file| !file.is_empty()), &self.folder) {
            (None, _) => Ok(self.definition.instructions.clone()),
            #[cfg(feature = "files")]
            (Some(file), Some(own)) => {
                folder::read_beside(own, file).map_err(|cause| format!("{file}: {cause}").into())
            }
            (Some(_), _) => Err("This skill has no files".into()),
        }
    }
}

impl TryFrom<SkillDefinition> for Skill {
    type Error = EngineError;

    fn try_from(definition: SkillDefinition) -> Result<Self> {
        Self::define(definition)
    }
}

impl SkillOptions {
    pub(crate) fn is_empty(&self) -> bool {
        self.custom.is_empty() && self.dirs.is_empty()
    }
}

/// Of two skills with one name, the first is kept.
#[cfg_attr(not(feature = "files"), allow(unused_variables))]
pub(crate) fn gather(options: &SkillOptions, cwd: &Path, warn: impl Fn(String)) -> Result<Vec<Skill>> {
    #[cfg(feature = "files")]
    let loaded = options.dirs.iter().flat_map(|dir| folder::load_all(&cwd.join(dir), &warn));
    #[cfg(not(feature = "files"))]
    let loaded = if options.dirs.is_empty() { [] } else { return Err(crate::tool::not_built("files")) };
    let mut skills: Vec<Skill> = Vec::new();
    for skill in options.custom.iter().cloned().chain(loaded) {
        let name = &skill.definition.name;
        match &skill.folder {
            _ if skills.iter().all(|other| other.definition.name != *name) => skills.push(skill),
            Some(folder) => {
                warn(format!("{} is skipped: there is already a skill named {name}", folder.display()))
            }
            None => return Err(EngineError::invalid_options(format!("Two skills are named {name}"))),
        }
    }
    Ok(skills)
}

pub(crate) fn index(skills: &[Skill]) -> Option<String> {
    let one_line = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let entries = skills.iter().map(Skill::definition).map(|skill| {
        let when = skill.when_to_use.as_deref().map(|when| format!(" (When to use: {})", one_line(when)));
        format!("\n- {}: {}{}", skill.name, one_line(&skill.description), when.unwrap_or_default())
    });
    let heading =
        "# Skills\nWhen one of these fits the task, first get its instructions with the Skill tool.";
    (!skills.is_empty()).then(|| entries.fold(heading.to_owned(), |index, entry| index + &entry))
}

pub(crate) fn tool(skills: Vec<Skill>) -> Result<Option<Tool>> {
    if skills.is_empty() {
        return Ok(None);
    }
    let names: Vec<_> = skills.iter().map(|skill| &skill.definition.name).collect();
    let schema = json!({
        "type": "object",
        "properties": {
            "name": {"type": "string", "enum": names},
            "file": {
                "type": "string",
                "maxLength": 1024,
                "description": "A file that the instructions refer to, to read in their place.",
            },
        },
        "required": ["name"],
        "additionalProperties": false,
    });
    let skills = Arc::new(skills);
    let read = move |args: Json, _| {
        let skill = skills.iter().find(|skill| args["name"] == skill.definition.name);
        std::future::ready(
            skill.ok_or("There is no such skill".into()).and_then(|skill| skill.read(args["file"].as_str())),
        )
    };
    Tool::define(ToolDefinition::readonly("Skill", "Gives a skill's instructions.", schema), read).map(Some)
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/engine/skills.md")]
struct Guide;
