//! The two session ports, and checkpoints.

use deadpool_postgres::Transaction as Sql;
use serde_json::to_string;
use tavern_engine::{
    Result,
    id::{CommandId, EventSequence, ExecutionCheckpointId, SessionId},
    journal::DurableEventEnvelope,
    store::{
        Append, CatalogPage, CatalogQuery, Checkpoint, CheckpointInfo, CheckpointStore, Lease, LeaseClaim,
        Outcome, SessionEventStore, SessionLog, SessionPatch, SessionRecord, SessionRepository,
        SessionSummary, StoreStatistics, already_exists, not_found,
    },
};

use super::{
    Postgres,
    statements::{Fault, Statements, bigint, json, number},
};

impl Postgres {
    /// Locks the record, lets `change` at it with the time, and saves it.
    fn change_record<'a, T: Send>(
        &'a self,
        id: SessionId,
        change: impl FnOnce(&mut SessionRecord, u64) -> Result<T> + Send + 'a,
    ) -> Outcome<'a, T> {
        self.run(|mut connection| async move {
            let sql = connection.transaction().await?;
            let mut record = lock(&sql, &id).await?.ok_or_else(|| not_found(&id))?;
            let result = change(&mut record, sql.now().await?)?;
            save(&sql, &record, &[]).await?;
            Ok(sql.commit().await.map(|()| result)?)
        })
    }
}

impl SessionRepository for Postgres {
    fn backend(&self) -> String {
        self.0.address.name.clone()
    }

    fn initialize(&self) -> Outcome<'_, ()> {
        self.run(|_| async { Ok(()) })
    }

    fn summary(&self, id: SessionId) -> Outcome<'_, Option<SessionSummary>> {
        self.run(|sql| async move { Ok(find(&sql, &id).await?.map(|record| record.summary)) })
    }

    fn read(&self, id: SessionId, after: EventSequence) -> Outcome<'_, Option<SessionLog>> {
        self.run(move |sql| async move {
            let Some(record) = find(&sql, &id).await? else { return Ok(None) };
            // Events never change, so those up to the record's head agree with it whatever has been added since.
            let after = record.read_after(after);
            let events = events(&sql, &id, after, record.summary.head.0.saturating_sub(after.0)).await?;
            Ok(Some(SessionLog { summary: record.summary, events }))
        })
    }

    fn read_events(
        &self,
        id: SessionId,
        after: EventSequence,
        limit: usize,
    ) -> Outcome<'_, Vec<DurableEventEnvelope>> {
        self.run(move |sql| async move {
            find(&sql, &id).await?.ok_or_else(|| not_found(&id))?;
            events(&sql, &id, after, limit as u64).await
        })
    }

    fn list(&self, query: CatalogQuery) -> Outcome<'_, CatalogPage> {
        self.run(|sql| async move {
            let mut following: Vec<SessionRecord> = Vec::new();
            for (pinned, updated_at, id) in query.ranges() {
                let range = "SELECT record FROM tavern_sessions
                             WHERE archived = $1 AND pinned = $2 AND updated_at <= $3 AND (updated_at < $3 OR id > $4)
                             ORDER BY updated_at DESC, id LIMIT $5";
                let limit = bigint((query.limit as u64).saturating_add(1));
                following.extend(sql.records(range, &[&query.archived, &pinned, &updated_at, &id, &limit]).await?);
            }
            Ok(query.page(following.into_iter().map(|record| record.summary))?)
        })
    }

    fn delete(&self, id: SessionId) -> Outcome<'_, bool> {
        self.run(|mut connection| async move {
            let sql = connection.transaction().await?;
            let Some(record) = lock(&sql, &id).await? else { return Ok(false) };
            record.check_free(sql.now().await?)?;
            remove(sql, &[record]).await.map(|_| true)
        })
    }

    fn clean_up(&self, before_ms: u64) -> Outcome<'_, u64> {
        self.run(move |mut connection| async move {
            let sql = connection.transaction().await?;
            let query = "SELECT record FROM tavern_sessions WHERE updated_at < $1 FOR UPDATE SKIP LOCKED";
            let (mut old, now) =
                (sql.records::<SessionRecord>(query, &[&bigint(before_ms)]).await?, sql.now().await?);
            old.retain(|record| record.is_disused(before_ms, now));
            remove(sql, &old).await
        })
    }

    fn statistics(&self) -> Outcome<'_, StoreStatistics> {
        self.run(|sql| async move {
            let query =
                "SELECT (SELECT count(*) FROM tavern_sessions), (SELECT count(*) FROM tavern_journal),
                                pg_total_relation_size('tavern_journal')";
            let row = &sql.rows(query, &[]).await?[0];
            Ok(StoreStatistics {
                sessions: number(row, 0),
                events: number(row, 1),
                bytes: Some(number(row, 2)),
            })
        })
    }

    fn health(&self) -> Outcome<'_, ()> {
        self.run(|sql| async move { sql.now().await.map(drop) })
    }
}

