//! Time, as a port: the core has no runtime of its own.

use std::time::Duration;

use crate::portable::{BoxFuture, MaybeSend, MaybeSync};

pub trait Timer: MaybeSend + MaybeSync + 'static {
    /// Dropping the future must release the timer.
    fn sleep(&self, duration: Duration) -> BoxFuture<'static, ()>;

    /// The time since the Unix epoch.
    fn now(&self) -> Duration;
}
