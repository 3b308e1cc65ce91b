use std::sync::Arc;

use futures_util::{FutureExt, stream};
use serde_json::json;
use tavern_engine::{
    EngineError, Result,
    run::{ConversationRunService, ErrorProjection, ResultProjection, Run, RunEvents, RunRequest},
};

use super::{conversation::turn_options, unknown};
use crate::{
    reply::{Answer, batches, later, now},
    request::Request,
};

pub(super) fn dispatch(method: &str, mut request: Request) -> Answer {
    let run = match method {
        "openService" => {
            let service = ConversationRunService::new(request.or_default()?)?;
            return now(request.keep(service));
        }
        "start" => Some(request.object::<ConversationRunService>()?.start(run_request(&mut request)?)?),
        "active" => request.object::<ConversationRunService>()?.active_run(&request.value()?),
        "retained" => {
            request.object::<ConversationRunService>()?.retained_run(&request.value()?, &request.value()?)
        }
        "subscribe" => {
            let service: ConversationRunService = request.object()?;
            return items(service.subscribe(&request.value()?, &request.value()?, request.or_default()?)?);
        }
        _ => return of_run(method, request.object()?, request),
    };
    now(run.map(|run| json!({ "runId": run.id().clone(), "run": request.keep(run) })))
}

fn of_run(method: &str, run: Run, mut request: Request) -> Answer {
    match method {
        "events" => items(run.events(request.or_default()?)?),
        "result" => later(async move { run.result().await }),
        "cancel" => now(run.cancel()),
        "pendingApproval" => now(run.pending_approval()),
        "resolveApproval" => now(run.resolve_approval(&request.value()?, request.value()?)),
        _ => unknown(method),
    }
}

fn items(events: RunEvents) -> Answer {
    batches(stream::try_unfold(events, |mut events| async {
        Ok::<_, EngineError>(events.next_batch().await?.map(|batch| (batch, events)))
    }))
}

fn run_request(request: &mut Request) -> Result<RunRequest> {
    let (address, engine, session_id, prompt) =
        (request.value()?, request.object()?, request.value()?, request.value()?);
    let (turn, mut projections) = (turn_options(request)?, request.json());
    let project_result = request.take_function(&mut projections, "/projectResult")?;
    let project_error = request.take_function(&mut projections, "/projectError")?;
    Ok(RunRequest {
        address,
        engine,
        session_id,
        prompt,
        turn,
        project_result: project_result
            .map(|project| Arc::new(move |result| project.call((result,)).boxed()) as ResultProjection),
        project_error: project_error.map(|project| {
            Arc::new(move |error| project.call((error,)).map(Result::unwrap_or_default).boxed())
                as ErrorProjection
        }),
    })
}
