//! The runtime store of one process, in a file or in memory.

use std::{
    path::Path,
    sync::{Arc, Mutex, PoisonError},
};

use rusqlite::{Connection, Params, Row, TransactionBehavior, params};
use serde::de::DeserializeOwned;
use serde_json::to_string;
use tavern_engine::{EngineError, ErrorCode, Result, id::SessionId, store::Outcome, tool::BoxError};
use tavern_kit::{Runtime, Timer};
use tavern_sqlite::Schema;

use super::{Backend, Change, Claimant, Route, Signals, StoredEvent, Transaction};

const FILE_NAME: &str = "runtime.db";
const SCHEMA: Schema = Schema { application_id: 0, migrations: &[include_str!("schema.sql")] };

pub(super) struct SqliteRuntime {
    name: String,
    runtime: Runtime,
    connection: Arc<Mutex<Connection>>,
    signals: Signals,
}

impl SqliteRuntime {
    pub fn open(folder: Option<&Path>) -> Result<Self> {
        let path = folder.map(|folder| folder.join(FILE_NAME));
        let name = path.as_ref().map_or(":memory:".into(), |path| path.display().to_string());
        let open = || -> Result<_, BoxError> {
            let connection = SCHEMA.open(path.as_deref())?;
            connection.pragma_update(None, "synchronous", "FULL")?;
            Ok((Runtime::shared()?, connection))
        };
        let (runtime, connection) = open().map_err(|cause| failure(&name, cause))?;
        Ok(Self { name, runtime, connection: Arc::new(Mutex::new(connection)), signals: Signals::default() })
    }

    /// `work` gets a transaction and the time.
    fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection, u64) -> Result<T, BoxError> + Send + 'static,
    ) -> Outcome<'_, T> {
        let (connection, clock) = (self.connection.clone(), self.runtime.clone());
        let transact = move || {
            let mut connection = connection.lock().unwrap_or_else(PoisonError::into_inner);
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let result = work(&transaction, clock.now().as_millis() as u64)?;
            Ok(transaction.commit().map(|()| result)?)
        };
        Box::pin(async move {
            let done = self.runtime.handle().spawn_blocking(transact).await;
            done.unwrap_or_else(|cause| Err(cause.into())).map_err(|cause| failure(&self.name, cause))
        })
    }
}

impl Backend for SqliteRuntime {
    fn signals(&self) -> &Signals {
        &self.signals
    }

    fn change(&self, Change { session_id, command, apply }: Change) -> Outcome<'_, ()> {
        let changed = self.run(move |sql, now| {
            let route =
                records(sql, "SELECT record FROM tavern_routes WHERE id = ?", [session_id.as_str()])?.pop();
            let mut transaction = Transaction { now, route, ..Default::default() };
            if let Some((tenant, id)) = &command {
                transaction.receipt = records(
                    sql,
                    "SELECT receipt FROM tavern_commands WHERE tenant = ? AND id = ?",
                    [tenant, id.as_str()],
                )?
                .pop();
                let count =
                    "SELECT count(*) FROM tavern_routes WHERE tenant = ? AND claimable_at IS NOT NULL";
                transaction.active_sessions =
                    sql.prepare_cached(count)?.query_one([tenant], |row| row.get::<_, u32>(0))?.into();
            }
            if !apply(&mut transaction) {
                return Ok(Vec::new());
            }
            match &transaction.route {
                Some(route) => save(sql, route)?,
                None => execute(sql, "DELETE FROM tavern_routes WHERE id = ?", [session_id.as_str()])?,
            }
            if let Some(((tenant, id), receipt)) = command.as_ref().zip(transaction.receipt.as_ref()) {
                execute(
                    sql,
                    "INSERT INTO tavern_commands VALUES (?, ?, ?, ?)",
                    params![tenant, id.as_str(), now as i64, to_string(receipt)?],
                )?;
            }
            Ok(transaction.topics(command.is_some()))
        });
        Box::pin(async {
            changed.await.map(|topics| topics.iter().for_each(|topic| self.signals.raise(topic)))
        })
    }

    fn route(&self, id: SessionId) -> Outcome<'_, Option<Route>> {
        self.run(move |sql, _| {
            Ok(records(sql, "SELECT record FROM tavern_routes WHERE id = ?", [id.as_str()])?.pop())
        })
    }

    fn routes(&self, tenant_id: String, before: Option<SessionId>, limit: u32) -> Outcome<'_, Vec<Route>> {
        self.run(move |sql, _| {
            let query =
                "SELECT record FROM tavern_routes WHERE tenant = ? AND id < ? ORDER BY id DESC LIMIT ?";
            records(sql, query, params![tenant_id, before.as_ref().map_or("z", SessionId::as_str), limit])
        })
    }

    fn events(&self, id: SessionId, after: u64, limit: u32) -> Outcome<'_, Vec<StoredEvent>> {
        self.run(move |sql, _| {
            let mut query = sql.prepare_cached("SELECT sequence, event FROM tavern_stream WHERE session = ? AND sequence > ? ORDER BY sequence LIMIT ?")?;
            let event = |row: &Row<'_>| Ok(StoredEvent { sequence: row.get::<_, i64>(0)? as u64, json: row.get(1)? });
            query.query_and_then(params![id.as_str(), after as i64, limit], event)?.collect()
        })
    }

    fn claim(&self, claimant: Claimant, limit: u32) -> Outcome<'_, Vec<Route>> {
        self.run(move |sql, now| {
            let query =
                "SELECT record FROM tavern_routes WHERE claimable_at <= ? ORDER BY claimable_at LIMIT ?";
            let mut routes: Vec<Route> = records(sql, query, params![now as i64, limit])?;
            for route in &mut routes {
                route.claim(&claimant, now);
                save(sql, route)?;
            }
            Ok(routes)
        })
    }

    fn forget_receipts(&self, older_than_ms: u64) -> Outcome<'_, ()> {
        self.run(move |sql, now| {
            execute(sql, "DELETE FROM tavern_commands WHERE recorded_at < ?", [(now - older_than_ms) as i64])
        })
    }
}

fn save(sql: &Connection, route: &Route) -> Result<(), BoxError> {
    let id = route.session.session_id.as_str();
    execute(
        sql,
        "INSERT INTO tavern_routes VALUES (?1, ?2, ?3, ?4) ON CONFLICT (id) DO UPDATE SET claimable_at = ?3, record = ?4",
        params![id, route.tenant_id, route.claimable_at.map(|time| time as i64), to_string(route)?],
    )?;
    for event in &route.unsaved {
        execute(
            sql,
            "INSERT INTO tavern_stream VALUES (?, ?, ?)",
            params![id, event.sequence as i64, event.json],
        )?;
    }
    execute(
        sql,
        "DELETE FROM tavern_stream WHERE session = ? AND sequence <= ?",
        params![id, route.forgotten as i64],
    )
}

fn execute(sql: &Connection, statement: &str, values: impl Params) -> Result<(), BoxError> {
    Ok(sql.prepare_cached(statement)?.execute(values).map(drop)?)
}

fn records<T: DeserializeOwned>(
    sql: &Connection,
    query: &str,
    values: impl Params,
) -> Result<Vec<T>, BoxError> {
    sql.prepare_cached(query)?
        .query_and_then(values, |row| Ok(serde_json::from_slice(row.get_ref(0)?.as_bytes()?)?))?
        .collect()
}

fn failure(name: &str, cause: BoxError) -> EngineError {
    EngineError::new(ErrorCode::StoreFailed, format!("{name} cannot be used: {cause}"))
}
