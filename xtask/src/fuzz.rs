//! libFuzzer on each parser, with stable Rust. What it has learnt, and any input that fails, stay in Cargo's output.

use std::{env, fs, process::Command};

use anyhow::Result;

use crate::{
    process::Run,
    workspace::{cargo, root, target},
};

const TARGETS: &str = "sse,codec,cards,chats,rules,protocol";
const COVERAGE: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=4 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares";

/// `FUZZ_TARGETS` picks some, and `FUZZ_SECONDS` is the time for each: 600 by default.
pub fn test() -> Result<()> {
    // Naming the target keeps the flags away from build scripts, which have no fuzzer to report to.
    let host = Command::new("rustc").args(["--print", "host-tuple"]).read()?;
    cargo(["build", "--package", "tavern-fuzz", "--profile", "fuzz", "--target", &host])
        .env("RUSTFLAGS", COVERAGE)
        .run()?;
    let (output, seconds) =
        (target().join(host).join("fuzz"), env::var("FUZZ_SECONDS").unwrap_or("600".into()));
    env::var("FUZZ_TARGETS").unwrap_or(TARGETS.into()).split(',').try_for_each(|name| {
        fs::create_dir_all(output.join(name))?;
        let mut fuzz = Command::new(output.join("tavern-fuzz"));
        fuzz.args([
            &format!("-max_total_time={seconds}"),
            "-timeout=10",
            "-verbosity=0",
            "-print_funcs=0",
            "-print_final_stats=1",
            name,
        ]);
        fuzz.arg(root().join("fuzz/seeds").join(name)).env("FUZZ_TARGET", name).current_dir(&output).run()
    })
}
