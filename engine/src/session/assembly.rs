//! From options to a session: its models, its tools, and its history from wherever that is.

use std::{path::Path, sync::Arc};

use super::{
    CheckpointOptions, Resume, SessionOptions, checkpoints::Checkpoints, driver::Driver, options::Furnishings,
};
use crate::{
    EngineError, ErrorCode, Platform, Result,
    event::{AgentEvent, Emitter},
    id::{MessageId, SessionId},
    journal::{Journal, SessionState},
    model::GenerationParams,
    permission::Adjudicator,
    provider::ModelCatalog,
    store::{CheckpointStore, SessionSummary, Store},
    tool::{HookInput, ToolNotice, Toolbox, ToolboxServices},
    turn::Runner,
};

const USUAL_MAX_STEPS: u32 = 200;

pub(super) async fn assemble(mut options: SessionOptions, furnishings: Furnishings) -> Result<Driver> {
    check(&options)?;
    let platform = options.platform.take().map_or_else(Platform::shared, Ok)?;
    let named = options.resume.as_ref().map(|resume| &resume.session_id).or(options.session_id.as_ref());
    let id = named.cloned().unwrap_or_else(|| SessionId::generate(&platform));
    let events = Emitter::new(id.clone(), platform.clone());
    let models = std::mem::take(&mut options.source).assemble(&platform).await?;
    let model = models.first()?;
    let services = ToolboxServices {
        notify: Arc::new(announcer(events.clone())),
        ..ToolboxServices::new(id.clone(), Arc::new(platform.clone()))
    };
    let toolbox = toolbox(&mut options, furnishings, &models, services)?;
    let checkpoints = checkpoint_store(&options.checkpoints, options.store.as_ref())?;

    let resumed = options.resume.is_some();
    let started = toolbox.hooks().run(HookInput::SessionStart { session_id: id.clone(), resumed }).await;
    if let Some(reason) = started.block {
        return Err(EngineError::new(
            ErrorCode::HookBlocked,
            format!("A hook refused the session: {reason}"),
        ));
    }
    let journal =
        Journal::new(id.clone(), platform.clone(), options.store.clone(), options.durability, options.lease);
    let summary = SessionSummary::new(id.clone(), platform.now_ms());
    open(&journal, &mut options, summary, &platform).await?;
    let message_count = journal.read(|state| {
        state.messages.iter().flat_map(|message| message.tool_calls()).for_each(|call| toolbox.recall(call));
        state.messages.len()
    });
    let alias = model.alias.clone();
    events.emit(if resumed {
        AgentEvent::SessionResumed { model: alias, message_count }
    } else {
        AgentEvent::SessionCreated { model: alias }
    });

    let system = [options.system.as_deref(), Some(toolbox.prompt()), started.context.as_deref()];
    let system =
        system.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n");
    let params = GenerationParams {
        reasoning_effort: options.reasoning_effort.or(options.generation.reasoning_effort),
        thinking_budget: options.thinking.budget.or(options.generation.thinking_budget),
        ..options.generation
    };
    let SessionOptions { budget, compaction, recovery, .. } = options;
    let max_steps = options.max_steps.unwrap_or(USUAL_MAX_STEPS);
    let runner = Runner {
        id,
        platform,
        journal,
        events,
        toolbox,
        models,
        system,
        params,
        max_steps,
        budget,
        compaction,
        recovery,
    };
    let checkpoints = checkpoints.map(|store| Checkpoints { store, max: options.checkpoints.max });
    Ok(Driver::new(runner, model, checkpoints, options.on_history_commit))
}

pub(crate) fn check(options: &SessionOptions) -> Result<()> {
    let resumed_id = options.resume.as_ref().map(|resume| &resume.session_id);
    let faults = [
        (
            resumed_id.is_some() && !options.initial_messages.is_empty(),
            "Give `resume` or `initialMessages`, not both",
        ),
        (
            resumed_id.zip(options.session_id.as_ref()).is_some_and(|(one, other)| one != other),
            "`sessionId` is not that of `resume`",
        ),
        (options.max_steps == Some(0), "`maxSteps` must be at least 1"),
        (options.checkpoints.max == Some(0), "`checkpoints.max` must be at least 1"),
        (
            options.checkpoints.dir.is_some() && options.checkpoints.store.is_some(),
            "Give `checkpoints.dir` or `checkpoints.store`, not both",
        ),
        (
            !(1..options.lease.stale_ms).contains(&options.lease.renew_ms),
            "`lease.renewMs` must be above 0 and below `lease.staleMs`",
        ),
        (
            options.source.token.is_some() && options.toolbox.capabilities.is_some(),
            "With `token`, only the gateway sets `capabilities`",
        ),
    ];
    faults
        .into_iter()
        .find(|(is_so, _)| *is_so)
        .map_or(options.source.check(), |(_, fault)| Err(EngineError::invalid_options(fault)))
}

