//! What the engine asks of the place where it runs: a clock, somewhere to run turns, and HTTP.

use std::{
    pin::pin,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use futures_util::future::{Either, select};
use tavern_kit::{
    ClientBuilder, Timer,
    portable::{BoxFuture, MaybeSend, MaybeSync},
    transport::Transport,
};

/// Runs a future to its end, in the background. Any closure is one.
pub trait Spawner: MaybeSend + MaybeSync + 'static {
    fn spawn(&self, task: BoxFuture<'static, ()>);
}

impl<Spawn: Fn(BoxFuture<'static, ()>) + MaybeSend + MaybeSync + 'static> Spawner for Spawn {
    fn spawn(&self, task: BoxFuture<'static, ()>) {
        self(task);
    }
}

#[derive(Clone)]
pub struct Platform {
    timer: Arc<dyn Timer>,
    spawner: Arc<dyn Spawner>,
    transport: Option<Arc<dyn Transport>>,
    ids: Arc<Mutex<(u64, fastrand::Rng)>>,
}

impl Platform {
    /// `entropy` is any random number. It keeps this process's ids apart from those of others.
    pub fn new(timer: impl Timer, spawner: impl Spawner, entropy: u64) -> Self {
        let ids = Arc::new(Mutex::new((0, fastrand::Rng::with_seed(entropy))));
        Self { timer: Arc::new(timer), spawner: Arc::new(spawner), transport: None, ids }
    }

    /// Runs turns on a Tokio runtime.
    #[cfg(not(target_family = "wasm"))]
    pub fn on(runtime: impl Into<tavern_kit::Runtime>) -> Self {
        use std::hash::{BuildHasher, RandomState};

        let runtime = runtime.into();
        let handle = runtime.handle().clone();
        Self::new(runtime, move |task| drop(handle.spawn(task)), RandomState::new().hash_one(()))
    }

    /// The default: the client's one background thread. A browser has none.
    pub fn shared() -> crate::Result<Self> {
        #[cfg(target_family = "wasm")]
        return Err(crate::EngineError::invalid_options("On wasm the engine needs a `platform`"));
        #[cfg(not(target_family = "wasm"))]
        {
            static SHARED: std::sync::OnceLock<Platform> = std::sync::OnceLock::new();
            let runtime = tavern_kit::Runtime::shared()
                .map_err(|cause| crate::EngineError::new(crate::ErrorCode::AssemblyFailed, &cause.message))?;
            Ok(SHARED.get_or_init(|| Self::on(runtime)).clone())
        }
    }

    /// Reaches models through `transport`, in place of reqwest.
    pub fn with_transport(self, transport: impl Transport) -> Self {
        Self { transport: Some(Arc::new(transport)), ..self }
    }

    /// Gives a client this platform's clock and transport.
    pub fn equip(&self, client: ClientBuilder) -> ClientBuilder {
        self.transport.clone().into_iter().fold(client.timer(self.clone()), ClientBuilder::transport)
    }

    pub fn spawn(&self, task: impl Future<Output = ()> + MaybeSend + 'static) {
        self.spawner.spawn(Box::pin(task));
    }

    /// Milliseconds since the Unix epoch.
    pub fn now_ms(&self) -> u64 {
        self.timer.now().as_millis() as u64
    }

    /// What `work` gives, unless it takes longer than `limit`.
    pub async fn within<T>(&self, limit: Duration, work: impl Future<Output = T>) -> Option<T> {
        unless(self.timer.sleep(limit), work).await
    }

    /// The time with a counter below it, so that ids sort, and then random digits.
    pub(crate) fn unique(&self, prefix: &str) -> String {
        let now = self.now_ms() << 12;
        let (last, random) = &mut *lock(&self.ids);
        *last = now.max(*last + 1);
        format!("{prefix}_{last:014x}{:012x}", random.u64(..1 << 48))
    }
}

impl Timer for Platform {
    fn sleep(&self, duration: Duration) -> BoxFuture<'static, ()> {
        self.timer.sleep(duration)
    }

    fn now(&self) -> Duration {
        self.timer.now()
    }
}

/// No lock of the engine guards a change that a panic could leave half made.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What `work` gives, unless `stop` comes first. Once both are ready, `stop` wins.
pub(crate) async fn unless<T>(stop: impl Future, work: impl Future<Output = T>) -> Option<T> {
    match select(pin!(stop), pin!(work)).await {
        Either::Left(_) => None,
        Either::Right((value, _)) => Some(value),
    }
}
