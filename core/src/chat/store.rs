//! One chat's state, and the orders that only read or choose.

use std::{
    sync::{Mutex, MutexGuard, PoisonError, atomic::AtomicBool},
    time::Duration,
};

use super::{
    ChatOptions, ChatPending, ChatStatus, ChatTurn, Promise,
    history::History,
    members::{number_of, text_of},
    remote::Remote,
    view::View,
};
use crate::{
    Client, Error, Result,
    arguments::Arguments,
    codec::{self, JsonText, Mode},
    portable::BoxFuture,
    shape::Described,
};

pub(super) struct Store {
    pub remote: Remote,
    /// Held across requests, so that no answer is laid over floors that have changed since it was asked for.
    pub history: futures_util::lock::Mutex<History>,
    view: Mutex<View>,
    pub page_size: usize,
    pub confirm_within_ms: u64,
    /// The server has said that it does not stream a session's turns.
    pub cannot_stream: AtomicBool,
}

impl Store {
    pub fn new(client: &Client, options: JsonText<'_>) -> Result<Self> {
        let refusal = |cause: &dyn std::fmt::Display| {
            Error::invalid_input(format!("The chat cannot be opened: {cause}"))
        };
        codec::transcode(ChatOptions::SHAPE, options.0, Mode::TO_WIRE)
            .map_err(|mismatch| refusal(&mismatch))?;
        let (session_id, conversation_id) =
            (text_of(options, "sessionId"), text_of(options, "conversationId"));
        let is_temporary = session_id.is_empty();
        if is_temporary == conversation_id.is_empty() {
            return Err(refusal(&"it needs either a sessionId or a conversationId"));
        }
        let remote = Remote {
            client: client.clone(),
            chat_id: if is_temporary { conversation_id } else { session_id },
            branch_id: options.get("branchId").and_then(JsonText::text).unwrap_or_else(|| "main".into()),
            is_temporary,
            defaults: Arguments::new().overlaid(options.get("defaults").map_or(b"{}", |defaults| defaults.0)),
        };
        let mut view = View::default();
        if let Some(turn) = options.get("unconfirmed").map(read_turn) {
            if turn.chat_id != remote.chat_id || turn.branch_id != remote.branch_id {
                return Err(refusal(&"the unconfirmed turn is of another chat or branch"));
            }
            view.begin_pending(ChatPending {
                input: turn.input.clone(),
                replaces_floor_id: turn.replaces_floor_id.clone(),
                text: turn.partial_text.clone(),
                ..ChatPending::default()
            });
            view.set_turn(Some(turn));
        }
        let count =
            |key, default| Some(number_of(options, key) as u64).filter(|&count| count > 0).unwrap_or(default);
        Ok(Self {
            remote,
            history: Default::default(),
            view: Mutex::new(view),
            page_size: count("pageSize", 50) as usize,
            confirm_within_ms: count("confirmWithinMs", 30_000),
            cannot_stream: AtomicBool::new(false),
        })
    }

    #[inline(never)]
    pub fn view(&self) -> MutexGuard<'_, View> {
        self.view.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn sleep(&self, milliseconds: u64) -> BoxFuture<'static, ()> {
        self.remote.client.timer().sleep(Duration::from_millis(milliseconds))
    }

    /// Opens the chat, or reads it again. Then it sees to a turn that is in doubt, or that someone else is running.
    pub async fn refresh(&self, promise: Option<Promise>, is_restored: bool) {
        let is_in_doubt = is_restored || self.view().status() == ChatStatus::Unconfirmed;
        if is_in_doubt && !is_restored {
            self.view().set_status(ChatStatus::Reconnecting, false);
        }
        let running = self.history.lock().await.reload(self).await;
        if is_in_doubt {
            let result = self.recover(None).await;
            return self.view().resolve(promise, result);
        }
        self.view().resolve(promise, running.as_ref().map(drop).map_err(Error::clone));
        self.follow(running.unwrap_or(None)).await;
    }

    pub async fn load_earlier(&self) -> Result<()> {
        self.history.lock().await.load_earlier(self).await
    }

    pub async fn select_page(&self, floor_id: &str, version: u32) -> Result<()> {
        let mut history = self.history.lock().await;
        let Some(index) = history.floors.iter().rposition(|floor| floor.id == floor_id) else {
            return Err(Error::invalid_input(format!("The floor {floor_id} is not among the messages")));
        };
        let activated = self.remote.activate(&history.floors[index], version).await;
        // Even a request that broke off may have had its effect.
        let read = history.read_from(index, self).await;
        history.is_sound &= read.is_ok();
        activated.and(read)
    }
}

fn read_turn(json: JsonText<'_>) -> ChatTurn {
    let text = |key| json.get(key).and_then(JsonText::text);
    ChatTurn {
        format: 1,
        chat_id: text_of(json, "chatId"),
        branch_id: text_of(json, "branchId"),
        input: text("input"),
        partial_text: text_of(json, "partialText"),
        after_floor_no: json.get("afterFloorNo").and_then(JsonText::parse),
        floor_id: text("floorId"),
        replaces_floor_id: text("replacesFloorId"),
        replaces_page_id: text("replacesPageId"),
    }
}
