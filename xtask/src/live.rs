//! A real model behind Ollama: `tavern chat` with its history after a restart, and the engine through both adapters.

use std::{
    env, fs,
    io::Read,
    net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};

use crate::{
    process::Run,
    toolchain::{self, Unavailable},
    workspace,
};

const REPOSITORY: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";
const FILES: &[&str] = &[
    "config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "model.safetensors",
];
const MODEL: &str = "smollm2-test";

/// A model this small can ramble for ever, so its replies are cut short.
const MODELFILE: &str = r#"FROM .
TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
PARAMETER temperature 0
PARAMETER num_predict 48
"#;

pub fn test() -> Result<()> {
    let tavern = workspace::tavern()?;
    let weights = download_model().context(Unavailable(REPOSITORY.into()))?;
    let ollama = Ollama::start()?;
    ollama.command().args(["create", MODEL]).current_dir(weights).run()?;

    let home = workspace::target().join("live-home");
    if home.exists() {
        fs::remove_dir_all(&home)?;
    }
    let chat = |arguments: &[&str]| {
        let mut chat = Command::new(&tavern);
        chat.arg("chat").args(arguments).env("TAVERN_HOME", &home).env_remove("TAVERN_MODEL_KEY");
        chat.env("TAVERN_MODEL_URL", format!("http://{}/v1", ollama.address)).env("TAVERN_MODEL", MODEL);
        chat.stdin(Stdio::null());
        chat
    };

    let card = workspace::root().join("cli/src/chat/innkeeper.json");
    let (first, second) = ("Tell me about your inn.", "And what is there for supper?");
    let first_reply = streamed_reply(chat(&["-m", first, "--card"]).arg(card))?;
    let second_reply = streamed_reply(&mut chat(&["--continue", "-m", second]))?;

    let history = chat(&["--continue"]).read()?;
    let mut rest = history.as_str();
    for said in [first, &first_reply, second, &second_reply] {
        rest = rest.split_once(said).with_context(|| format!("the history lacks {said:?}:\n{history}"))?.1;
    }

    let mut engine = workspace::cargo_on_native_crates("test");
    engine.args(["--test", "it", "--", "--ignored", "--nocapture", "live::"]);
    engine.env("TAVERN_MODEL_URL", format!("http://{}/v1", ollama.address)).env("TAVERN_MODEL", MODEL).run()
}

fn streamed_reply(chat: &mut Command) -> Result<String> {
    let mut chat = chat.stdout(Stdio::piped()).spawn()?;
    let mut stdout = chat.stdout.take().context("stdout is piped")?;
    let (mut reply, mut pieces, mut buffer) = (Vec::new(), 0, [0; 4096]);
    while let length @ 1.. = stdout.read(&mut buffer)? {
        reply.extend_from_slice(&buffer[..length]);
        pieces += 1;
    }
    ensure!(chat.wait()?.success(), "the turn failed");
    let reply = String::from_utf8(reply)?.trim().to_owned();
    eprintln!("In {pieces} pieces: {reply}");
    ensure!(!reply.contains("TAVERN_MODEL_URL"), "the offline model answered");
    // A whole reply and its line end would make two.
    ensure!(pieces > 2, "the reply did not stream");
    Ok(reply)
}

fn download_model() -> Result<PathBuf> {
    let hub = env::var("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
    let folder = toolchain::cache().join("smollm2");
    fs::create_dir_all(&folder)?;
    for name in FILES.iter().filter(|name| !folder.join(name).exists()) {
        let unfinished = folder.join("download.partial");
        let mut curl = Command::new("curl");
        curl.args(["--fail", "--location", "--silent", "--show-error", "--retry", "3", "--output"]);
        curl.arg(&unfinished).arg(format!("{hub}/{REPOSITORY}/resolve/main/{name}")).run()?;
        fs::rename(unfinished, folder.join(name))?;
    }
    fs::write(folder.join("Modelfile"), MODELFILE)?;
    Ok(folder)
}

/// A server of our own, on a free port and with its own models, which leaves the user's Ollama alone.
struct Ollama {
    program: PathBuf,
    address: SocketAddr,
    server: Child,
}

impl Ollama {
    fn start() -> Result<Self> {
        let program = toolchain::program("ollama", "ollama", &["ollama=*=cpu*"])?;
        let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?;
        let log = workspace::target().join("ollama.log");
        let mut serve = command(&program, address);
        let server = serve.arg("serve").stdout(Stdio::null()).stderr(fs::File::create(&log)?).spawn()?;
        let mut ollama = Self { program, address, server };

        let deadline = Instant::now() + Duration::from_secs(60);
        while TcpStream::connect(address).is_err() {
            let is_starting = ollama.server.try_wait()?.is_none() && Instant::now() < deadline;
            ensure!(is_starting, "Ollama did not start: see {}", log.display());
            thread::sleep(Duration::from_millis(100));
        }
        Ok(ollama)
    }

    fn command(&self) -> Command {
        command(&self.program, self.address)
    }
}

impl Drop for Ollama {
    fn drop(&mut self) {
        // The model runs in a child of the server, which killing the server would leave behind.
        let _ = self.command().args(["stop", MODEL]).output();
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

fn command(program: &Path, address: SocketAddr) -> Command {
    let home = toolchain::cache().join("ollama-home");
    let mut ollama = Command::new(program);
    ollama.env("OLLAMA_HOST", address.to_string()).env("OLLAMA_NO_CLOUD", "1");
    ollama.env("OLLAMA_MODELS", home.join("models")).env("HOME", home);
    ollama
}
