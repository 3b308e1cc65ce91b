//! Bounds that mean `Send` on native targets and nothing on wasm, where futures hold JavaScript values.

pub use bounds::*;

#[cfg(not(target_family = "wasm"))]
mod bounds {
    pub use futures_util::{future::BoxFuture, stream::BoxStream};
    pub use std::marker::{Send as MaybeSend, Sync as MaybeSync};
}

#[cfg(target_family = "wasm")]
mod bounds {
    pub use futures_util::{future::LocalBoxFuture as BoxFuture, stream::LocalBoxStream as BoxStream};

    pub trait MaybeSend {}
    impl<T: ?Sized> MaybeSend for T {}

    pub trait MaybeSync {}
    impl<T: ?Sized> MaybeSync for T {}
}
