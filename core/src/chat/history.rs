//! The floors that are shown: the newest of the branch, and as many earlier ones as have been asked for.

use futures_util::future::join;

use super::{
    ChatMessage, ChatPatch, ChatTurn,
    floor::{Floor, Stage},
    remote::Running,
    store::Store,
};
use crate::Result;

/// The most floors that the server gives at once.
const MAX_STRETCH: usize = 200;

#[derive(Default)]
pub(super) struct History {
    pub floors: Vec<Floor>,
    /// How many of the branch's floors come before these.
    offset: usize,
    /// Whether the floors are as the server has given them, so that it is enough to read on from the last.
    pub is_sound: bool,
}

impl History {
    /// Reads all the floors again, and says what is running. That is asked first, or a turn that ends in between
    /// would be missed.
    pub async fn reload(&mut self, store: &Store) -> Result<Option<Running>> {
        let remote = &store.remote;
        if remote.is_temporary {
            return self.read_transcript(store).await;
        }
        let (running, first) = join(remote.active_run(), remote.timeline(0, 1)).await;
        let total = first?.total;
        let running = running?;
        // It keeps the floors that it has, unless a great many have come since.
        let newest = total.saturating_sub(store.page_size);
        let oldest = total.saturating_sub(self.floors.len() + MAX_STRETCH);
        let offset = if self.floors.is_empty() { newest } else { self.offset.min(newest).max(oldest) };
        let mut floors: Vec<Floor> = Vec::new();
        loop {
            let stretch = remote.timeline(offset + floors.len(), MAX_STRETCH).await?;
            let last = floors.last().map(|floor| floor.number);
            let count = floors.len();
            floors.extend(stretch.floors.into_iter().filter(|floor| Some(floor.number) > last));
            if stretch.is_last || floors.len() == count {
                break;
            }
        }
        self.replace(0, floors, store);
        self.set_offset(offset, store);
        self.is_sound = true;
        Ok(running)
    }

    /// Reads the floors from this one on, and any new ones.
    pub async fn read_from(&mut self, index: usize, store: &Store) -> Result<()> {
        if self.is_sound && !store.remote.is_temporary {
            // The last floor may have been regenerated, so the one before must show that none has moved.
            let index = index.min(self.floors.len().saturating_sub(2));
            let stretch = store.remote.timeline(self.offset + index, MAX_STRETCH).await?;
            if stretch.is_last
                && (self.offset + index == 0 || same(stretch.floors.first(), self.floors.get(index)))
            {
                self.replace(index, stretch.floors, store);
                return Ok(());
            }
        }
        self.reload(store).await.map(drop)
    }

    pub async fn catch_up(&mut self, store: &Store) -> Result<()> {
        self.read_from(usize::MAX, store).await
    }

    /// As `catch_up`, and says what is running.
    pub async fn look(&mut self, store: &Store) -> Result<Option<Running>> {
        if !self.is_sound || store.remote.is_temporary {
            return self.reload(store).await;
        }
        let running = store.remote.active_run().await?;
        self.catch_up(store).await.map(|()| running)
    }

    pub async fn load_earlier(&mut self, store: &Store) -> Result<()> {
        // The first floor that is shown is read too. If it has moved, all are read again, and then once more.
        for _ in 0..2 {
            let count = self.offset.min(store.page_size);
            if count == 0 {
                break;
            }
            let mut floors = store.remote.timeline(self.offset - count, count + 1).await?.floors;
            if floors.len() > count && same(floors.pop().as_ref(), self.floors.first()) {
                let added = messages_of(&floors).cloned().collect();
                store.view().patches.push(ChatPatch::Messages { start: 0, removed: 0, added });
                floors.append(&mut self.floors);
                self.floors = floors;
                self.set_offset(self.offset - count, store);
                break;
            }
            self.reload(store).await?;
        }
        Ok(())
    }

    /// Loads earlier floors until all those after this number are there.
    pub async fn reach_back(&mut self, number: i64, store: &Store) -> Result<()> {
        while self.offset > 0 && self.floors.first().is_some_and(|floor| floor.number > number + 1) {
            self.load_earlier(store).await?;
        }
        Ok(())
    }

