//! Sessions and the runtime store on PostgreSQL, which does all the coordinating: with row locks,
//! `SKIP LOCKED`, `NOTIFY` and its own clock.

mod address;
mod listener;
mod runtime;
mod sessions;
mod statements;

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use deadpool_postgres::{Manager, Object, Pool};
use tavern_engine::{EngineError, ErrorCode, Result, store::Outcome};
use tokio::sync::OnceCell;
use tokio_util::task::AbortOnDropHandle;

use self::{
    address::Address,
    statements::{Fault, Statements},
};
use crate::runtime::Signals;

/// The schema's version is the number of these that have run.
const MIGRATIONS: &[&str] = &[concat!(include_str!("schema.sql"), include_str!("../runtime/schema.sql"))];
const MOST_CONNECTIONS: usize = 10;
const CONNECTION_WAIT: Duration = Duration::from_secs(10);

/// Its futures need a Tokio runtime.
#[derive(Clone)]
pub(crate) struct Postgres(Arc<Parts>);

struct Parts {
    address: Address,
    pool: Pool,
    migrated: OnceCell<()>,
    signals: Signals,
    listener: OnceLock<AbortOnDropHandle<()>>,
}

impl Postgres {
    pub fn new(url: &str) -> Result<Self> {
        let address = Address::parse(url)
            .map_err(|cause| EngineError::invalid_options(format!("The database URL is refused: {cause}")))?;
        let pool = Pool::builder(Manager::new(address.config.clone(), address.tls.clone()))
            .max_size(MOST_CONNECTIONS)
            .runtime(deadpool_postgres::Runtime::Tokio1)
            .wait_timeout(Some(CONNECTION_WAIT))
            .create_timeout(Some(CONNECTION_WAIT));
        let pool = pool.build().map_err(|cause| EngineError::invalid_options(cause.to_string()))?;
        Ok(Self(Arc::new(Parts {
            address,
            pool,
            migrated: OnceCell::new(),
            signals: Signals::default(),
            listener: OnceLock::new(),
        })))
    }

    fn run<'a, T, Work>(&'a self, work: impl FnOnce(Object) -> Work + Send + 'a) -> Outcome<'a, T>
    where
        Work: Future<Output = Result<T, Fault>> + Send,
    {
        Box::pin(async move {
            let done = async {
                self.0.migrated.get_or_try_init(|| self.migrate()).await?;
                let connection = self.0.pool.get().await?;
                work(connection).await
            };
            done.await.map_err(|fault| fault.at(&self.0.address.name))
        })
    }

    async fn migrate(&self) -> Result<(), Fault> {
        let mut connection = self.0.pool.get().await?;
        let sql = connection.transaction().await?;
        sql.batch_execute(
            "SELECT pg_advisory_xact_lock(hashtext('tavern_schema'));
             CREATE TABLE IF NOT EXISTS tavern_schema (version INTEGER PRIMARY KEY)",
        )
        .await?;
        let version = sql.rows("SELECT version FROM tavern_schema", &[]).await?.len();
        let newer = || {
            EngineError::new(
                ErrorCode::StoreFailed,
                format!("{} is in format {version}, from a newer server", self.0.address.name),
            )
        };
        for (migration, version) in
            MIGRATIONS.get(version..).ok_or_else(newer)?.iter().zip(version as i32 + 1..)
        {
            sql.batch_execute(migration).await?;
            sql.rows("INSERT INTO tavern_schema VALUES ($1)", &[&version]).await?;
        }
        Ok(sql.commit().await?)
    }
}
