//! Comparing two branches by their ancestry, and fast-forwarding one to the other.

use tavern_kit::{api::*, transport::Response};

use super::{MAIN, require_head, source_of};
use crate::{
    ApiError,
    database::{Store, new_id, row},
    error::Result,
    floors, messages, pages,
    sessions::Session,
    turn::run,
    wire::{Call, Wire},
};

pub(crate) fn diff(store: &Store, call: &Call) -> Result<Response> {
    let SessionsDiffBranchesQuery { base_branch_id, target_branch_id } = call.query()?;
    let base_branch_id = base_branch_id.unwrap_or(MAIN.into());
    Session::project_of(store, call.id())?;
    let line = |id, code| {
        lineage(store, call.id(), id)?.ok_or_else(|| ApiError::not_found("Branch", id).with_code(code))
    };
    let (target, base) =
        (line(&target_branch_id, "branch_not_found")?, line(&base_branch_id, "base_branch_not_found")?);
    let shared = shared_length(&base, &target);
    let summary = |floor: &FloorRecord| SessionBranchFloorSummary {
        branch_id: floor.branch_id.clone(),
        floor_no: floor.floor_no,
        id: floor.id.clone(),
        state: floor.state.to_string(),
    };
    let diff = SessionBranchDiff {
        base_only_floors: base[shared..].iter().map(summary).collect(),
        target_only_floors: target[shared..].iter().map(summary).collect(),
        fork_floor_no: base[..shared].last().map(|floor| floor.floor_no),
        shared_floor_nos: base[..shared].iter().map(|floor| floor.floor_no).collect(),
        session_id: call.id().into(),
        base_branch_id,
        target_branch_id,
    };
    Ok(Wire::of(&diff)?.ok())
}

pub(crate) fn preview(store: &Store, call: &Call) -> Result<Response> {
    let input: SessionsMergePreviewInput = call.body()?;
    Ok(Wire::of(&plan(store, call.id(), call.second_id(), &input.target_branch_id)?)?.ok())
}

pub(crate) fn apply(store: &Store, call: &Call) -> Result<Response> {
    let SessionsMergeInput { expected_target_head_floor_id, target_branch_id } = call.body()?;
    let preview = plan(store, call.id(), call.second_id(), &target_branch_id)?;
    require_head(preview.target_head_floor_id.clone(), &expected_target_head_floor_id)?;
    if let Some(conflict) = preview.conflicts.first() {
        let refusal = ApiError::conflict("branch_merge_conflict", &conflict.message);
        return Err(refusal.with_details(Wire::of(&preview)?.to_value()?));
    }
    let mut merged_floor_ids: Vec<String> = Vec::new();
    for floor in &preview.source_only_floors {
        let parent_id = merged_floor_ids.last().unwrap_or(&expected_target_head_floor_id);
        merged_floor_ids.push(copy(store, &floor.id, &target_branch_id, parent_id)?);
    }
    let result = SessionBranchMergeResult {
        merged_count: merged_floor_ids.len() as i64,
        merged_floor_ids,
        operation_id: new_id(),
        session_id: call.id().into(),
        source_branch_id: call.second_id().into(),
        strategy: preview.strategy.clone(),
        target_branch_id,
        preview,
    };
    Ok(Wire::of(&result)?.ok())
}

