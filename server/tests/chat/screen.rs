//! A front end: it runs a chat, and keeps its snapshot.

use std::{
    ops::Deref,
    sync::{Arc, Mutex},
    time::Duration,
};

use futures_util::StreamExt;
use tavern_kit::{Client, chat::*};
use tokio::sync::watch;

pub struct Screen {
    chat: Chat,
    snapshots: watch::Receiver<ChatSnapshot>,
    batches: Arc<Mutex<Vec<Vec<ChatPatch>>>>,
}

impl Screen {
    pub fn new(client: &Client, options: ChatOptions) -> Self {
        let (chat, mut patches) = client.chat(options).unwrap();
        let (shown, snapshots) = watch::channel(ChatSnapshot::default());
        let batches = Arc::<Mutex<Vec<_>>>::default();
        let seen = batches.clone();
        tokio::spawn(async move {
            while let Some(batch) = patches.next().await {
                seen.lock().unwrap().push(batch.clone());
                shown.send_modify(|snapshot| snapshot.extend(batch));
            }
        });
        Self { chat, snapshots, batches }
    }

    pub async fn open(client: &Client, options: ChatOptions) -> Self {
        let screen = Self::new(client, options);
        screen.until_status(ChatStatus::Idle).await;
        screen
    }

    pub fn now(&self) -> ChatSnapshot {
        self.snapshots.borrow().clone()
    }

    pub async fn until(&self, holds: impl FnMut(&ChatSnapshot) -> bool) -> ChatSnapshot {
        let mut snapshots = self.snapshots.clone();
        let found = tokio::time::timeout(Duration::from_secs(120), async {
            snapshots.wait_for(holds).await.map(|found| found.clone())
        });
        found.await.ok().and_then(Result::ok).unwrap_or_else(|| panic!("it stayed at {:#?}", self.now()))
    }

    pub async fn until_status(&self, status: ChatStatus) -> ChatSnapshot {
        self.until(|snapshot| snapshot.status == status).await
    }

    pub async fn until_text(&self, text: &str) -> ChatSnapshot {
        self.until(|snapshot| snapshot.pending.as_ref().is_some_and(|pending| pending.text.starts_with(text)))
            .await
    }

    pub fn say(&self, text: &str) -> Receipt {
        self.send(text, Default::default())
    }

    pub fn contents(&self) -> Vec<String> {
        self.snapshots.borrow().messages.iter().map(|message| message.content.trim().into()).collect()
    }

    /// Those since the last call.
    pub fn take_batches(&self) -> Vec<Vec<ChatPatch>> {
        std::mem::take(&mut self.batches.lock().unwrap())
    }
}

impl Deref for Screen {
    type Target = Chat;

    fn deref(&self) -> &Chat {
        &self.chat
    }
}
