//! Turns `NOTIFY` into this process's signals, over a connection of its own.

use std::{future::poll_fn, time::Duration};

use tavern_kit::Backoff;
use tokio_postgres::{AsyncMessage, Error};

use super::address::Address;
use crate::runtime::Signals;

pub(super) async fn listen(address: Address, signals: Signals) {
    loop {
        let mut backoff = Backoff::new(100, 2_000, Duration::from_nanos(std::process::id().into()));
        while let Err(cause) = relay(&address, &signals).await {
            tracing::debug!(%cause, "no notifications from the database");
            tokio::time::sleep(backoff.next_wait()).await;
        }
    }
}

/// Until the connection ends. An error means that there never was one.
async fn relay(address: &Address, signals: &Signals) -> Result<(), Error> {
    let (client, mut connection) = address.config.connect(address.tls.clone()).await?;
    // What happened while nobody listened is found by looking.
    let subscribing = async { client.batch_execute("LISTEN tavern").await.map(|()| signals.raise_all()) };
    let relaying = async move {
        while let Some(Ok(message)) = poll_fn(|context| connection.poll_message(context)).await {
            if let AsyncMessage::Notification(notification) = message {
                serde_json::from_str(notification.payload()).iter().for_each(|topic| signals.raise(topic));
            }
        }
        Ok(())
    };
    tokio::try_join!(subscribing, relaying).map(drop)
}