fn plan(
    store: &Store,
    session_id: &str,
    source_id: &str,
    target_id: &str,
) -> Result<SessionBranchMergePreview> {
    Session::project_of(store, session_id)?;
    let (source, target) = (lineage(store, session_id, source_id)?, lineage(store, session_id, target_id)?);
    let (has_source, has_target) = (source.is_some(), target.is_some());
    let (source, target) = (source.unwrap_or_default(), target.unwrap_or_default());
    let shared = shared_length(&source, &target);
    let (ahead, behind) = (&source[shared..], &target[shared..]);
    let is_busy = |id| run::running(store, session_id, Some(id)).map(|run| run.is_some());
    let is_unfinished = ahead.iter().any(|floor| floor.state != FloorState::Committed);
    let obstacles = [
        (source_id == target_id, "same_branch", "branch", "A branch cannot be merged into itself"),
        (!has_source, "source_branch_not_found", "branch", "The source branch was not found"),
        (!has_target, "target_branch_not_found", "branch", "The target branch was not found"),
        (
            has_source && has_target && shared == 0,
            "no_common_ancestor",
            "floor",
            "The branches share no floor",
        ),
        (
            shared > 0 && !ahead.is_empty() && !behind.is_empty(),
            "target_diverged",
            "floor",
            "The target has floors of its own",
        ),
        (is_unfinished, "source_floor_not_committed", "state", "A floor of the source is not committed"),
        (is_busy(source_id)?, "source_branch_busy", "run", "A turn is running on the source branch"),
        (is_busy(target_id)?, "target_branch_busy", "run", "A turn is running on the target branch"),
    ];
    let conflicts = obstacles.into_iter().filter(|obstacle| obstacle.0).map(|(_, code, scope, message)| {
        SessionBranchMergeConflict {
            code: code.into(),
            scope: scope.into(),
            message: message.into(),
            ..Default::default()
        }
    });
    let conflicts: Vec<_> = conflicts.collect();
    let summary = |floor: &FloorRecord| SessionBranchMergeFloorSummary {
        branch_id: floor.branch_id.clone(),
        floor_no: floor.floor_no,
        id: floor.id.clone(),
        parent_floor_id: floor.parent_floor_id.clone(),
        state: floor.state.to_string(),
    };
    let id = |floor: &FloorRecord| floor.id.clone();
    Ok(SessionBranchMergePreview {
        can_merge: conflicts.is_empty(),
        strategy: match (&conflicts[..], ahead) {
            ([], []) => SessionBranchMergeStrategy::NoOp,
            ([], _) => SessionBranchMergeStrategy::FastForward,
            _ => SessionBranchMergeStrategy::Blocked,
        },
        conflicts,
        fork_floor_id: source[..shared].last().map(id),
        session_id: session_id.into(),
        shared_floor_ids: source[..shared].iter().map(id).collect(),
        source_branch_id: source_id.into(),
        source_head_floor_id: source.last().map(id),
        source_only_floors: ahead.iter().map(summary).collect(),
        target_branch_id: target_id.into(),
        target_head_floor_id: target.last().map(id),
        target_only_floors: behind.iter().map(summary).collect(),
    })
}

/// For a branch that exists, its last floor and that floor's ancestors, oldest first.
fn lineage(store: &Store, session_id: &str, branch_id: &str) -> Result<Option<Vec<FloorRecord>>> {
    let Some(source_id) = source_of(store, session_id, branch_id)? else { return Ok(None) };
    let head_id = floors::head(store, session_id, branch_id)?.map(|head| head.id).or(source_id);
    let sql = "WITH RECURSIVE line AS (
                   SELECT * FROM floors WHERE id = ?
                   UNION ALL
                   SELECT f.* FROM line JOIN floors f ON f.id = line.parent_floor_id AND f.floor_no < line.floor_no)
               SELECT * FROM line ORDER BY floor_no";
    store.all(sql, [head_id], row::record).map(Some)
}

fn shared_length(one: &[FloorRecord], other: &[FloorRecord]) -> usize {
    one.iter().zip(other).take_while(|(one, other)| one.id == other.id).count()
}

fn copy(store: &Store, floor_id: &str, branch_id: &str, parent_id: &str) -> Result<String> {
    let source = floors::find(store, floor_id)?;
    let floor = FloorRecord {
        parent_floor_id: Some(parent_id.into()),
        state: FloorState::Committed,
        token_in: source.token_in,
        token_out: source.token_out,
        ..floors::beside(store, &source, branch_id)
    };
    floors::insert(store, &floor)?;
    for page in store.all::<PageRecord>("SELECT * FROM pages WHERE floor_id = ?", [floor_id], row::record)? {
        let (messages, page_id) = (messages::of_page(store, &page.id)?, new_id());
        pages::insert(store, &PageRecord { id: page_id.clone(), floor_id: floor.id.clone(), ..page })?;
        for message in messages {
            messages::insert(store, &MessageRecord { id: new_id(), page_id: page_id.clone(), ..message })?;
        }
    }
    Ok(floor.id)
}
