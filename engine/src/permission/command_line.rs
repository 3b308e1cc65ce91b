/// A shell command, taken apart for the rules.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct CommandLine {
    pub text: String,
    /// Each simple command at any depth, as its words without their quotes, joined by spaces.
    pub(super) parts: Vec<String>,
    /// Other spellings of the parts, which only refusing rules go by: `rm x` for `sudo /bin/rm x`.
    pub(super) disguised: Vec<String>,
    pub(super) clarity: Clarity,
}

/// How far the parts tell what will happen, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(not(feature = "shell"), allow(dead_code))]
pub(super) enum Clarity {
    /// Fixed words, joined by `;`, `&&`, `||` and `|`.
    Plain,
    /// It also has variables, redirections to files, or control flow.
    Intricate,
    /// One command's output becomes another's words.
    Substituting,
    /// It does not parse, or a program's name is known only when it runs.
    Unknown,
}
