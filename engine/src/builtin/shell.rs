//! The Shell tool.

use std::{
    path::{Path, PathBuf},
    process::Stdio,
    sync::{Arc, Mutex},
    time::Duration,
};

use serde_json::json;
use tavern_kit::{Json, Runtime, portable::BoxFuture};
use tokio::{process::Command, time};

use super::ShellOptions;
use crate::{
    permission::CommandLine,
    platform::lock,
    tool::{
        BoxError, Handler, Target, Tool, ToolContext, ToolDefinition, ToolErrorKind, ToolResult,
        process::{ProcessTree, drain},
        text::{head, tail},
    },
};

const USUAL_LIMIT_MS: u64 = 30_000;
const LONGEST_LIMIT_MS: u64 = 300_000;
/// How many characters are kept from each end of the output, which leaves room to say so within 15,000.
const KEPT: usize = 7_400;
/// A process that has left the group can hold the pipes open for ever.
const LAST_OUTPUT: Duration = Duration::from_secs(2);

struct Shell(Arc<(PathBuf, ShellOptions)>);

pub(super) fn tool(cwd: &Path, options: &ShellOptions) -> crate::Result<Tool> {
    let schema = json!({
        "type": "object",
        "properties": {
            "command": {"type": "string", "minLength": 1, "maxLength": 32_000},
            "timeout_ms": {"type": "integer", "minimum": 1, "maximum": LONGEST_LIMIT_MS, "description": "Default 30000."},
        },
        "required": ["command"],
        "additionalProperties": false,
    });
    let description = "Runs a command with sh in the working folder, and gives its output. It has no input, \
        and whatever it leaves in the background is ended with it.";
    let definition = ToolDefinition::new("Shell", description, schema);
    let definition = ToolDefinition { timeout_ms: LONGEST_LIMIT_MS + 10_000, ..definition };
    Tool::with_handler(definition, Shell(Arc::new((cwd.into(), options.clone()))))
}

impl Handler for Shell {
    fn target(&self, arguments: &Json) -> Result<Target, ToolResult> {
        Ok(Target::Command(CommandLine::parse(arguments["command"].as_str().unwrap_or_default())))
    }

    fn run(&self, context: ToolContext) -> BoxFuture<'_, Result<ToolResult, BoxError>> {
        let settings = self.0.clone();
        Box::pin(async move {
            let work = async move { run(&settings.0, &settings.1, &context).await };
            Runtime::shared()?.handle().spawn(work).await?
        })
    }
}

async fn run(cwd: &Path, options: &ShellOptions, context: &ToolContext) -> Result<ToolResult, BoxError> {
    let arguments = context.call().args();
    let limit =
        Duration::from_millis(arguments["timeout_ms"].as_f64().map_or(USUAL_LIMIT_MS, |ms| ms as u64));
    let mut command = Command::new(if cfg!(unix) { "/bin/sh" } else { "sh" });
    command.args(["-c", "--", arguments["command"].as_str().unwrap_or_default()]);
    command.current_dir(cwd).stdin(Stdio::null());
    let mut tree =
        ProcessTree::spawn(command, &options.env).map_err(|cause| format!("sh cannot be run: {cause}"))?;

    let (_, stdout, stderr) = tree.pipes();
    let output = Mutex::new(Ends::default());
    let hear = |text: String| {
        lock(&output).push(&text);
        context.output(text);
    };
    let mask = &context.surroundings.mask;
    let mut reading =
        std::pin::pin!(async { tokio::join!(drain(stdout, mask, hear), drain(stderr, mask, hear)) });
    let mut is_read = false;
    let mut ending = Box::pin(context.cancel().run_until_cancelled(time::timeout(limit, tree.wait())));
    let ended = loop {
        tokio::select! {
            ended = &mut ending => break ended,
            _ = &mut reading, if !is_read => is_read = true,
        }
    };
    drop(ending);
    tree.kill();
    if !is_read {
        time::timeout(LAST_OUTPUT, reading).await.ok();
    }
    let output = lock(&output).text();
    Ok(match ended.ok_or("The command was stopped")? {
        Err(_) => ToolResult::error(ToolErrorKind::Timeout, format!("{output}[Killed after {limit:?}.]")),
        Ok(status) => match status? {
            status if status.success() && output.is_empty() => ToolResult::success("[No output.]"),
            status if status.success() => ToolResult::success(output),
            status => {
                ToolResult::error(ToolErrorKind::ExecutionFailed, format!("{output}[Failed with {status}]"))
                    .with_data(json!({"exitCode": status.code()}))
            }
        },
    })
}

/// The start and the end of output of any length.
#[derive(Default)]
struct Ends {
    start: String,
    end: String,
    characters: usize,
}

impl Ends {
    fn push(&mut self, text: &str) {
        let first = head(text, KEPT.saturating_sub(self.characters));
        self.start += first;
        self.end += &text[first.len()..];
        self.characters += text.chars().count();
        if self.end.len() > 16 * KEPT {
            self.end = tail(&self.end, KEPT).into();
        }
    }

    fn text(&self) -> String {
        let gap = match self.characters.saturating_sub(2 * KEPT) {
            0 => String::new(),
            left_out => format!("\n[Truncated: {left_out} characters are left out here.]\n"),
        };
        [&self.start, &gap, tail(&self.end, KEPT)].concat()
    }
}
