//! A toolbox in a folder of its own, with a neighbour `outside` that it must not reach.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use serde_json::{Value, json};
use tavern_engine::{
    id::{SessionId, ToolUseId},
    model::ToolCall,
    permission::{Authorization, Decision},
    tool::{ToolErrorKind, ToolNotice, ToolResult, Toolbox, ToolboxOptions, ToolboxServices, TurnControl},
};
use tavern_kit::Runtime;

pub const KEY: &str = "sk-test-0123456789abcdef";

pub struct Site {
    _folder: tempfile::TempDir,
    pub root: PathBuf,
    pub outside: PathBuf,
}

impl Site {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let real = folder.path().canonicalize().unwrap();
        // The neighbour's name starts with the root's, to catch a comparison of strings.
        let (root, outside) = (real.join("work"), real.join("work-outside"));
        [&root, &outside].iter().for_each(|folder| fs::create_dir(folder).unwrap());
        Self { _folder: folder, root, outside }
    }

    pub fn put(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn link(&self, path: &str, target: impl AsRef<Path>) -> &Self {
        std::os::unix::fs::symlink(target, self.root.join(path)).unwrap();
        self
    }

    pub fn get(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap_or_default()
    }

    /// Every built-in tool, unless `more` says otherwise.
    pub fn options(&self, more: Value) -> ToolboxOptions {
        let all = ["read", "list", "glob", "grep", "write", "edit", "shell"];
        let mut options = json!({"cwd": self.root, "tools": {"builtin": all}});
        options.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        serde_json::from_value(options).unwrap()
    }

    pub fn rig(&self, more: Value) -> Rig {
        Rig::new(self.options(more))
    }

    pub fn unguarded(&self) -> Rig {
        self.rig(json!({"permission": {"mode": "bypassPermissions"}}))
    }
}

pub struct Rig {
    pub toolbox: Toolbox,
    pub turn: TurnControl,
    notices: Arc<Mutex<Vec<ToolNotice>>>,
}

impl Rig {
    pub fn new(options: ToolboxOptions) -> Self {
        Self::with(options, |_| {}).unwrap()
    }

    pub fn with(
        options: ToolboxOptions,
        change: impl FnOnce(&mut ToolboxServices),
    ) -> tavern_engine::Result<Self> {
        let notices = Arc::new(Mutex::new(Vec::new()));
        let mut services =
            ToolboxServices::new(SessionId::new("s").unwrap(), Arc::new(Runtime::shared().unwrap()));
        let heard = notices.clone();
        services.notify = Arc::new(move |notice| heard.lock().unwrap().push(notice));
        services.secrets = vec![KEY.into()];
        change(&mut services);
        Ok(Self { toolbox: Toolbox::new(options, services)?, turn: TurnControl::default(), notices })
    }

    pub async fn call(&self, name: &str, args: Value) -> ToolResult {
        self.toolbox.call(&call(name, args), &self.turn).await
    }

    pub async fn ok(&self, name: &str, args: Value) -> String {
        let result = self.call(name, args).await;
        assert!(!result.is_error(), "{result:?}");
        result.model
    }

    pub async fn fails(&self, name: &str, args: Value, kind: ToolErrorKind) -> String {
        let result = self.call(name, args.clone()).await;
        assert_eq!(result.error_kind(), Some(kind), "{name} {args}: {result:?}");
        result.model
    }

    pub async fn authorize(&self, name: &str, args: Value) -> Authorization {
        let prepared = self.toolbox.prepare(&call(name, args), &self.turn).await.unwrap();
        self.toolbox.authorize(prepared, &self.turn).await
    }

    /// `allow`, `ask` or `deny`, without running anything.
    pub async fn verdict(&self, name: &str, args: Value) -> &'static str {
        match self.authorize(name, args).await {
            Authorization::Ask(_) => "ask",
            Authorization::Decided(Decision { outcome: Ok(_), .. }) => "allow",
            Authorization::Decided(_) => "deny",
        }
    }

    pub async fn names(&self) -> Vec<String> {
        self.toolbox.declarations().await.iter().map(|tool| tool.name.clone()).collect()
    }

    pub fn notices(&self) -> Vec<ToolNotice> {
        self.notices.lock().unwrap().clone()
    }

    /// The messages of warnings and failed connections.
    pub fn complaints(&self) -> Vec<String> {
        let message = |notice| match notice {
            ToolNotice::Warning { message, .. } | ToolNotice::McpConnectFailed { message, .. } => {
                Some(message)
            }
            _ => None,
        };
        self.notices().into_iter().filter_map(message).collect()
    }
}

pub fn call(name: &str, args: Value) -> ToolCall {
    ToolCall::new(ToolUseId::new("c1").unwrap(), name, args)
}

pub fn refusal(options: ToolboxOptions) -> tavern_engine::EngineError {
    Rig::with(options, |_| {}).err().expect("the options are refused")
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}

pub async fn until(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60), "the condition never held");
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
}

/// A process that nobody has reaped yet is gone too.
pub fn is_gone(pid: &str) -> bool {
    let pid: u32 = pid.trim().parse().unwrap();
    if cfg!(target_os = "linux") {
        return fs::read_to_string(format!("/proc/{pid}/stat")).map_or(true, |stat| stat.contains(") Z "));
    }
    let state = Command::new("ps").args(["-o", "stat=", "-p", &pid.to_string()]).output().unwrap().stdout;
    matches!(state.first(), None | Some(b'Z'))
}
