//! The toolbox by itself, on real files and child processes.
#![cfg(all(unix, feature = "files", feature = "mcp", feature = "shell"))]

mod confinement;
mod files;
mod mcp_http;
mod mcp_reference;
mod mcp_stdio;
mod permissions;
mod pipeline;
mod rig;
mod shell;
mod shell_rules;
mod skills;
mod view;
