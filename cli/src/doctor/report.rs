use std::{
    fmt::Display,
    io::{self, Write},
    process::ExitCode,
};

use console::style;

use crate::terminal::one_line;

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Good,
    /// The server lacks something, and what it has still works.
    Warning,
    Failure,
}

pub struct Finding {
    verdict: Verdict,
    summary: String,
    details: Vec<String>,
}

impl Finding {
    pub fn new(verdict: Verdict, summary: impl Display) -> Self {
        Self { verdict, summary: one_line(summary), details: Vec::new() }
    }

    pub fn with(mut self, details: impl IntoIterator<Item: Display>) -> Self {
        self.details.extend(details.into_iter().map(one_line));
        self
    }
}

/// Prints findings as they come, and remembers whether any was a failure.
#[derive(Default)]
pub struct Report {
    has_failure: bool,
}

impl Report {
    /// False for a failure, after which the checks that rest on this one would say nothing new.
    pub fn add(&mut self, check: &str, finding: Finding) -> io::Result<bool> {
        let mark = match finding.verdict {
            Verdict::Good => style("ok  ").green(),
            Verdict::Warning => style("warn").yellow(),
            Verdict::Failure => style("FAIL").red().bold(),
        };
        let mut out = io::stdout().lock();
        writeln!(out, "{mark}  {check:<9}  {}", finding.summary)?;
        finding.details.iter().try_for_each(|detail| writeln!(out, "{:17}{detail}", ""))?;
        self.has_failure |= finding.verdict == Verdict::Failure;
        Ok(finding.verdict != Verdict::Failure)
    }

    pub fn exit_code(&self) -> ExitCode {
        if self.has_failure { ExitCode::FAILURE } else { ExitCode::SUCCESS }
    }
}
