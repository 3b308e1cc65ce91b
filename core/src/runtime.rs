//! Where native I/O runs.

use std::{
    sync::OnceLock,
    time::{Duration, SystemTime},
};

use tokio::runtime::{Builder, Handle};

use crate::{Error, Result, Timer, portable::BoxFuture};

/// A Tokio runtime for sockets and timers. The client's futures only wait on it, so any executor can drive
/// them: Tokio, a Kotlin coroutine or a Swift task.
#[derive(Clone, Debug)]
pub struct Runtime(Handle);

impl Runtime {
    /// One background thread for the whole process, started on first use.
    pub fn shared() -> Result<Self> {
        static SHARED: OnceLock<Result<Runtime>> = OnceLock::new();
        let failed = |cause| Error::invalid_input(format!("The I/O thread could not be started: {cause}"));
        SHARED.get_or_init(|| Self::start().map_err(failed)).clone()
    }

    pub fn handle(&self) -> &Handle {
        &self.0
    }

    fn start() -> std::io::Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let handle = runtime.handle().clone();
        let thread = std::thread::Builder::new().name("tavern-io".into());
        thread.spawn(move || runtime.block_on(std::future::pending::<()>()))?;
        Ok(Self(handle))
    }
}

/// A runtime of your own, with I/O and time enabled.
impl From<Handle> for Runtime {
    fn from(handle: Handle) -> Self {
        Self(handle)
    }
}

impl Timer for Runtime {
    fn sleep(&self, duration: Duration) -> BoxFuture<'static, ()> {
        let _entered = self.0.enter();
        Box::pin(tokio::time::sleep(duration))
    }

    fn now(&self) -> Duration {
        SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
    }
}