    async fn read_transcript(&mut self, store: &Store) -> Result<Option<Running>> {
        let remote = &store.remote;
        let mut floors = Floor::read_all(
            &remote.call("temporaryConversations.getTranscript", &remote.defaults, None).await?,
        );
        let running = floors.iter_mut().find(|floor| floor.stage == Stage::Generating).map(|floor| {
            let input =
                floor.messages.pop_if(|message| message.role == "user").map(|message| message.content);
            Running { floor_id: Some(floor.id.clone()), input, moved_at: 0 }
        });
        self.replace(0, floors, store);
        self.is_sound = true;
        Ok(running)
    }

    pub fn last_saved(&self) -> Option<&Floor> {
        self.floors.iter().rfind(|floor| floor.stage == Stage::Saved)
    }

    pub fn has_saved(&self, floor_id: &str) -> bool {
        self.floors.iter().rev().any(|floor| floor.stage == Stage::Saved && floor.id == floor_id)
    }

    /// Whether the turn is among the floors: by its id, or else by its position and input.
    pub fn holds(&self, turn: &ChatTurn) -> bool {
        let mut later = self
            .floors
            .iter()
            .filter(|floor| floor.stage == Stage::Saved && Some(floor.number) > turn.after_floor_no);
        match (&turn.input, &turn.floor_id) {
            (None, _) => {
                later.next().is_some_and(|floor| floor.last_page() != turn.replaces_page_id.as_ref())
            }
            (_, Some(floor_id)) => self.has_saved(floor_id),
            (Some(input), None) => later.any(|floor| {
                let said = floor.messages.iter().rfind(|message| message.role == "user");
                said.is_some_and(|message| message.content.trim() == input.trim())
            }),
        }
    }

    /// Shows a turn that the server has saved, when its floor cannot be read.
    pub fn assume(&mut self, mut floor: Floor, input: Option<String>, reply: String, store: &Store) {
        let index = self.floors.partition_point(|earlier| earlier.number < floor.number);
        // Those of the draft that it answers, or of the floor that it regenerates.
        floor.messages = messages_of(&self.floors[index..]).cloned().collect();
        match input {
            Some(input) => floor.messages.push(floor.assumed_message("user", input)),
            None => drop(floor.messages.pop()),
        }
        floor.messages.push(floor.assumed_message("assistant", reply));
        self.replace(index, vec![floor], store);
        self.is_sound = false;
    }

    /// Puts `floors` in the place of all from `index` on, and patches only the messages that differ.
    fn replace(&mut self, index: usize, floors: Vec<Floor>, store: &Store) {
        let (kept, old) = self.floors.split_at(index);
        let mut position = kept.iter().map(|floor| floor.messages.len() as u32).sum();
        let (mut old, mut new, mut view) = (messages_of(old), messages_of(&floors), store.view());
        let mut splice: Option<(u32, u32, Vec<ChatMessage>)> = None;
        loop {
            let (before, after) = (old.next(), new.next());
            if before != after {
                let (_, removed, added) = splice.get_or_insert((position, 0, Vec::new()));
                *removed += u32::from(before.is_some());
                added.extend(after.cloned());
            } else if let Some((start, removed, added)) = splice.take() {
                view.patches.push(ChatPatch::Messages { start, removed, added });
            }
            if before.or(after).is_none() {
                break;
            }
            position += 1;
        }
        drop((old, new));
        self.floors.truncate(index);
        self.floors.extend(floors);
    }

    fn set_offset(&mut self, offset: usize, store: &Store) {
        if (self.offset > 0) != (offset > 0) {
            store.view().patches.push(ChatPatch::Earlier { has_earlier: offset > 0 });
        }
        self.offset = offset;
    }
}

fn messages_of(floors: &[Floor]) -> impl Iterator<Item = &ChatMessage> {
    floors.iter().flat_map(|floor| &floor.messages)
}

fn same(read: Option<&Floor>, shown: Option<&Floor>) -> bool {
    read.zip(shown).is_some_and(|(read, shown)| read.id == shown.id)
}
