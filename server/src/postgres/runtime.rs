//! The runtime store.

use deadpool_postgres::Transaction as Sql;
use futures_util::future::try_join_all;
use serde_json::to_string;
use tavern_engine::{
    id::{CommandId, SessionId},
    store::Outcome,
};
use tokio::try_join;
use tokio_util::task::AbortOnDropHandle;

use super::{
    Postgres, listener,
    statements::{Fault, Statements, bigint, number},
};
use crate::runtime::{Backend, Change, Claimant, Receipt, Route, Signals, StoredEvent, Transaction};

impl Backend for Postgres {
    fn signals(&self) -> &Signals {
        let listening = || listener::listen(self.0.address.clone(), self.0.signals.clone());
        self.0.listener.get_or_init(|| AbortOnDropHandle::new(tokio::spawn(listening())));
        &self.0.signals
    }

    fn change(&self, Change { session_id, command, apply }: Change) -> Outcome<'_, ()> {
        self.run(|mut connection| async move {
            let (sql, id) = (connection.transaction().await?, session_id.as_str());
            let (receipt, active_sessions) = match &command {
                Some((tenant, command)) => open_command(&sql, tenant, command).await?,
                None => Default::default(),
            };
            let route =
                sql.records("SELECT record FROM tavern_routes WHERE id = $1 FOR UPDATE", &[&id]).await?.pop();
            let mut transaction = Transaction { now: sql.now().await?, route, receipt, active_sessions };
            if !apply(&mut transaction) {
                return Ok(());
            }
            match &transaction.route {
                Some(route) => save(&sql, route).await?,
                None => _ = sql.rows("DELETE FROM tavern_routes WHERE id = $1", &[&id]).await?,
            }
            if let Some(((tenant, command), receipt)) = command.as_ref().zip(transaction.receipt.as_ref()) {
                let insert = "INSERT INTO tavern_commands VALUES ($1, $2, $3, $4)";
                sql.rows(
                    insert,
                    &[tenant, &command.as_str(), &bigint(transaction.now), &to_string(receipt)?],
                )
                .await?;
            }
            let topics =
                transaction.topics(command.is_some()).iter().map(to_string).collect::<Result<Vec<_>, _>>()?;
            if !topics.is_empty() {
                sql.rows("SELECT pg_notify('tavern', topic) FROM unnest($1::text[]) topic", &[&topics])
                    .await?;
            }
            Ok(sql.commit().await?)
        })
    }

    fn route(&self, id: SessionId) -> Outcome<'_, Option<Route>> {
        self.run(|sql| async move {
            Ok(sql.records("SELECT record FROM tavern_routes WHERE id = $1", &[&id.as_str()]).await?.pop())
        })
    }

    fn routes(&self, tenant_id: String, before: Option<SessionId>, limit: u32) -> Outcome<'_, Vec<Route>> {
        self.run(move |sql| async move {
            let query =
                "SELECT record FROM tavern_routes WHERE tenant = $1 AND id < $2 ORDER BY id DESC LIMIT $3";
            sql.records(
                query,
                &[&tenant_id, &before.as_ref().map_or("z", SessionId::as_str), &i64::from(limit)],
            )
            .await
        })
    }

    fn events(&self, id: SessionId, after: u64, limit: u32) -> Outcome<'_, Vec<StoredEvent>> {
        self.run(move |sql| async move {
            let query = "SELECT sequence, event FROM tavern_stream WHERE session = $1 AND sequence > $2 ORDER BY sequence LIMIT $3";
            let rows = sql.rows(query, &[&id.as_str(), &bigint(after), &i64::from(limit)]).await?;
            Ok(rows.iter().map(|row| StoredEvent { sequence: number(row, 0), json: row.get(1) }).collect())
        })
    }

    fn claim(&self, claimant: Claimant, limit: u32) -> Outcome<'_, Vec<Route>> {
        self.run(move |mut connection| async move {
            let sql = connection.transaction().await?;
            let now = sql.now().await?;
            let query = "SELECT record FROM tavern_routes WHERE claimable_at <= $1 ORDER BY claimable_at LIMIT $2 FOR UPDATE SKIP LOCKED";
            let mut routes: Vec<Route> = sql.records(query, &[&bigint(now), &i64::from(limit)]).await?;
            routes.iter_mut().for_each(|route| route.claim(&claimant, now));
            try_join_all(routes.iter().map(|route| save(&sql, route)).collect::<Vec<_>>()).await?;
            Ok(sql.commit().await.map(|()| routes)?)
        })
    }

    fn forget_receipts(&self, older_than_ms: u64) -> Outcome<'_, ()> {
        self.run(move |sql| async move {
            let before = bigint(sql.now().await? - older_than_ms);
            sql.rows("DELETE FROM tavern_commands WHERE recorded_at < $1", &[&before]).await.map(drop)
        })
    }
}

/// Waits for any other attempt at the command, and gives its receipt and the tenant's active sessions.
async fn open_command(
    sql: &Sql<'_>,
    tenant: &str,
    command: &CommandId,
) -> Result<(Option<Receipt>, u64), Fault> {
    let command = command.as_str();
    sql.rows("SELECT pg_advisory_xact_lock(hashtext($1), hashtext($2))", &[&tenant, &command]).await?;
    let (mut receipts, count) = try_join!(
        async {
            sql.records(
                "SELECT receipt FROM tavern_commands WHERE tenant = $1 AND id = $2",
                &[&tenant, &command],
            )
            .await
        },
        async {
            sql.rows(
                "SELECT count(*) FROM tavern_routes WHERE tenant = $1 AND claimable_at IS NOT NULL",
                &[&tenant],
            )
            .await
        },
    )?;
    Ok((receipts.pop(), number(&count[0], 0)))
}

async fn save(sql: &Sql<'_>, route: &Route) -> Result<(), Fault> {
    let (sequences, events): (Vec<_>, Vec<_>) =
        route.unsaved.iter().map(|event| (bigint(event.sequence), &event.json)).unzip();
    let statement = "
        WITH route AS (
            INSERT INTO tavern_routes VALUES ($1, $2, $3, $4) ON CONFLICT (id) DO UPDATE SET claimable_at = $3, record = $4
        ), forgotten AS (
            DELETE FROM tavern_stream WHERE session = $1 AND sequence <= $5
        )
        INSERT INTO tavern_stream SELECT $1, * FROM unnest($6::bigint[], $7::text[])";
    let (id, claimable_at) = (route.session.session_id.as_str(), route.claimable_at.map(bigint));
    sql.rows(
        statement,
        &[
            &id,
            &route.tenant_id,
            &claimable_at,
            &to_string(route)?,
            &bigint(route.forgotten),
            &sequences,
            &events,
        ],
    )
    .await
    .map(drop)
}
