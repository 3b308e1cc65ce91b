//! Running SQL, and what its failures mean.

use std::error::Error;

use deadpool_postgres::{GenericClient, PoolError};
use serde::de::DeserializeOwned;
use tavern_engine::{EngineError, ErrorCode};
use tokio_postgres::{Row, types::ToSql};

pub(super) type Values<'a> = &'a [&'a (dyn ToSql + Sync)];

pub(super) enum Fault {
    Refused(EngineError),
    Damaged(usize),
    Failed(String),
}

pub(super) trait Statements: GenericClient {
    fn rows(&self, sql: &str, values: Values<'_>) -> impl Future<Output = Result<Vec<Row>, Fault>> + Send {
        async move { Ok(self.query(&self.prepare_cached(sql).await?, values).await?) }
    }

    /// The JSON in the first column.
    fn records<T: DeserializeOwned>(
        &self,
        sql: &str,
        values: Values<'_>,
    ) -> impl Future<Output = Result<Vec<T>, Fault>> + Send {
        async move { self.rows(sql, values).await?.iter().map(|row| json(row, 0)).collect() }
    }

    /// The database's time, in Unix milliseconds.
    fn now(&self) -> impl Future<Output = Result<u64, Fault>> + Send {
        async {
            Ok(number(
                &self.rows("SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint", &[]).await?[0],
                0,
            ))
        }
    }
}

impl<Client: GenericClient> Statements for Client {}

pub(super) fn json<T: DeserializeOwned>(row: &Row, column: usize) -> Result<T, Fault> {
    Ok(serde_json::from_str(row.try_get(column)?)?)
}

pub(super) fn number(row: &Row, column: usize) -> u64 {
    row.get::<_, i64>(column) as u64
}

pub(super) fn bigint(number: u64) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}

/// The driver's own message is only the kind of failure.
pub(super) fn with_causes(error: &dyn Error) -> String {
    error.source().map_or_else(|| error.to_string(), |cause| format!("{error}: {}", with_causes(cause)))
}

impl Fault {
    pub fn at(self, database: &str) -> EngineError {
        match self {
            Self::Refused(error) => error,
            Self::Damaged(column) => EngineError::new(
                ErrorCode::SessionStoreCorrupted,
                format!("{database} is damaged: a record cannot be read past column {column}"),
            ),
            Self::Failed(cause) => {
                EngineError::new(ErrorCode::StoreFailed, format!("{database} cannot be used: {cause}"))
            }
        }
    }
}

impl From<EngineError> for Fault {
    fn from(error: EngineError) -> Self {
        Self::Refused(error)
    }
}

/// serde's own message can quote the conversation.
impl From<serde_json::Error> for Fault {
    fn from(cause: serde_json::Error) -> Self {
        Self::Damaged(cause.column())
    }
}

/// So can the details of the database's.
impl From<tokio_postgres::Error> for Fault {
    fn from(cause: tokio_postgres::Error) -> Self {
        Self::Failed(
            cause.as_db_error().map_or_else(|| with_causes(&cause), |refusal| refusal.message().into()),
        )
    }
}

impl From<PoolError> for Fault {
    fn from(cause: PoolError) -> Self {
        if let PoolError::Backend(cause) = cause { cause.into() } else { Self::Failed(cause.to_string()) }
    }
}