impl SessionEventStore for Postgres {
    fn backend(&self) -> String {
        SessionRepository::backend(self)
    }

    fn create(&self, summary: SessionSummary, events: Vec<DurableEventEnvelope>) -> Outcome<'_, ()> {
        self.run(|mut connection| async move {
            let sql = connection.transaction().await?;
            let blank = "INSERT INTO tavern_sessions VALUES ($1, false, false, 0, '') ON CONFLICT DO NOTHING RETURNING id";
            sql.rows(blank, &[&summary.id.as_str()]).await?.pop().ok_or_else(|| already_exists(&summary.id))?;
            save(&sql, &SessionRecord::new(summary, &events)?, &events).await?;
            Ok(sql.commit().await?)
        })
    }

    fn append(&self, append: Append) -> Outcome<'_, EventSequence> {
        self.run(|mut connection| async move {
            let (sql, id) = (connection.transaction().await?, &append.session_id);
            let mut record = lock(&sql, id).await?.ok_or_else(|| not_found(id))?;
            let earlier = match append.events.first().and_then(|event| event.command_id.as_ref()) {
                Some(command) => {
                    let query = "SELECT envelope FROM tavern_journal WHERE session = $1 AND command = $2 ORDER BY sequence";
                    sql.records(query, &[&id.as_str(), &command.as_str()]).await?
                }
                None => Vec::new(),
            };
            if record.append(&append, &earlier)? {
                save(&sql, &record, &append.events).await?;
            }
            if !append.must_sync {
                sql.rows("SET LOCAL synchronous_commit = off", &[]).await?;
            }
            Ok(sql.commit().await.map(|()| record.summary.head)?)
        })
    }

    fn update(&self, id: SessionId, revision: u64, patch: SessionPatch) -> Outcome<'_, SessionSummary> {
        self.change_record(id, move |record, now| record.update(revision, patch, now))
    }

    fn acquire(&self, claim: LeaseClaim) -> Outcome<'_, Lease> {
        self.change_record(claim.session_id.clone(), |record, now| record.acquire(claim, now))
    }

    fn renew(&self, lease: Lease) -> Outcome<'_, ()> {
        self.change_record(lease.claim.session_id.clone(), move |record, now| record.renew(&lease, now))
    }

    fn release(&self, lease: Lease) -> Outcome<'_, ()> {
        self.change_record(lease.claim.session_id.clone(), move |record, _| {
            record.release(&lease);
            Ok(())
        })
    }
}

