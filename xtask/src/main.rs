//! `cargo xtask`: the project's commands, which install the tools that they need.

mod bench;
mod cluster;
mod folder;
mod foreign;
mod fuzz;
mod install;
mod js;
mod kotlin;
mod live;
mod mcp;
mod npm;
mod process;
mod rust;
mod server;
mod swift;
mod task;
mod toolchain;
mod web;
mod workspace;

use std::{env, process::ExitCode};

use anyhow::{Result, bail};

use crate::task::Task;

const SUITES: &[Task] = &[
    Task::new("rust", rust::test), //
    Task::new("mcp", mcp::test),
    Task::new("js", js::test),
    Task::new("packaging", js::test_packaging),
    Task::new("web", web::test),
    Task::new("server", cluster::test),
    Task::new("kotlin", kotlin::test),
    Task::new("swift", swift::test),
    Task::new("mobile", rust::check_mobile),
    Task::new("live", live::test).on_request(),
    Task::new("fuzz", fuzz::test).on_request(),
    Task::new("install", install::test).on_request(),
];

const LINTS: &[Task] = &[
    Task::new("rustfmt", rust::check_format), //
    Task::new("clippy", rust::clippy),
    Task::new("js", js::lint),
];

const PACKAGES: &[Task] = &[
    Task::new("js", js::dist),
    Task::new("kotlin", kotlin::dist),
    Task::new("swift", swift::dist),
    Task::new("crates", rust::dist).on_request(),
    Task::new("jvm-library", kotlin::dist_library).on_request(),
    Task::new("aar", kotlin::dist_aar).on_request(),
    Task::new("xcframework", swift::dist_xcframework).on_request(),
];

const BENCHMARKS: &[Task] = &[
    Task::new("js", bench::js),
    Task::new("rust", bench::rust),
    Task::new("server", bench::server),
    Task::new("kotlin", kotlin::bench),
    Task::new("swift", swift::bench),
    Task::new("limits", bench::limits).on_request(),
    Task::new("soak", bench::soak).on_request(),
];

/// The parts of the npm package, for working on it, and the slow part of the Kotlin and Swift suites.
const BUILDS: &[Task] = &[
    Task::new("types", js::build_declarations),
    Task::new("wasm", js::build_wasm),
    Task::new("addon", js::build_addon),
    Task::new("bundle", js::bundle),
    Task::new("swift", swift::build_tests).on_request(),
    Task::new("kotlin", kotlin::build_jar).on_request(),
];

const EXAMPLES: &[Task] = &[Task::new("web", web::run)];

const COMMANDS: &[(&str, &[Task])] = &[
    ("test", SUITES),
    ("lint", LINTS),
    ("build", BUILDS),
    ("dist", PACKAGES),
    ("bench", BENCHMARKS),
    ("run", EXAMPLES),
];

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
