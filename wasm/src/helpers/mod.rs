//! The helpers' rules. Words and numbers come in, and verdicts or positions go out.

mod lists;
mod packed;
mod verdicts;
