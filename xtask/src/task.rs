//! The named steps of a command, and the summary of how they went.

use std::{env, time::Instant};

use anyhow::{Context, Result, ensure};

use crate::toolchain::Unavailable;

pub struct Task {
    name: &'static str,
    run: fn() -> Result<()>,
    by_default: bool,
}

impl Task {
    pub const fn new(name: &'static str, run: fn() -> Result<()>) -> Self {
        Self { name, run, by_default: true }
    }

    /// Runs only when it is asked for by name.
    pub const fn on_request(self) -> Self {
        Self { by_default: false, ..self }
    }
}

pub fn names(tasks: &[Task]) -> String {
    tasks.iter().map(|task| task.name).collect::<Vec<_>>().join("|")
}

pub fn select<'a>(tasks: &'a [Task], wanted: &[String]) -> Result<Vec<&'a Task>> {
    if wanted.is_empty() {
        return Ok(tasks.iter().filter(|task| task.by_default).collect());
    }
    let find = |name: &String| {
        let task = tasks.iter().find(|task| task.name == name);
        task.with_context(|| format!("`{name}` is not one of {}", names(tasks)))
    };
    wanted.iter().map(find).collect()
}

/// Runs every task, even after one fails. One whose tools cannot be had is skipped, except in CI.
pub fn run_all(tasks: &[&Task]) -> Result<()> {
    let may_skip = !env::var("CI").is_ok_and(|ci| ci == "true");
    let mut summary = String::new();
    let mut failed = Vec::new();
    for task in tasks {
        eprintln!("\n── {} ──", task.name);
        let started = Instant::now();
        let (passed, outcome) = match (task.run)() {
            Ok(()) => (true, "ok".to_owned()),
            Err(error) if error.is::<Unavailable>() => (may_skip, format!("SKIPPED: {error:#}")),
            Err(error) => (false, format!("FAILED: {error:#}")),
        };
        summary += &format!("\n{:<12}{:>5} s  {outcome}", task.name, started.elapsed().as_secs());
        if !passed {
            failed.push(task.name);
        }
    }
    eprintln!("{summary}");
    ensure!(failed.is_empty(), "Did not pass: {}", failed.join(", "));
    Ok(())
}
