//! What every backend must do. Call [`check`] from a test of your adapter.

use std::{fmt::Debug, time::Duration};

use futures_util::future::join_all;
use tavern_kit::Timer;

use super::{
    Append, CatalogQuery, Checkpoint, CheckpointInfo, CheckpointTrigger, Lease, LeaseClaim, SessionPatch,
    SessionSummary, Storage,
};
use crate::{
    ErrorCode, Platform, Result,
    id::{CommandId, EventSequence, ExecutionCheckpointId, ExecutionLeaseId, SessionId},
    journal::{ContextChange, DurableEvent, Entry},
    model::ModelMessage,
};

const MINUTE_MS: u64 = 60_000;

/// Runs the suite on `storage`, which must be empty, and leaves it so.
///
/// # Panics
/// At the first thing that the adapter gets wrong. An error is one that the adapter gave where none was due.
pub async fn check(storage: &Storage, platform: &Platform) -> Result<()> {
    storage.repository().initialize().await?;
    storage.repository().initialize().await?;
    storage.repository().health().await?;
    let suite = Suite { storage, platform };
    suite.catalog().await?;
    suite.creation().await?;
    suite.appends().await?;
    suite.commands().await?;
    suite.bases().await?;
    suite.leases().await?;
    suite.stale_leases().await?;
    suite.checkpoints().await?;
    suite.clean_up().await
}

struct Suite<'a> {
    storage: &'a Storage,
    platform: &'a Platform,
}

