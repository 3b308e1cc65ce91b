//! The server's event streams.

use futures_util::FutureExt;
use serde::de::DeserializeOwned;

use super::{Batches, batches::Source, stream_object};
use crate::{
    Call, Error, RespondStream,
    api::{ProjectEventRecord, TavernRespondStreamEvent},
};

impl<T: DeserializeOwned + 'static> Source for RespondStream<T> {
    type Item = TavernRespondStreamEvent;

    async fn next_batch(&mut self) -> crate::Result<Option<Vec<Self::Item>>> {
        self.next_batch().await
    }

    /// A turn whose end has arrived has closed its connection, and keeps its result.
    fn cancelled(&mut self, error: Error) -> Option<Error> {
        let partial_text = Some(self.partial_text());
        match self.result().now_or_never() {
            Some(outcome) => outcome.err(),
            None => Some(error.with(|error| error.partial_text = partial_text)),
        }
    }
}

/// The object for a turn that ends in a `$result`, since uniffi has no generics.
macro_rules! respond_stream {
    ($name:ident, $result:ty) => {
        $crate::foreign::stream_object! {
            /// The events of a turn. The request is sent when they are first read, and leaving early stops it.
            $name($crate::RespondStream<$result>) -> $crate::api::TavernRespondStreamEvent
        }

        impl From<$crate::Call<$crate::RespondStream<$result>>> for $name {
            fn from(call: $crate::Call<$crate::RespondStream<$result>>) -> Self {
                Self($crate::foreign::Batches::new(call))
            }
        }

        #[uniffi::export]
        impl $name {
            /// The pieces of the reply's text that have arrived. It passes over other events.
            async fn next_text(&self) -> $crate::foreign::Result<Option<Vec<String>>> {
                self.0.read(|turn, context| std::pin::pin!(turn.next_text()).poll(context)).await
            }

            /// Passes over any remaining events, and gives the outcome of the turn.
            async fn result(&self) -> $crate::foreign::Result<$result> {
                self.0.read(|turn, context| std::pin::pin!(turn.result()).poll(context)).await
            }
        }
    };
}
pub(crate) use respond_stream;

impl Source for crate::ProjectEventStream {
    type Item = ProjectEventRecord;

    async fn next_batch(&mut self) -> crate::Result<Option<Vec<Self::Item>>> {
        self.next_batch().await
    }
}

stream_object! {
    /// A project's events, for as long as one connection lasts.
    ProjectEventStream(crate::ProjectEventStream) -> ProjectEventRecord
}

impl From<Call<crate::ProjectEventStream>> for ProjectEventStream {
    fn from(call: Call<crate::ProjectEventStream>) -> Self {
        Self(Batches::new(call))
    }
}
