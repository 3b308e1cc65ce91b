//! A timer that shows what the client waits for.

use std::{
    future::pending,
    sync::{Arc, Mutex},
    time::Duration,
};

use tavern_kit::{Timer, portable::BoxFuture};

#[derive(Clone, Default)]
pub struct TestTimer {
    instant: bool,
    asked_ms: Arc<Mutex<Vec<u128>>>,
    /// Each sleep holds a clone.
    token: Arc<()>,
}

impl TestTimer {
    /// The time that it always tells: noon on 1 January 2030.
    const NOW: Duration = Duration::from_secs(1_893_499_200);

    /// Every sleep is over at once.
    pub fn instant() -> Self {
        Self { instant: true, ..Self::default() }
    }

    /// No sleep ever ends.
    pub fn frozen() -> Self {
        Self::default()
    }

    pub fn asked_ms(&self) -> Vec<u128> {
        self.asked_ms.lock().unwrap().clone()
    }

    /// The sleeps that have neither ended nor been dropped.
    pub fn sleeping(&self) -> usize {
        Arc::strong_count(&self.token) - Arc::strong_count(&self.asked_ms)
    }
}

impl Timer for TestTimer {
    fn sleep(&self, duration: Duration) -> BoxFuture<'static, ()> {
        self.asked_ms.lock().unwrap().push(duration.as_millis());
        let (instant, token) = (self.instant, self.token.clone());
        Box::pin(async move {
            if !instant {
                pending::<()>().await;
            }
            drop(token);
        })
    }

    fn now(&self) -> Duration {
        Self::NOW
    }
}
