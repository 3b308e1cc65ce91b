//! From options to a toolbox.

use std::{collections::HashSet, sync::Arc};

use super::{
    Mask, Surroundings, Tool, ToolNotice, Toolbox, ToolboxOptions, ToolboxServices, catalog::Catalog,
};
use crate::{
    EngineError,
    builtin::{self, Builtin},
    permission::{Capabilities, Gate, Policy, location},
    skill,
};

impl Toolbox {
    /// Checks the options and reads the skills. It starts no process and opens no connection.
    pub fn new(options: ToolboxOptions, services: ToolboxServices) -> Result<Self, EngineError> {
        let selected = granted_builtins(&options)?;
        let named_folder = options.cwd.as_ref().or(options.roots.first());
        let cwd = match named_folder {
            Some(folder) => location::existing_folder(folder)?,
            None => std::env::current_dir().unwrap_or_default(),
        };
        let policy =
            Arc::new(Policy::new(&options.permission, &cwd, &options.tools.custom, &services.own_tools)?);
        let warn = |scope, code, message| (services.notify)(ToolNotice::Warning { scope, code, message });

        let mut tools = builtin::tools(&selected, &cwd, &options, &services.state_dirs, &policy)?;
        let skills =
            skill::gather(&options.skills, &cwd, |message| warn("skills", "skill_skipped", message))?;
        #[cfg_attr(not(feature = "mcp"), allow(unused_mut))]
        let mut prompt: Vec<_> = skill::index(&skills).into_iter().collect();
        tools.extend(skill::tool(skills)?);
        tools.extend(services.own_tools);
        tools.extend(options.tools.custom);

        let mut secrets = services.secrets;
        secrets.extend(options.shell.env.iter().filter_map(Mask::credential));
        #[cfg(feature = "mcp")]
        let mcp = options.mcp.map(crate::mcp::SessionServers::new).transpose()?;
        #[cfg(feature = "mcp")]
        if let Some(mcp) = &mcp {
            secrets.extend(mcp.secrets());
            prompt.extend(mcp.catalog());
            tools.extend(mcp.discover_tool()?);
        }
        #[cfg(not(feature = "mcp"))]
        if options.mcp.is_some() {
            return Err(super::not_built("mcp"));
        }
        check_names(&tools)?;

        let adjudicator = match options.adjudicator {
            Some(adjudicator) if options.permission.mode.is_some() => {
                if !adjudicator.is_appointed() {
                    return Err(EngineError::invalid_options(
                        "Give either `permission.mode` or `adjudication`, not both",
                    ));
                }
                let message = "The gateway's adjudicator is off, because `permission.mode` is set";
                warn("permission", "adjudicator_disabled", message.into());
                None
            }
            adjudicator => adjudicator,
        };
        let ToolboxServices { session_id, timer, notify, tokens, artifacts, .. } = services;
        let mask = Mask::new(secrets).following(tokens);
        let surroundings = Surroundings { session_id, timer, notify, mask, artifacts };
        let catalog = Catalog::new(tools, prompt.join("\n\n"));
        #[cfg(feature = "mcp")]
        let catalog = catalog.with_servers(mcp);
        let gate = Gate::new(policy, options.permission.ask_user, adjudicator);
        Ok(Self::of(catalog, gate, options.hooks, surroundings))
    }
}

/// Naming what is not granted is an error. A default that is not granted is only left out.
fn granted_builtins(options: &ToolboxOptions) -> Result<Vec<Builtin>, EngineError> {
    let granted = options.capabilities.unwrap_or(Capabilities::ALL);
    Capabilities::require("customTools", granted.custom_tools || options.tools.custom.is_empty())?;
    Capabilities::require("skills", granted.skills || options.skills.is_empty())?;
    Capabilities::require("mcp", granted.mcp || options.mcp.is_none())?;
    let has_folder = cfg!(feature = "files") && (options.cwd.is_some() || !options.roots.is_empty());
    let mut selected = Vec::new();
    for builtin in Builtin::ALL {
        match &options.tools.builtin {
            Some(named) if named.contains(&builtin) => {
                Capabilities::require(&builtin.name().to_lowercase(), granted.has(builtin))?;
            }
            None if has_folder && Capabilities::default().has(builtin) && granted.has(builtin) => {}
            _ => continue,
        }
        selected.push(builtin);
    }
    Ok(selected)
}

fn check_names(tools: &[Tool]) -> Result<(), EngineError> {
    let mut seen = HashSet::new();
    for name in tools.iter().map(Tool::name) {
        if name.starts_with("mcp__") {
            return Err(EngineError::invalid_options(format!(
                "The tool name {name} is reserved for MCP servers"
            )));
        }
        if !seen.insert(name) {
            return Err(EngineError::invalid_options(format!("Two tools are named {name}")));
        }
    }
    Ok(())
}
