//! The files under a folder that a search may look at.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};
use ignore::WalkBuilder;

use super::FileCall;
use crate::tool::BoxError;

/// A glob that is only ever matched with paths that the walk has found, so it cannot lead anywhere.
pub(super) struct Pattern {
    matcher: GlobMatcher,
    /// The folders at its start, outside which nothing can match.
    fixed: PathBuf,
    depth: Option<usize>,
}

impl Pattern {
    pub fn new(pattern: &str, folder: &Path) -> Result<Self, BoxError> {
        let relative = Path::new(pattern).strip_prefix(folder).ok().and_then(Path::to_str).unwrap_or(pattern);
        let relative = relative.trim_start_matches("./");
        if Path::new(relative).has_root() || relative.split('/').any(|part| part == "..") {
            return Err("the pattern must stay inside this folder. To search another, give `path`".into());
        }
        Ok(Self {
            matcher: GlobBuilder::new(relative).literal_separator(true).build()?.compile_matcher(),
            fixed: relative
                .split('/')
                .take_while(|part| !part.contains(['*', '?', '[', '{', '\\']))
                .collect(),
            depth: (!relative.contains("**")).then(|| relative.split('/').count()),
        })
    }
}

/// In order of name, without links, `.git`, and what ignore files name.
pub(super) fn files(
    call: &FileCall,
    pattern: Option<Pattern>,
) -> Result<impl Iterator<Item = PathBuf>, BoxError> {
    if !call.path.exists() {
        return Err("there is no such file or folder".into());
    }
    let is_in_repository = call.path.ancestors().any(|folder| folder.join(".git").exists());
    let fixed = pattern.as_ref().map_or(call.path.into(), |pattern| call.path.join(&pattern.fixed));
    let cancel = call.context.cancel().clone();
    let walk = WalkBuilder::new(call.path)
        .hidden(false)
        .git_global(false)
        // Outside a repository, nothing says where the ignore files above a root stop applying.
        .require_git(is_in_repository)
        .parents(is_in_repository || !call.workspace.is_root(call.path))
        .max_depth(pattern.as_ref().and_then(|pattern| pattern.depth))
        .sort_by_file_path(|one, other| one.as_os_str().cmp(other.as_os_str()))
        .filter_entry(move |entry| {
            let is_on_the_way = entry.path().starts_with(&fixed) || fixed.starts_with(entry.path());
            is_on_the_way && entry.file_name() != ".git" && !cancel.is_cancelled()
        })
        .build();
    let folder = call.path.to_owned();
    let files = walk.flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    Ok(files.map(ignore::DirEntry::into_path).filter(move |path| {
        match (&pattern, path.strip_prefix(&folder)) {
            (Some(pattern), Ok(relative)) if *path != folder => pattern.matcher.is_match(relative),
            _ => true,
        }
    }))
}