fn toolbox(
    options: &mut SessionOptions,
    furnishings: Furnishings,
    models: &ModelCatalog,
    services: ToolboxServices,
) -> Result<Toolbox> {
    let mut tools = std::mem::take(&mut options.toolbox);
    if let Some(adjudication) = options.adjudication.take() {
        let reviewer = adjudication.model.map_or_else(|| models.first(), |alias| models.choose(&alias))?;
        tools.adjudicator = Some(
            adjudication
                .instructions
                .into_iter()
                .fold(Adjudicator::new(reviewer.model), Adjudicator::with_instructions),
        );
    }
    if let Some((capabilities, appointed)) = &models.granted {
        let appointed = appointed.as_ref().map(|alias| models.choose(alias)).transpose()?;
        tools.capabilities = Some(*capabilities);
        tools.adjudicator =
            tools.adjudicator.or(appointed.map(|reviewer| Adjudicator::new(reviewer.model).appointed()));
    }
    let Furnishings { own_tools, mut state_dirs } = furnishings;
    let stores = options.store.iter().chain(options.resume.as_ref().map(|resume| &resume.store));
    let files = stores.filter_map(Store::backend).filter(|place| Path::new(place).is_absolute());
    state_dirs.extend(
        files
            .filter_map(|file| Some(Path::new(&file).parent()?.to_owned()))
            .chain(options.checkpoints.dir.clone()),
    );
    let (secrets, tokens, artifacts) =
        (models.secrets.clone(), models.tokens.clone(), options.artifacts.take());
    Toolbox::new(tools, ToolboxServices { secrets, tokens, state_dirs, artifacts, own_tools, ..services })
}

/// A session that is resumed from one store and saved to another is copied there.
async fn open(
    journal: &Journal,
    options: &mut SessionOptions,
    summary: SessionSummary,
    platform: &Platform,
) -> Result<()> {
    if let Some(store) = &options.store {
        store.initialize().await?;
    }
    let state = match &options.resume {
        Some(_) if journal.load().await? => return Ok(()),
        Some(Resume { session_id, store }) => {
            store.initialize().await?;
            store.load(session_id).await?
        }
        None => {
            let mut messages = std::mem::take(&mut options.initial_messages);
            messages
                .iter_mut()
                .for_each(|message| _ = message.id.get_or_insert_with(|| MessageId::generate(platform)));
            SessionState { messages, ..Default::default() }
        }
    };
    journal.create(summary, state).await
}

fn checkpoint_store(
    options: &CheckpointOptions,
    store: Option<&Store>,
) -> Result<Option<Arc<dyn CheckpointStore>>> {
    match &options.dir {
        #[cfg(feature = "sqlite")]
        Some(folder) => Ok(Some(Arc::new(crate::store::SqliteStore::open(folder)?))),
        #[cfg(not(feature = "sqlite"))]
        Some(_) => {
            Err(EngineError::invalid_options("`checkpoints.dir` needs a build with the `sqlite` feature"))
        }
        None => Ok(options.store.clone().or_else(|| store?.checkpoints())),
    }
}

fn announcer(events: Emitter) -> impl Fn(ToolNotice) {
    move |notice| {
        events.emit(match notice {
            ToolNotice::Progress { id, message } => AgentEvent::ToolProgress { id, message },
            ToolNotice::Output { id, text } => AgentEvent::ToolOutputDelta { id, text },
            ToolNotice::McpConnected { server } => AgentEvent::McpConnected { server },
            ToolNotice::McpConnectFailed { server, message } => {
                AgentEvent::McpConnectFailed { server, message }
            }
            ToolNotice::McpDiscovered { server, tools } => AgentEvent::McpDiscovered { server, tools },
            ToolNotice::McpClosed { server } => AgentEvent::McpClosed { server },
            ToolNotice::Warning { scope, code, message } => AgentEvent::notice(scope, code, message),
        });
    }
}
