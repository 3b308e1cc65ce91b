//! The folders that one session's file tools may use, and what it has read there.

use std::{
    collections::HashMap,
    hash::{BuildHasher, RandomState},
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use super::secret_files::is_secret;
use crate::{
    permission::{Policy, location},
    platform::lock,
    tool::{Target, ToolErrorKind, ToolKind, ToolResult},
};

pub(in crate::builtin) struct Workspace {
    cwd: PathBuf,
    roots: Vec<PathBuf>,
    state_dirs: Vec<PathBuf>,
    policy: Arc<Policy>,
    /// A hash of each file's content when the model last saw it. Times of change are too coarse to go by.
    seen: Mutex<HashMap<PathBuf, u64>>,
    hasher: RandomState,
}

impl Workspace {
    pub fn new(
        cwd: &Path,
        roots: &[PathBuf],
        state_dirs: &[PathBuf],
        policy: Arc<Policy>,
    ) -> crate::Result<Self> {
        let roots = match roots {
            [] => vec![cwd.to_owned()],
            roots => roots.iter().map(|root| location::existing_folder(root)).collect::<Result<_, _>>()?,
        };
        let state_dirs = state_dirs
            .iter()
            .filter_map(|folder| location::real(&std::path::absolute(folder).ok()?))
            .collect();
        Ok(Self {
            cwd: cwd.into(),
            roots,
            state_dirs,
            policy,
            seen: Mutex::default(),
            hasher: RandomState::new(),
        })
    }

    /// The refusal is the same whatever lies outside, so it tells nothing of what is there.
    pub(super) fn locate(&self, path: &str, kind: ToolKind) -> Result<Target, ToolResult> {
        let written = self.cwd.join(path);
        let inside = |real: &PathBuf| self.roots.iter().any(|root| real.starts_with(root));
        let Some(real) = location::real(&written).filter(inside) else {
            let roots: Vec<_> = self.roots.iter().map(|root| root.to_string_lossy()).collect();
            let message = format!("{path} does not lead to a place inside {}", roots.join(" or "));
            return Err(ToolResult::error(ToolErrorKind::Denied, message));
        };
        let named = location::normalized(&written);
        let is_git = |part: &std::ffi::OsStr| part.eq_ignore_ascii_case(".git");
        let caution = if self.is_guarded(&real) || is_secret(&named) {
            Some("this file usually holds secrets")
        } else if kind != ToolKind::Readonly && real.iter().any(is_git) {
            Some("git runs commands that it finds in .git")
        } else {
            None
        };
        Ok(Target::Path { named, real, caution })
    }

    pub(super) fn is_root(&self, folder: &Path) -> bool {
        self.roots.iter().any(|root| root == folder)
    }

    pub(super) fn is_guarded(&self, path: &Path) -> bool {
        is_secret(path) || self.state_dirs.iter().any(|folder| path.starts_with(folder))
    }

    pub(super) fn hides(&self, tool: &str, path: &Path) -> bool {
        self.policy.hides(tool, path)
    }

    /// A path as the model should write it.
    pub(super) fn shown(&self, path: &Path) -> String {
        match path.strip_prefix(&self.cwd).unwrap_or(path).to_string_lossy() {
            shown if shown.is_empty() => ".".into(),
            shown => shown.into_owned(),
        }
    }

    pub(super) fn remember(&self, path: &Path, content: &[u8]) {
        let hash = self.hasher.hash_one(content);
        lock(&self.seen).insert(path.into(), hash);
    }

    pub(super) fn check_seen(&self, path: &Path, content: &[u8]) -> Result<(), &'static str> {
        match lock(&self.seen).get(path).copied() {
            None => Err("the file exists, so Read it before changing it"),
            Some(hash) if hash == self.hasher.hash_one(content) => Ok(()),
            Some(_) => Err("the file has changed since it was read, so Read it again"),
        }
    }
}
