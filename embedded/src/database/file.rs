//! `tavern.db`, and the locks beside it.

use std::path::Path;

use rusqlite::Connection;
use tavern_sqlite::{Presence, Schema};

use super::new_id;
use crate::OpenError;

const SCHEMA: Schema =
    Schema { application_id: i32::from_be_bytes(*b"Tvrn"), migrations: &[include_str!("1.sql")] };

pub(super) fn open(folder: Option<&Path>) -> Result<(Connection, Presence), OpenError> {
    let [path, locks] = ["tavern.db", "tavern.locks"].map(|name| folder.map(|folder| folder.join(name)));
    let opened = SCHEMA.open(path.as_deref()).and_then(|mut connection| {
        let presence = Presence::announce(new_id(), locks.as_deref(), &mut connection)?;
        Ok((connection, presence))
    });
    let path = path.unwrap_or(":memory:".into());
    opened.map_err(|cause| match cause {
        tavern_sqlite::OpenError::NewerFormat { found, supported } => {
            OpenError::NewerFormat { path, found, supported }
        }
        cause => OpenError::Storage { path, cause: cause.into() },
    })
}
