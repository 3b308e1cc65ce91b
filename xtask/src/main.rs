//! `cargo xtask`: the project's commands, which install the tools that they need.

mod process;
mod rust;
mod task;
mod toolchain;
mod workspace;

use std::{env, process::ExitCode};

use anyhow::{Result, bail};

use crate::task::Task;

const SUITES: &[Task] = &[
    Task::new("rust", rust::test), //
    Task::new("mobile", rust::check_mobile),
];

const LINTS: &[Task] = &[
    Task::new("rustfmt", rust::check_format), //
    Task::new("clippy", rust::clippy),
];

const PACKAGES: &[Task] = &[];

const BENCHMARKS: &[Task] = &[];

const COMMANDS: &[(&str, &[Task])] =
    &[("test", SUITES), ("lint", LINTS), ("dist", PACKAGES), ("bench", BENCHMARKS)];

fn main() -> ExitCode {
    match run(&env::args().skip(1).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &[String]) -> Result<()> {
    let command = COMMANDS.iter().find(|(name, _)| arguments.first().is_some_and(|first| first == name));
    let Some((_, tasks)) = command else {
        let usage =
            COMMANDS.iter().map(|(name, tasks)| format!("  cargo xtask {name} [{}]...", task::names(tasks)));
        bail!("Usage:\n{}", usage.collect::<Vec<_>>().join("\n"));
    };
    task::run_all(&task::select(tasks, &arguments[1..])?)
}
