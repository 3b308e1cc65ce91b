//! Tool calls. One that has not ended is both a part of its message and an active tool.

use super::ViewReducer;
use crate::{
    id::ToolUseId,
    model::Role,
    view::{ActiveTool, ToolCallPart, ToolCallStatus, ViewPart, ViewPatch},
};

impl ViewReducer {
    pub(super) fn propose(&mut self, message_id: &str, call: ToolCallPart) {
        self.close_block();
        self.update_call(&call.id, |earlier| earlier.status = ToolCallStatus::Aborted);
        (self.is_in_turn, self.is_responding) = (true, false);
        let ToolCallPart { id, name, args, status, .. } = call.clone();
        // A turn that is continued proposes its open calls again.
        let latest = self.state.messages.iter().rposition(|message| message.role == Role::Assistant);
        let is_same = |part: &ViewPart| matches!(part, ViewPart::ToolCall(earlier) if earlier.id == id);
        let same_message = latest.filter(|&latest| self.state.messages[latest].id == message_id);
        match same_message.and_then(|at| Some((at, self.state.messages[at].parts.iter().position(is_same)?)))
        {
            Some((message, start)) => {
                self.change(ViewPatch::Parts {
                    message,
                    start,
                    removed: 1,
                    added: vec![ViewPart::ToolCall(call.into())],
                });
            }
            None => _ = self.add_part(message_id, ViewPart::ToolCall(call.into())),
        }
        let active = ActiveTool {
            id,
            name,
            args,
            status,
            progress_message: None,
            permission_request_id: None,
            output_tail: String::new(),
        };
        self.change(ViewPatch::ActiveTools {
            start: self.state.active_tools.len(),
            removed: 0,
            added: vec![active],
        });
    }

    pub(super) fn update_call(&mut self, id: &ToolUseId, update: impl FnOnce(&mut ToolCallPart)) {
        let Some(active) = self.state.active_tools.iter().position(|tool| tool.id == *id) else { return };
        let Some((message, start, before)) = self.state.find_call(id) else { return };
        let mut call = before.clone();
        update(&mut call);
        if call == *before {
            return;
        }
        if matches!(
            call.status,
            ToolCallStatus::Proposed | ToolCallStatus::AwaitingPermission | ToolCallStatus::Running
        ) {
            self.update_active(id, |tool| (tool.status, tool.args) = (call.status, call.args.clone()));
        } else {
            self.change(ViewPatch::ActiveTools { start: active, removed: 1, added: Vec::new() });
        }
        self.change(ViewPatch::Parts {
            message,
            start,
            removed: 1,
            added: vec![ViewPart::ToolCall(call.into())],
        });
    }

    pub(super) fn update_active(&mut self, id: &ToolUseId, update: impl FnOnce(&mut ActiveTool)) {
        let Some(start) = self.state.active_tools.iter().position(|tool| tool.id == *id) else { return };
        let mut tool = self.state.active_tools[start].clone();
        update(&mut tool);
        if tool != self.state.active_tools[start] {
            self.change(ViewPatch::ActiveTools { start, removed: 1, added: vec![tool] });
        }
    }
}
