//! Reads a request's body within limits of size and time.

use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use futures_util::StreamExt;
use tokio::time::timeout;

const IDLE_LIMIT: Duration = Duration::from_secs(60);
/// Closing on a client that is still sending resets the connection, and it never sees why it was refused.
const DRAIN_LIMIT: Duration = Duration::from_secs(1);

pub(crate) enum BodyFault {
    TooLarge,
    Stalled,
    Broken(axum::Error),
}

pub(crate) async fn read_body(body: Body, limit: usize) -> Result<Bytes, BodyFault> {
    let announced = body.size_hint().lower();
    let (mut pieces, mut bytes) = (body.into_data_stream(), Vec::new());
    while let Some(piece) = timeout(IDLE_LIMIT, pieces.next()).await.map_err(|_| BodyFault::Stalled)? {
        let piece = piece.map_err(BodyFault::Broken)?;
        if announced > limit as u64 || bytes.len() + piece.len() > limit {
            let _ = timeout(DRAIN_LIMIT, async { while let Some(Ok(_)) = pieces.next().await {} }).await;
            return Err(BodyFault::TooLarge);
        }
        bytes.extend_from_slice(&piece);
    }
    Ok(bytes.into())
}
