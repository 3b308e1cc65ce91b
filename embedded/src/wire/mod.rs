//! Reading requests and writing answers, by the real server's conventions.

mod batch;
mod call;
pub(crate) mod check;
mod listing;
mod reply;

pub(crate) use batch::Batch;
pub(crate) use call::Call;
pub(crate) use listing::{Filter, Listing};
pub(crate) use reply::{Wire, deleted, download, event_stream};
