//! Calls an operation's typed method by name.

use std::fmt::Debug;

use futures_util::{Stream, TryStreamExt, future::LocalBoxFuture};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tavern_kit::{Call, Client, Download, ProjectEventStream, RespondStream, Result, call::Output};

use crate::case::Arguments;

/// What a call gave, turned back from Rust values into JSON.
#[derive(Default)]
pub struct Seen {
    pub result: Value,
    pub events: Vec<Value>,
    pub file: Option<String>,
    pub unrecognized: bool,
}

type Ending<'a> = LocalBoxFuture<'a, Result<()>>;

pub async fn call(client: &Client, arguments: &Arguments, seen: &mut Seen) -> Result<()> {
    start(client, arguments, seen)?.await
}

#[allow(clippy::useless_conversion, reason = "a path value is a string or a choice")]
fn start<'a>(client: &Client, arguments: &Arguments, seen: &'a mut Seen) -> Result<Ending<'a>> {
    let (wanted, mut path) = (arguments.operation.full_name(), arguments.path());
    macro_rules! call_if_wanted {
        ($name:literal, $($accessor:ident).+, $method:ident, [$($in_path:ident)*], [$($input:ident)?]) => {
            if wanted == $name {
                $(let $in_path = path.next().unwrap().into();)*
                $(let $input = arguments.input()?;)?
                let call = client$(.$accessor())+.$method($($in_path,)* $($input)?);
                return Ok(finish(call.options(arguments.options()), seen));
            }
        };
    }
    tavern_kit::each_operation!(call_if_wanted);
    unreachable!("{wanted} has no method")
}

fn finish<T: Output + Outcome<Kind>, Kind>(call: Call<T>, seen: &mut Seen) -> Ending<'_> {
    Box::pin(async { call.await?.observe(seen).await })
}

/// `Kind` keeps the blanket implementation from overlapping the others.
trait Outcome<Kind> {
    async fn observe(self, seen: &mut Seen) -> Result<()>;
}

struct Plain;
struct Streamed;

impl<T: Serialize + Debug> Outcome<Plain> for T {
    async fn observe(self, seen: &mut Seen) -> Result<()> {
        seen.result = seen.note(self);
        Ok(())
    }
}

impl Outcome<Streamed> for Download {
    async fn observe(mut self, seen: &mut Seen) -> Result<()> {
        seen.file = Some(String::from_utf8(self.bytes().await?).unwrap());
        Ok(())
    }
}

impl<T: Serialize + DeserializeOwned + Debug> Outcome<Streamed> for RespondStream<T> {
    async fn observe(mut self, seen: &mut Seen) -> Result<()> {
        seen.drain(&mut self).await?;
        seen.result = seen.note(self.result().await?);
        Ok(())
    }
}

impl Outcome<Streamed> for ProjectEventStream {
    async fn observe(self, seen: &mut Seen) -> Result<()> {
        seen.drain(self).await
    }
}

impl Seen {
    fn note(&mut self, value: impl Serialize + Debug) -> Value {
        self.unrecognized |= format!("{value:?}").contains("Unrecognized(");
        json!(value)
    }

    async fn drain(
        &mut self,
        mut events: impl Stream<Item = Result<impl Serialize + Debug>> + Unpin,
    ) -> Result<()> {
        while let Some(event) = events.try_next().await? {
            let event = self.note(event);
            self.events.push(event);
        }
        Ok(())
    }
}
