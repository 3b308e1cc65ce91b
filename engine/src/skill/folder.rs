//! Skills on disk: `SKILL.md`, and the files beside it.

use std::{collections::HashMap, fs, path::Path};

use yaml_rust2::{Event, parser::Parser};

use super::{Skill, SkillDefinition};
use crate::{
    builtin::files::{secret_files::is_secret, text_file},
    permission::location,
    tool::BoxError,
};

const LARGEST_FILE: u64 = 1 << 20;

pub(super) fn load_all(dir: &Path, warn: &impl Fn(String)) -> Vec<Skill> {
    let entries =
        fs::read_dir(dir).inspect_err(|cause| warn(format!("{} is skipped: {cause}", dir.display())));
    let mut folders: Vec<_> = entries.into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    folders.retain(|folder| {
        folder.is_dir() && !folder.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b".")
    });
    folders.sort();
    let skipped =
        |folder: &Path, cause| warn(format!("{} is skipped: {cause}", folder.join("SKILL.md").display()));
    folders.iter().filter_map(|folder| load(folder).map_err(|cause| skipped(folder, cause)).ok()).collect()
}

pub(super) fn read_beside(folder: &Path, file: &str) -> Result<String, BoxError> {
    let named = folder.join(file);
    let real = location::real(&named).filter(|real| real.starts_with(folder));
    let real = real.ok_or("it is outside the skill's folder")?;
    if is_secret(&named) || is_secret(&real) {
        return Err("it usually holds secrets".into());
    }
    text_file::read(&real, LARGEST_FILE)
}

fn load(folder: &Path) -> Result<Skill, BoxError> {
    let text = text_file::read(&folder.join("SKILL.md"), LARGEST_FILE)?.replace('\r', "\n");
    let (front_matter, body) = split(&text).ok_or("it must start with YAML between two `---` lines")?;
    let mut fields = text_fields(front_matter)?;
    let mut take =
        |key: &str| fields.remove(key).map(|value| value.trim().to_owned()).filter(|text| !text.is_empty());
    let skill = Skill::define(SkillDefinition {
        name: take("name").ok_or("its front matter has no `name`")?,
        description: take("description").ok_or("its front matter has no `description`")?,
        when_to_use: take("when_to_use").or_else(|| take("whenToUse")),
        instructions: body.trim().into(),
    })?;
    Ok(Skill { folder: Some(fs::canonicalize(folder)?), ..skill })
}

/// The front matter keeps its opening line, so that a fault's line number is the file's.
fn split(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start();
    let mut lines = text.split_inclusive('\n');
    let mut end = lines.next().filter(|line| line.trim_end() == "---")?.len();
    for line in lines {
        if line.trim_end() == "---" {
            return Some((&text[..end], &text[end + line.len()..]));
        }
        end += line.len();
    }
    None
}

/// The top-level keys whose values are scalars, as they are written: `name: 007` is not a number.
fn text_fields(yaml: &str) -> Result<HashMap<String, String>, BoxError> {
    let mut parser = Parser::new_from_str(yaml);
    let (mut nodes, mut depth) = (Vec::new(), 0);
    loop {
        let (event, _) = parser.next_token().map_err(|fault| {
            format!(
                "its YAML is broken on line {}: {}. Text with a colon needs quotes",
                fault.marker().line(),
                fault.info()
            )
        })?;
        match event {
            Event::StreamEnd => break,
            Event::Scalar(text, ..) if depth == 1 => nodes.push(Some(text)),
            Event::Alias(_) if depth == 1 => nodes.push(None),
            Event::MappingStart(..) | Event::SequenceStart(..) => {
                nodes.extend((depth == 1).then_some(None));
                depth += 1;
            }
            Event::MappingEnd | Event::SequenceEnd => depth -= 1,
            _ => {}
        }
    }
    Ok(nodes.as_chunks().0.iter().filter_map(|[key, value]| key.clone().zip(value.clone())).collect())
}
