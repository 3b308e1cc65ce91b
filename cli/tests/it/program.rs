//! The real `tavern`, with a home of its own and none of the user's settings.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    process::{Child, Command, Stdio},
};

use tavern_embedded::{Embedded, Options};
use tavern_kit::{Client, api::SessionRecord};
use tempfile::TempDir;

pub struct Tavern {
    pub home: TempDir,
    pub variables: Vec<(&'static str, String)>,
}

#[derive(Debug)]
pub struct Finished {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub struct Server {
    pub url: String,
    pub process: Child,
}

impl Tavern {
    pub fn offline() -> Self {
        Self { home: TempDir::new().unwrap(), variables: Vec::new() }
    }

    pub fn with_model(url: &str) -> Self {
        let variables = vec![("TAVERN_MODEL_URL", format!("{url}/v1")), ("TAVERN_MODEL", "tiny".into())];
        Self { variables, ..Self::offline() }
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tavern"));
        for (name, _) in
            std::env::vars().filter(|(name, _)| name.starts_with("TAVERN_") || name.contains("COLOR"))
        {
            command.env_remove(name);
        }
        command.args(arguments).current_dir(&self.home).env("TAVERN_HOME", self.home.path());
        command
            .envs(self.variables.clone())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Finished {
        self.run_typing(arguments, "")
    }

    pub fn run_typing(&self, arguments: &[&str], lines: &str) -> Finished {
        let mut process = self.command(arguments).spawn().unwrap();
        process.stdin.take().unwrap().write_all(lines.as_bytes()).unwrap();
        let output = process.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Finished { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    pub fn serve(&self, arguments: &[&str]) -> Server {
        let mut command =
            self.command(&["serve", "--port", "0", "--offline-pace-ms", "0", "--exit-with-stdin"]);
        let mut process = command.args(arguments).spawn().unwrap();
        let url = BufReader::new(process.stdout.take().unwrap()).lines().next().expect("a URL").unwrap();
        Server { url, process }
    }

    /// Saves a file in the folder that the program runs in.
    pub fn save(&self, name: &str, content: impl ToString) {
        fs::write(self.home.path().join(name), content.to_string()).unwrap();
    }

    /// A client for what the program has stored.
    pub fn stored(&self) -> Client {
        let model = tavern_engine::model::ModelOptions::default().build().ok();
        Embedded::open(Options { folder: Some(self.home.path().into()), model, ..Default::default() })
            .unwrap()
            .client()
    }

    pub async fn sessions(&self) -> Vec<SessionRecord> {
        self.stored().sessions().list(Default::default()).await.unwrap()
    }

    /// Who has spoken in the only session.
    pub async fn roles(&self) -> Vec<String> {
        let [session] = &self.sessions().await[..] else { panic!("there is not one session") };
        let timeline = self.stored().sessions().timeline(&session.id, Default::default()).await.unwrap();
        timeline.floors.into_iter().flat_map(|floor| floor.messages).map(|message| message.role).collect()
    }
}

impl Finished {
    #[track_caller]
    pub fn output(self) -> String {
        assert_eq!(self.code, Some(0), "{self:#?}");
        self.stdout
    }

    #[track_caller]
    pub fn assert_failed(&self, causes: &[&str]) {
        assert_eq!(self.code, Some(1), "{self:#?}");
        assert_in_order(&self.stderr, causes);
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[track_caller]
pub fn assert_in_order(text: &str, parts: &[&str]) {
    let mut rest = text;
    for part in parts {
        let Some((_, after)) = rest.split_once(part) else {
            panic!("{part:?} is not in its place in:\n{text}")
        };
        rest = after;
    }
}
