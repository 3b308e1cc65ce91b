//! One rule: `Tool` or `Tool(specifier)`.

use std::path::{Component, Path, PathBuf};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::location;
use crate::{
    builtin::Builtin,
    tool::{Tool, is_name_character},
};

pub(super) struct Rule {
    pub text: String,
    tool: String,
    pub specifier: Specifier,
}

pub(super) enum Specifier {
    Anything,
    Paths(GlobSet),
    Command(String),
}

/// A rule that refuses is read widely, and one that allows narrowly.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reading {
    Wide,
    Narrow,
}

impl Rule {
    pub fn parse(text: &str, reading: Reading, cwd: &Path, custom: &[Tool]) -> Result<Self, String> {
        let (tool, specifier) = match text.trim().split_once('(') {
            Some((tool, rest)) => (tool, Some(rest.strip_suffix(')').ok_or("it must end with `)`")?.trim())),
            None => (text.trim(), None),
        };
        if tool.is_empty() || !tool.chars().all(|character| character == '*' || is_name_character(character))
        {
            return Err("it must start with a tool's name, in which `*` stands for any text".into());
        }
        if tool.strip_prefix("mcp__").is_some_and(|rest| !rest.contains("__") && !rest.contains('*')) {
            return Err(format!("for all of a server's tools, write `{tool}__*`"));
        }
        let builtin = Builtin::ALL.into_iter().find(|builtin| builtin.name().eq_ignore_ascii_case(tool));
        let builtin =
            builtin.filter(|builtin| builtin.name() == tool || !custom.iter().any(|own| own.name() == tool));
        let specifier = match (builtin, specifier) {
            (Some(builtin), _) if builtin.name() != tool => {
                return Err(format!("the tool is spelled {}", builtin.name()));
            }
            (_, None) => Specifier::Anything,
            (_, Some("")) => return Err("its specifier is empty".into()),
            (None, Some(_)) => return Err("only Shell and the file tools take a specifier".into()),
            (Some(Builtin::Shell), Some(command)) => command_pattern(command)?,
            (Some(_), Some(pattern)) => Specifier::Paths(path_patterns(pattern, reading, cwd)?),
        };
        Ok(Self { text: text.into(), tool: tool.into(), specifier })
    }

    pub fn is_for(&self, tool: &str) -> bool {
        fits(&self.tool, tool)
    }

    pub fn covers_path(&self, path: &Path) -> bool {
        match &self.specifier {
            Specifier::Anything => true,
            Specifier::Paths(globs) => globs.is_match(path),
            Specifier::Command(_) => false,
        }
    }

    /// `git *` also covers a bare `git`.
    pub fn covers_command(&self, part: &str) -> bool {
        match &self.specifier {
            Specifier::Anything => true,
            Specifier::Command(pattern) => {
                fits(pattern, part) || pattern.strip_suffix(" *").is_some_and(|bare| fits(bare, part))
            }
            Specifier::Paths(_) => false,
        }
    }
}

fn command_pattern(command: &str) -> Result<Specifier, String> {
    let words: Vec<_> = command.split_whitespace().collect();
    if words.iter().any(|word| matches!(*word, "&&" | "||" | "|" | ";")) {
        return Err("commands are matched one at a time, so give each a rule of its own".into());
    }
    Ok(Specifier::Command(words.join(" ")))
}

fn path_patterns(pattern: &str, reading: Reading, cwd: &Path) -> Result<GlobSet, String> {
    if pattern.starts_with("~/") {
        return Err("`~` is not expanded, so write the whole path".into());
    }
    let is_fixed = |part: &Component| !part.as_os_str().to_string_lossy().contains(['*', '?', '[', '{']);
    let fixed: PathBuf = Path::new(pattern).components().take_while(is_fixed).collect();
    let rest = Path::new(pattern).components().skip_while(is_fixed);
    let rest: String = rest.map(|part| format!("/{}", part.as_os_str().to_string_lossy())).collect();

    let mut starts = vec![location::normalized(&cwd.join(&fixed))];
    let mut endings = vec![rest.clone()];
    if rest == "/**" {
        endings.push(String::new());
    } else if (rest.is_empty() || reading == Reading::Wide) && !rest.ends_with("/**") {
        endings.push(format!("{rest}/**"));
    }
    // A link that someone put in the folder must not stretch what is allowed.
    if reading == Reading::Wide {
        starts.extend(location::real(&cwd.join(&fixed)));
    }
    let mut globs = GlobSetBuilder::new();
    for start in starts {
        let start = globset::escape(&start.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"));
        for ending in &endings {
            let glob = GlobBuilder::new(&format!("{}{ending}", start.trim_end_matches('/')))
                .literal_separator(true)
                .backslash_escape(false)
                .case_insensitive(reading == Reading::Wide)
                .build();
            globs.add(glob.map_err(|fault| fault.kind().to_string())?);
        }
    }
    globs.build().map_err(|fault| fault.to_string())
}

/// `*` stands for any text.
fn fits(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = text.strip_prefix(start).and_then(|text| text.strip_suffix(end));
    inner
        .and_then(|inner| middle.split('*').try_fold(inner, |left, piece| Some(left.split_once(piece)?.1)))
        .is_some()
}
