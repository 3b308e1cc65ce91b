//! Runs any operation from its description.

use tavern_kit::{
    Error, Pager, Result, api,
    call::{Invocation, Operation, Returns},
    codec::JsonText,
    stream::{self, EventKind, Progress, ProjectFrame, ProjectReader, RespondFrame, RespondReader},
};

use crate::{Link, command::Command, raw};

/// What JavaScript builds a client's methods from. For each operation, in the order by which commands name
/// them: its resource, its name, its positional arguments, all its arguments, what it returns, and a paged list's
/// field of items.
pub fn operation_table() -> String {
    let row = |operation: &Operation| {
        let returns = match operation.returns {
            Returns::Value(_) if operation.paging_key().is_some() => "page",
            Returns::Value(_) => "value",
            Returns::Nothing => "nothing",
            Returns::Download => "download",
            Returns::RespondStream(_) => "turn",
            Returns::ProjectEvents => "projectEvents",
        };
        let input = match operation.input.and_then(|input| input.key) {
            Some(key) => vec![key],
            None => operation.input_fields().iter().map(|field| field.names.public).collect(),
        };
        let arguments: Vec<_> = operation.path_names().chain(input).collect();
        (operation.resource, operation.name, operation.positional, arguments, returns, operation.items_key())
    };
    serde_json::to_string(&api::operations().map(row).collect::<Vec<_>>()).unwrap_or_default()
}

pub(crate) async fn run(mut command: Command<'_>) -> Result<Vec<u8>> {
    let index = command.json.get("index").and_then(JsonText::parse::<u32>);
    // Without an index, it is a turn's stream that the app has fetched by itself.
    let operation = index.map_or(Some(&stream::ANY_TURN), |index| api::operations().nth(index as usize));
    let operation = operation.ok_or_else(|| Error::invalid_input("There is no such operation"))?;
    let mut invocation = Invocation::from_arguments(
        &command.client,
        operation,
        std::mem::take(&mut command.arguments).as_bytes(),
    )?;
    (invocation.options, invocation.strict) = (std::mem::take(&mut command.options), false);
    if let Some(file) = command.file.take() {
        invocation = invocation.with_file("data", file);
    }
    match operation.returns {
        Returns::Value(_) if command.has_flag("pages") => pages(invocation, command.link).await,
        Returns::Value(_) | Returns::Nothing => invocation.value().await,
        Returns::Download => raw::relay(invocation.open().await?, command.link).await,
        Returns::RespondStream(_) => {
            let wanted = command.json.get("events").into_iter().flat_map(JsonText::items);
            let wanted: Vec<_> =
                wanted.filter_map(|name| EventKind::named(name.text()?.as_bytes())).collect();
            turn(RespondReader::open(invocation).await?, &wanted, command.link).await
        }
        Returns::ProjectEvents => project_events(ProjectReader::open(invocation).await?, command.link).await,
    }
}

async fn pages(mut invocation: Invocation, link: &Link) -> Result<Vec<u8>> {
    let pager = invocation.pager.insert(Pager::default()).clone();
    loop {
        let mut batch = Batch::default();
        batch.push(&[&invocation.clone().value().await?]);
        batch.post(link);
        if pager.is_finished() {
            return Ok(b"null".into());
        }
        link.drained().await;
    }
}

/// A chunk is posted as a bare string, and any other event as `{type, payload}`.
async fn turn(mut reader: RespondReader, wanted: &[EventKind], link: &Link) -> Result<Vec<u8>> {
    let (mut batch, mut ahead, wants_text) = (Batch::default(), 0, wanted.contains(&EventKind::Chunk));
    loop {
        let progress = reader.read(|frame| {
            match frame {
                RespondFrame::Text(text) if wants_text => batch.push(&[text.0]),
                RespondFrame::Event(event) if wanted.contains(&event.kind) => {
                    if let Some(payload) = event.decode()? {
                        batch.push(&[
                            br#"{"type":""#,
                            event.kind.name().as_bytes(),
                            br#"","payload":"#,
                            &payload,
                            b"}",
                        ]);
                    }
                }
                _ => {}
            }
            Ok(())
        });
        let progress = progress.await;
        let posted = batch.post(link);
        if progress? == Progress::Ended {
            return reader.result();
        }
        link.pace(&mut ahead, posted).await;
    }
}

/// A heartbeat is posted as null.
async fn project_events(mut reader: ProjectReader, link: &Link) -> Result<Vec<u8>> {
    let (mut batch, mut ahead) = (Batch::default(), 0);
    loop {
        let progress = reader.read(|frame| {
            batch.push(&[if let ProjectFrame::Event(event) = frame { event.0 } else { b"null" }]);
            Ok(())
        });
        let progress = progress.await;
        let posted = batch.post(link);
        if progress? == Progress::Ended {
            return Ok(b"null".into());
        }
        link.pace(&mut ahead, posted).await;
    }
}

/// The items of one `batch` message: an unclosed JSON list, or nothing.
#[derive(Default)]
pub(crate) struct Batch(Vec<u8>);

impl Batch {
    #[inline]
    pub fn push(&mut self, parts: &[&[u8]]) {
        self.0.push(if self.0.is_empty() { b'[' } else { b',' });
        parts.iter().for_each(|part| self.0.extend_from_slice(part));
    }

    /// Posts what there is, and says how many bytes that was.
    pub fn post(&mut self, link: &Link) -> usize {
        if !self.0.is_empty() {
            self.0.push(b']');
            link.post("batch", &self.0);
        }
        self.0.drain(..).len()
    }
}