impl CheckpointStore for Postgres {
    fn save_checkpoint(&self, Checkpoint { info, messages }: Checkpoint) -> Outcome<'_, ()> {
        self.run(|sql| async move {
            let insert = "INSERT INTO tavern_checkpoints VALUES ($1, $2, $3, $4) ON CONFLICT (id) DO UPDATE SET info = $3, messages = $4";
            sql.rows(insert, &[&info.checkpoint_id.as_str(), &info.session_id.as_str(), &to_string(&info)?, &to_string(&messages)?]).await.map(drop)
        })
    }

    fn list_checkpoints(&self, session_id: SessionId) -> Outcome<'_, Vec<CheckpointInfo>> {
        self.run(|sql| async move {
            sql.records("SELECT info FROM tavern_checkpoints WHERE session = $1", &[&session_id.as_str()])
                .await
        })
    }

    fn load_checkpoint(&self, id: ExecutionCheckpointId) -> Outcome<'_, Option<Checkpoint>> {
        self.run(|sql| async move {
            let row = sql
                .rows("SELECT info, messages FROM tavern_checkpoints WHERE id = $1", &[&id.as_str()])
                .await?
                .pop();
            row.map(|row| Ok(Checkpoint { info: json(&row, 0)?, messages: json(&row, 1)? })).transpose()
        })
    }

    fn delete_checkpoint(&self, id: ExecutionCheckpointId) -> Outcome<'_, ()> {
        self.run(|sql| async move {
            sql.rows("DELETE FROM tavern_checkpoints WHERE id = $1", &[&id.as_str()]).await.map(drop)
        })
    }
}

async fn find(sql: &impl Statements, id: &SessionId) -> Result<Option<SessionRecord>, Fault> {
    Ok(sql.records("SELECT record FROM tavern_sessions WHERE id = $1", &[&id.as_str()]).await?.pop())
}

async fn lock(sql: &Sql<'_>, id: &SessionId) -> Result<Option<SessionRecord>, Fault> {
    Ok(sql
        .records("SELECT record FROM tavern_sessions WHERE id = $1 FOR UPDATE", &[&id.as_str()])
        .await?
        .pop())
}

async fn events(
    sql: &impl Statements,
    id: &SessionId,
    after: EventSequence,
    limit: u64,
) -> Result<Vec<DurableEventEnvelope>, Fault> {
    let query =
        "SELECT envelope FROM tavern_journal WHERE session = $1 AND sequence > $2 ORDER BY sequence LIMIT $3";
    sql.records(query, &[&id.as_str(), &bigint(after.0), &bigint(limit)]).await
}

async fn save(sql: &Sql<'_>, record: &SessionRecord, added: &[DurableEventEnvelope]) -> Result<(), Fault> {
    let sequences: Vec<_> = added.iter().map(|event| bigint(event.sequence.0)).collect();
    let commands: Vec<_> =
        added.iter().map(|event| event.command_id.as_ref().map(CommandId::as_str)).collect();
    let envelopes = added.iter().map(to_string).collect::<Result<Vec<_>, _>>()?;
    let statement = "
        WITH saved AS (UPDATE tavern_sessions SET (archived, pinned, updated_at, record) = ($2, $3, $4, $5) WHERE id = $1)
        INSERT INTO tavern_journal SELECT $1, * FROM unnest($6::bigint[], $7::text[], $8::text[])";
    let SessionSummary { id, archived, pinned, updated_at, .. } = &record.summary;
    sql.rows(
        statement,
        &[
            &id.as_str(),
            archived,
            pinned,
            &bigint(*updated_at),
            &to_string(record)?,
            &sequences,
            &commands,
            &envelopes,
        ],
    )
    .await
    .map(drop)
}

async fn remove(sql: Sql<'_>, records: &[SessionRecord]) -> Result<u64, Fault> {
    let ids: Vec<_> = records.iter().map(|record| record.summary.id.as_str()).collect();
    let statement = "WITH checkpoints AS (DELETE FROM tavern_checkpoints WHERE session = ANY($1)) DELETE FROM tavern_sessions WHERE id = ANY($1)";
    sql.rows(statement, &[&ids]).await?;
    Ok(sql.commit().await.map(|()| ids.len() as u64)?)
}
