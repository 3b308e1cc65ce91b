//! SQLite, on a thread of its own, so that no executor ever waits for the disk.

mod file;
pub(crate) mod row;
mod store;

use std::{
    panic::{self, AssertUnwindSafe},
    sync::{Arc, mpsc},
    thread::{self, JoinHandle},
};

use rusqlite::{Connection, Transaction, TransactionBehavior};
use tavern_sqlite::Presence;
use tokio::sync::{oneshot, watch};

pub(crate) use self::store::{Store, millis, new_id, now};
use crate::{ApiError, OpenError, Options, error::Result, temporary, turn::run};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Access {
    Read,
    /// On the disk before it is acknowledged.
    Write,
    /// A turn's progress, which is not worth waiting for the disk: it outlives the process, if not a power cut.
    Progress,
}

enum Order {
    Run(Box<dyn FnOnce(&Worker) + Send>),
    Close,
}

pub(crate) struct Database {
    orders: mpsc::Sender<Order>,
    thread: Option<JoinHandle<()>>,
    writes: watch::Receiver<()>,
}

impl Database {
    pub fn open(options: Arc<Options>) -> Result<Self, OpenError> {
        let (connection, presence) = file::open(options.folder.as_deref())?;
        let (wrote, writes) = watch::channel(());
        let worker = Worker { connection, presence, options, wrote };
        let (orders, queue) = mpsc::channel();
        let thread = thread::Builder::new().name("tavern-database".into()).spawn(move || {
            while let Ok(Order::Run(job)) = queue.recv() {
                job(&worker);
            }
        });
        Ok(Self { orders, thread: Some(thread.map_err(OpenError::Thread)?), writes })
    }

    /// Runs `job` in one transaction, which its error rolls back.
    pub async fn transact<T: Send + 'static>(
        &self,
        access: Access,
        job: impl FnOnce(&Store) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (done, outcome) = oneshot::channel();
        let job = move |worker: &Worker| {
            let outcome = panic::catch_unwind(AssertUnwindSafe(|| worker.perform(access, job)));
            let _ = done
                .send(outcome.unwrap_or_else(|_| Err(ApiError::internal("The embedded server panicked"))));
        };
        let _ = self.orders.send(Order::Run(Box::new(job)));
        outcome.await.map_err(|_| ApiError::closed())?
    }

    /// Resolves once the files are closed.
    pub async fn close(&self) {
        let _ = self.orders.send(Order::Close);
        let mut writes = self.writes();
        while writes.changed().await.is_ok() {}
    }

    /// Changes with each write by this instance.
    pub fn writes(&self) -> watch::Receiver<()> {
        self.writes.clone()
    }
}

impl Drop for Database {
    /// Waits for the files to be closed, so that the caller can move or delete them.
    fn drop(&mut self) {
        let _ = self.orders.send(Order::Close);
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}

struct Worker {
    connection: Connection,
    presence: Presence,
    options: Arc<Options>,
    /// Last, so that it is dropped after the files.
    wrote: watch::Sender<()>,
}

impl Worker {
    fn perform<T>(&self, access: Access, job: impl FnOnce(&Store) -> Result<T>) -> Result<T> {
        if access != Access::Progress {
            // A full disk must not stop reading, and the next job tries again.
            let _ = self.catch_up();
        }
        self.transact(access, job)
    }

    /// Does what time or another process's death has made due, so that no job sees it undone.
    fn catch_up(&self) -> Result<()> {
        let store = self.store();
        if !run::abandoned(&store)?.is_empty() {
            self.transact(Access::Write, run::close_abandoned)?;
        }
        if temporary::any_due(&store)? {
            self.transact(Access::Write, temporary::expire_and_purge)?;
        }
        Ok(())
    }

    fn transact<T>(&self, access: Access, job: impl FnOnce(&Store) -> Result<T>) -> Result<T> {
        let behavior = match access {
            Access::Read => TransactionBehavior::Deferred,
            Access::Write | Access::Progress => {
                let level = if access == Access::Write { "FULL" } else { "NORMAL" };
                self.connection.pragma_update(None, "synchronous", level)?;
                TransactionBehavior::Immediate
            }
        };
        let transaction = Transaction::new_unchecked(&self.connection, behavior)?;
        let outcome = job(&self.store())?;
        transaction.commit()?;
        if access == Access::Write {
            self.wrote.send_replace(());
        }
        Ok(outcome)
    }

    fn store(&self) -> Store<'_> {
        Store::new(&self.connection, &self.presence, &self.options)
    }
}