impl Suite<'_> {
    async fn catalog(&self) -> Result<()> {
        let (repository, events) = (self.storage.repository(), self.storage.events());
        for (name, updated_at) in
            [("b", 5), ("龙", 5), ("B", 5), ("a:1", 5), ("new", 9), ("old", 1), ("pin", 0), ("gone", 7)]
        {
            events.create(SessionSummary::new(SessionId::new(name)?, updated_at), Vec::new()).await?;
        }
        let pin = SessionPatch { pinned: Some(true), name: Some("Pin".into()), ..Default::default() };
        let pinned = events.update(SessionId::new("pin")?, 0, pin.clone()).await?;
        assert_eq!(
            (pinned.pinned, pinned.revision, pinned.name.as_deref()),
            (true, 1, Some("Pin")),
            "a patch applies"
        );
        refused(events.update(pinned.id, 0, pin).await, ErrorCode::RevisionConflict, "an old revision");
        events
            .update(SessionId::new("gone")?, 0, SessionPatch { archived: Some(true), ..Default::default() })
            .await?;

        for limit in [1, 2, 7, 200] {
            let (mut ids, mut query) = (Vec::new(), CatalogQuery { limit, ..Default::default() });
            loop {
                let page = repository.list(query.clone()).await?;
                assert!((1..=limit).contains(&page.items.len()), "a page is neither empty nor too long");
                ids.extend(page.items.iter().map(|item| item.id.to_string()));
                query.cursor = page.next_cursor;
                if query.cursor.is_none() {
                    break;
                }
            }
            assert_eq!(
                ids,
                ["pin", "new", "B", "a:1", "b", "龙", "old"],
                "pinned, then newest, then by bytes"
            );
        }
        let archived = repository.list(CatalogQuery { archived: true, ..Default::default() }).await?;
        assert_eq!(archived.items.len(), 1, "archived sessions are listed apart");
        refused(
            repository.list(CatalogQuery { limit: 201, ..Default::default() }).await,
            ErrorCode::InvalidOptions,
            "a long page",
        );
        Ok(())
    }

    async fn creation(&self) -> Result<()> {
        let (id, repository) = (SessionId::generate(self.platform), self.storage.repository());
        assert_eq!(
            repository.read(id.clone(), EventSequence(0)).await?,
            None,
            "a missing session has no log"
        );
        refused(
            self.append(&id, 0, None, [said("x")]).await,
            ErrorCode::SessionNotFound,
            "writing to no session",
        );
        let first = self.prepared(&id, 0, None, [said("first")]).events;
        let create = |_| self.storage.events().create(SessionSummary::new(id.clone(), 1), first.clone());
        one_wins(join_all((0..4).map(create)).await, ErrorCode::SessionExists, "creating a session");
        assert_eq!(self.texts(&id).await?, ["first"], "a session is created with its events");
        assert!(
            repository.delete(id.clone()).await? && !repository.delete(id.clone()).await?,
            "deleting says if it existed"
        );
        self.storage.events().create(SessionSummary::new(id.clone(), 1), Vec::new()).await?;
        assert!(self.texts(&id).await?.is_empty(), "a deleted session leaves no events");
        Ok(())
    }

    async fn appends(&self) -> Result<()> {
        let id = self.session().await?;
        let append = self.prepared(&id, 0, None, [said("龙 \0 🐉"), said("two")]);
        assert_eq!(
            self.storage.events().append(append.clone()).await?,
            EventSequence(2),
            "an append gives the head"
        );
        let log = self.storage.repository().read(id.clone(), EventSequence(0)).await?.expect("the session");
        assert_eq!(
            (log.events, log.summary.message_count),
            (append.events, 2),
            "events come back as they were"
        );
        refused(self.append(&id, 1, None, [said("late")]).await, ErrorCode::HeadConflict, "an old head");
        let mut gap = self.prepared(&id, 2, None, [said("three"), said("five")]);
        gap.events[1].sequence = EventSequence(5);
        refused(self.storage.events().append(gap).await, ErrorCode::InvalidOptions, "a gap");
        let racers = (0..4).map(|_| self.append(&id, 2, None, [said("three")]));
        one_wins(join_all(racers).await, ErrorCode::HeadConflict, "appending at one head");
        assert_eq!(self.texts(&id).await?, ["龙 \0 🐉", "two", "three"], "a refused append writes nothing");
        Ok(())
    }

    async fn commands(&self) -> Result<()> {
        let (id, other, command) =
            (self.session().await?, self.session().await?, CommandId::generate(self.platform));
        let send = |id, text| {
            let mut append = self.prepared(id, 0, None, [said(text)]);
            append.events[0].command_id = Some(command.clone());
            self.storage.events().append(append)
        };
        assert_eq!(send(&id, "once").await?, send(&id, "once").await?, "a command is written once");
        refused(send(&id, "changed").await, ErrorCode::CommandConflict, "a command with other content");
        send(&other, "elsewhere").await?;
        assert_eq!(self.texts(&id).await?, ["once"]);
        Ok(())
    }

    async fn bases(&self) -> Result<()> {
        let (id, repository) = (self.session().await?, self.storage.repository());
        let messages = vec![ModelMessage::user("summary").into()];
        let base = DurableEvent::ContextReplaced {
            reason: ContextChange::Summary,
            messages,
            projection: Box::default(),
        };
        self.append(&id, 0, None, [said("one"), said("two"), base, said("after")]).await?;
        assert_eq!(self.texts(&id).await?, ["summary", "after"], "a base replaces the context");
        for (after, expected) in [(0, &[3, 4][..]), (3, &[4]), (4, &[])] {
            let log = repository.read(id.clone(), EventSequence(after)).await?.expect("the session");
            assert_eq!(
                Vec::from_iter(log.events.iter().map(|it| it.sequence.0)),
                expected,
                "only what is needed is read"
            );
        }
        let old = repository.read_events(id, EventSequence(0), 2).await?;
        assert_eq!(
            Vec::from_iter(old.into_iter().map(|it| it.event)),
            [said("one"), said("two")],
            "old events stay"
        );
        Ok(())
    }

    async fn leases(&self) -> Result<()> {
        let (id, events) = (self.session().await?, self.storage.events());
        let claims = join_all((0..4).map(|_| self.acquire(&id, MINUTE_MS))).await;
        let lease = one_wins(claims, ErrorCode::LeaseConflict, "taking a lease");
        let conflict = self.acquire(&id, MINUTE_MS).await.expect_err("a lease that is held");
        assert!(conflict.message.contains(lease.claim.owner.as_str()), "a conflict names the holder");
        refused(
            self.append(&id, 0, None, [said("x")]).await,
            ErrorCode::LeaseLost,
            "a write without the lease",
        );
        refused(
            self.storage.repository().delete(id.clone()).await,
            ErrorCode::LeaseConflict,
            "deleting a leased session",
        );
        events
            .update(id.clone(), 0, SessionPatch { name: Some("Busy".into()), ..Default::default() })
            .await?;
        self.append(&id, 0, Some(&lease), [said("mine")]).await?;
        events.renew(lease.clone()).await?;
        events.release(lease.clone()).await?;
        for lease in [Some(&lease), None] {
            refused(
                self.append(&id, 1, lease, [said("x")]).await,
                ErrorCode::LeaseLost,
                "a write after the release",
            );
        }
        let next = self.acquire(&id, MINUTE_MS).await?;
        assert!(next.fencing_token > lease.fencing_token, "the token rises after a release");
        events.release(next).await
    }

    async fn stale_leases(&self) -> Result<()> {
        let (id, events) = (self.session().await?, self.storage.events());
        let stale = self.acquire(&id, 1).await?;
        self.platform.sleep(Duration::from_millis(20)).await;
        let fresh = self.acquire(&id, MINUTE_MS).await?;
        assert!(fresh.fencing_token > stale.fencing_token, "the token rises at a takeover");
        refused(
            self.append(&id, 0, Some(&stale), [said("x")]).await,
            ErrorCode::LeaseLost,
            "a write with a lost lease",
        );
        refused(events.renew(stale.clone()).await, ErrorCode::LeaseLost, "renewing a lost lease");
        events.release(stale).await?;
        self.append(&id, 0, Some(&fresh), [said("mine")]).await?;
        events.release(fresh).await
    }

    async fn checkpoints(&self) -> Result<()> {
        let Some(store) = self.storage.checkpoints() else { return Ok(()) };
        let session_id = self.session().await?;
        let [kept, dropped] = [(); 2].map(|()| Checkpoint {
            info: CheckpointInfo {
                checkpoint_id: ExecutionCheckpointId::generate(self.platform),
                session_id: session_id.clone(),
                trigger: CheckpointTrigger::Manual,
                label: Some("label".into()),
                message_count: 1,
                created_at: 1,
            },
            messages: vec![ModelMessage::user("kept").into()],
        });
        store.save_checkpoint(kept.clone()).await?;
        store.save_checkpoint(dropped.clone()).await?;
        for _twice in 0..2 {
            store.delete_checkpoint(dropped.info.checkpoint_id.clone()).await?;
        }
        let kept_id = kept.info.checkpoint_id.clone();
        assert_eq!(
            store.load_checkpoint(kept_id.clone()).await?.as_ref(),
            Some(&kept),
            "a checkpoint comes back"
        );
        assert_eq!(
            store.list_checkpoints(session_id.clone()).await?,
            [kept.info],
            "a deleted checkpoint is not listed"
        );
        self.storage.repository().delete(session_id).await?;
        assert_eq!(store.load_checkpoint(kept_id).await?, None, "checkpoints go with their session");
        Ok(())
    }

    async fn clean_up(&self) -> Result<()> {
        let repository = self.storage.repository();
        let leased = self.acquire(&self.session().await?, MINUTE_MS).await?;
        assert_eq!(repository.clean_up(2).await?, 2, "only sessions from before that time go");
        let before = repository.statistics().await?;
        assert!(before.events > 0, "events are counted");
        assert_eq!(
            repository.clean_up(self.platform.now_ms() + MINUTE_MS).await?,
            before.sessions - 2,
            "pinned and leased sessions stay"
        );
        self.storage.events().release(leased.clone()).await?;
        for id in [leased.claim.session_id, SessionId::new("pin")?] {
            repository.delete(id).await?;
        }
        let after = repository.statistics().await?;
        assert_eq!((after.sessions, after.events), (0, 0), "nothing is left behind");
        Ok(())
    }

    async fn session(&self) -> Result<SessionId> {
        let id = SessionId::generate(self.platform);
        self.storage
            .events()
            .create(SessionSummary::new(id.clone(), self.platform.now_ms()), Vec::new())
            .await
            .map(|()| id)
    }

    async fn acquire(&self, id: &SessionId, stale_ms: u64) -> Result<Lease> {
        let owner = ExecutionLeaseId::generate(self.platform);
        self.storage
            .events()
            .acquire(LeaseClaim { session_id: id.clone(), owner, host: "the suite".into(), stale_ms })
            .await
    }

    fn prepared(
        &self,
        id: &SessionId,
        head: u64,
        lease: Option<&Lease>,
        events: impl Into<Vec<DurableEvent>>,
    ) -> Append {
        let expected_head = EventSequence(head);
        let events =
            Entry { events: events.into(), ..Entry::default() }.seal(id, expected_head, self.platform);
        let message_count = head as usize + events.len();
        Append {
            session_id: id.clone(),
            expected_head,
            lease: lease.cloned(),
            events,
            message_count,
            must_sync: head == 0,
        }
    }

    async fn append(
        &self,
        id: &SessionId,
        head: u64,
        lease: Option<&Lease>,
        events: impl Into<Vec<DurableEvent>>,
    ) -> Result<EventSequence> {
        self.storage.events().append(self.prepared(id, head, lease, events)).await
    }

    async fn texts(&self, id: &SessionId) -> Result<Vec<String>> {
        Ok(self.storage.load(id).await?.messages.iter().map(|message| message.text()).collect())
    }
}

fn said(text: &str) -> DurableEvent {
    DurableEvent::MessageAdded(ModelMessage::user(text).into())
}

#[track_caller]
fn refused<T: Debug>(result: Result<T>, code: ErrorCode, what: &str) {
    assert!(
        matches!(&result, Err(error) if error.code == code),
        "{what} should be {code}, and is {result:?}"
    );
}

#[track_caller]
fn one_wins<T: Debug>(results: Vec<Result<T>>, code: ErrorCode, what: &str) -> T {
    let (won, lost): (Vec<_>, Vec<_>) = results.into_iter().partition(Result::is_ok);
    assert_eq!(won.len(), 1, "one caller should succeed in {what}");
    lost.into_iter().for_each(|result| refused(result, code, what));
    won.into_iter().flatten().next().expect("the winner")
}
