use std::{collections::HashMap, marker::PhantomData};

use futures_util::{StreamExt, TryStreamExt, stream};
use serde::de::DeserializeOwned;

use super::{Invocation, Operation, Pager, Returns};
use crate::{
    Answer, CallOptions, Client, Result, RetryPolicy, Timeouts, codec,
    portable::{BoxFuture, BoxStream, MaybeSend},
    shape::Described,
};

/// A call that is sent when it is awaited. Dropping the future cancels it and closes its connection.
#[must_use = "a call does nothing until it is awaited"]
pub struct Call<T> {
    invocation: Invocation,
    output: PhantomData<fn() -> T>,
}

/// A file from the server. Its bytes stream, so it can be of any size.
pub type Download = Answer;

/// What an operation can return.
pub trait Output: Sized + MaybeSend + 'static {
    const RETURNS: Returns;

    fn receive(invocation: Invocation) -> BoxFuture<'static, Result<Self>>;
}

impl<T> Call<T> {
    pub(crate) fn new(client: &Client, operation: &'static Operation, path: &[&str], input: Vec<u8>) -> Self {
        Invocation::new(client, operation, path, input).into()
    }

    /// Replaces all the options of this call.
    pub fn options(mut self, options: CallOptions) -> Self {
        self.invocation.options = options;
        self
    }

    pub fn account_id(mut self, account_id: impl Into<String>) -> Self {
        self.invocation.options.account_id = Some(account_id.into());
        self
    }

    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.invocation.options.headers.get_or_insert_with(HashMap::new).insert(name.into(), value.into());
        self
    }

    pub fn timeouts(mut self, timeouts: Timeouts) -> Self {
        self.invocation.options.timeouts = Some(timeouts);
        self
    }

    pub fn retry(mut self, policy: RetryPolicy) -> Self {
        self.invocation.options.retry = Some(policy);
        self
    }

    /// Asks for the page at which `pager` stands, and moves it on.
    pub fn pager(mut self, pager: Pager) -> Self {
        self.invocation.pager = Some(pager);
        self
    }

    pub(crate) fn with_file(self, key: &'static str, file: Vec<u8>) -> Self {
        self.invocation.with_file(key, file).into()
    }
}

impl<T: Output> Call<T> {
    /// This page of a list and each one after it, fetched as they are needed.
    pub fn pages(self) -> BoxStream<'static, Result<T>> {
        let pager = Pager::default();
        Box::pin(stream::try_unfold(self.pager(pager.clone()).invocation, move |invocation| {
            let finished = pager.is_finished();
            async move {
                Ok(if finished { None } else { Some((T::receive(invocation.clone()).await?, invocation)) })
            }
        }))
    }

    /// The items of all the [`pages`](Self::pages).
    pub fn items(self) -> BoxStream<'static, Result<T::Item>>
    where
        T: IntoIterator<IntoIter: MaybeSend>,
    {
        Box::pin(self.pages().map_ok(|page| stream::iter(page).map(Ok)).try_flatten())
    }
}

impl<T> From<Invocation> for Call<T> {
    fn from(invocation: Invocation) -> Self {
        Self { invocation, output: PhantomData }
    }
}

impl<T: Output> IntoFuture for Call<T> {
    type Output = Result<T>;
    type IntoFuture = BoxFuture<'static, Result<T>>;

    fn into_future(self) -> Self::IntoFuture {
        T::receive(self.invocation)
    }
}

impl<T: Described + DeserializeOwned + MaybeSend + 'static> Output for T {
    const RETURNS: Returns = Returns::Value(T::SHAPE);

    fn receive(invocation: Invocation) -> BoxFuture<'static, Result<Self>> {
        let (operation, public) = (invocation.operation, boxed_value(invocation));
        Box::pin(async move {
            codec::from_public(&public.await?).map_err(|mismatch| operation.unreadable(&mismatch))
        })
    }
}

/// Keeps the pipeline's large future out of each instance of `receive`.
fn boxed_value(invocation: Invocation) -> BoxFuture<'static, Result<Vec<u8>>> {
    Box::pin(invocation.value())
}

impl Output for () {
    const RETURNS: Returns = Returns::Nothing;

    fn receive(invocation: Invocation) -> BoxFuture<'static, Result<Self>> {
        Box::pin(async move { boxed_value(invocation).await.map(drop) })
    }
}

impl Output for Download {
    const RETURNS: Returns = Returns::Download;

    fn receive(mut invocation: Invocation) -> BoxFuture<'static, Result<Self>> {
        Box::pin(async move { invocation.open().await })
    }
}
