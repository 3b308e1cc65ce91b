use std::{collections::HashMap, pin::pin, task::Poll};

use super::{Batches, Blob, Result, batches::Source, stream_object, transport::header_map};
use crate::{Call, Download};

impl Source for Download {
    type Item = Blob;

    async fn next_batch(&mut self) -> crate::Result<Option<Vec<Blob>>> {
        Ok(self.chunk().await?.map(|bytes| vec![Blob(bytes)]))
    }
}

stream_object! {
    /// A download, or the answer to a raw request: a stream of its bytes, of any size. The request is sent when
    /// it is first read. After `head` alone, call `cancel` to let go of the connection.
    Answer(Download) -> Blob
}

#[derive(uniffi::Record)]
pub struct AnswerHead {
    pub status: i32,
    /// With names in lower case.
    pub headers: HashMap<String, String>,
    /// The name that the server gives a download, without any folder.
    pub file_name: Option<String>,
}

impl From<Call<Download>> for Answer {
    fn from(call: Call<Download>) -> Self {
        Self(Batches::new(call))
    }
}

#[uniffi::export]
impl Answer {
    /// Waits for the status and headers. Ask before reading the bytes as a stream.
    async fn head(&self) -> Result<AnswerHead> {
        let head = |answer: &Download| AnswerHead {
            status: answer.status.into(),
            headers: header_map(&answer.headers),
            file_name: answer.file_name(),
        };
        self.0.read(|answer, _| Poll::Ready(Ok(head(answer)))).await
    }

    /// The rest of the body in one piece, up to the client's `maxBodyBytes`.
    async fn bytes(&self) -> Result<Blob> {
        let bytes = self.0.read(|answer, context| pin!(answer.bytes()).poll(context)).await;
        bytes.map(|bytes| Blob(bytes.into())).inspect_err(|_| self.cancel())
    }
}
