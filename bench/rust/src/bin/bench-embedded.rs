//! What embedded costs in a short session and in a long one, on disk.

use std::{
    error::Error,
    fs,
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use serde_json::json;
use tavern_embedded::{Embedded, Options};
use tavern_engine::model::OfflineModel;
use tavern_kit::{Client, api::*};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SIZES: [usize; 3] = [10, 500, 5000];
const ROUNDS: usize = 200;

/// One session in a database of its own.
struct Subject {
    folder: tempfile::TempDir,
    embedded: Embedded,
    client: Client,
    id: String,
    floors: usize,
    /// For each row of the table.
    times: [Vec<Duration>; ROWS.len()],
}

const ROWS: [&str; 4] = ["import", "export", "a turn", "the newest 10 floors"];

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let mut subjects = Vec::new();
    for floors in SIZES {
        subjects.push(Subject::new(floors).await?);
    }
    // In turns, so that a busy machine weighs on each size alike.
    for _ in 0..ROUNDS {
        for subject in &mut subjects {
            subject.take_turn().await?;
        }
    }
    println!("| median, by floors | {} |", SIZES.map(|size| size.to_string()).join(" | "));
    for (row, name) in ROWS.iter().enumerate() {
        let cells: Vec<_> =
            subjects.iter_mut().map(|it| format!("{:.2?}", median(&mut it.times[row]))).collect();
        println!("| {name} | {} |", cells.join(" | "));
    }
    let mut cells = Vec::new();
    for subject in subjects {
        cells.push(subject.bytes_per_turn().await?.to_string());
    }
    println!("| bytes that a turn adds | {} |", cells.join(" | "));
    Ok(())
}

impl Subject {
    async fn new(floors: usize) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let embedded = open(folder.path())?;
        let (client, mut times) = (embedded.client(), <[Vec<Duration>; ROWS.len()]>::default());
        let line = |is_user, words| {
            format!("{}\n", json!({ "name": "Ira", "is_user": is_user, "mes": "word ".repeat(words) }))
        };
        let data = (line(true, 30) + &line(false, 150)).repeat(floors);
        let import = client.imports().chat(ImportChatInput { data, ..Default::default() });
        let ImportedChat::Jsonl(imported) = timed(&mut times[0], import).await? else {
            return Err("not JSONL".into());
        };
        let settings = ExportChatSettings { format: Some(ExportChatFormat::StJsonl), ..Default::default() };
        timed(&mut times[1], client.exports().chat(&imported.session_id, settings)).await?;
        Ok(Self { folder, embedded, client, id: imported.session_id, floors, times })
    }

    /// The new floor is deleted again, so that the session keeps its size.
    async fn take_turn(&mut self) -> Result<()> {
        let sessions = self.client.sessions();
        let floor_id = timed(&mut self.times[2], sessions.respond(&self.id, turn())).await?.floor_id;
        self.client.floors().remove(&floor_id).await?;
        let newest = SessionsTimelineQuery {
            limit: Some(10),
            offset: Some(self.floors as i64 - 10),
            ..Default::default()
        };
        timed(&mut self.times[3], sessions.timeline(&self.id, newest)).await.map(drop)
    }

    async fn bytes_per_turn(self) -> Result<u64> {
        let size = || fs::metadata(self.folder.path().join("tavern.db")).map(|file| file.len());
        self.embedded.close().await;
        let (before, embedded) = (size()?, open(self.folder.path())?);
        for _ in 0..ROUNDS {
            embedded.client().sessions().respond(&self.id, turn()).await?;
        }
        embedded.close().await;
        Ok((size()? - before) / ROUNDS as u64)
    }
}

fn open(folder: &Path) -> Result<Embedded> {
    let (folder, model) = (Some(folder.into()), Arc::new(OfflineModel::new(Duration::ZERO)));
    Ok(Embedded::open(Options {
        folder,
        model: Some(model),
        max_chat_bytes: usize::MAX,
        ..Default::default()
    })?)
}

fn turn() -> SessionRespondFields {
    SessionRespondFields { message: "word ".repeat(30), ..Default::default() }
}

async fn timed<T>(
    times: &mut Vec<Duration>,
    call: impl IntoFuture<Output = tavern_kit::Result<T>>,
) -> Result<T> {
    let start = Instant::now();
    let result = call.await?;
    times.push(start.elapsed());
    Ok(result)
}

fn median(times: &mut [Duration]) -> Duration {
    times.sort();
    times[times.len() / 2]
}
