//! What tools save, and results too long for the model. Each is a text file with its record beside it.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::Mutex,
};

use serde::{Deserialize, Serialize};
use tavern_kit::portable::BoxFuture;

use super::files;
use crate::{
    Platform, Result,
    id::{ArtifactId, SessionId},
    platform::lock,
    tool::ArtifactSink,
};

const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Artifact {
    /// The version of this record.
    pub format: u32,
    pub id: ArtifactId,
    pub session_id: SessionId,
    pub name: String,
    pub bytes: usize,
    /// Milliseconds since the Unix epoch.
    pub created_at: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ArtifactContent {
    pub artifact: Artifact,
    pub content: String,
}

#[derive(Clone)]
pub struct Artifacts {
    pub(super) folder: PathBuf,
}

/// Saves one session's artifacts, and remembers those of the current turn.
pub(super) struct Shelf {
    pub artifacts: Artifacts,
    pub session_id: SessionId,
    pub platform: Platform,
    pub recent: Mutex<Vec<Artifact>>,
}

impl Artifacts {
    /// The oldest first.
    pub async fn list(&self, session_id: &SessionId) -> Result<Vec<Artifact>> {
        files::at(self.of(session_id), |folder| {
            let records =
                files::list(folder)?.into_iter().filter(|path| path.extension() == Some("json".as_ref()));
            records.map(|path| Ok(serde_json::from_slice(&fs::read(path)?)?)).collect()
        })
        .await
    }

    pub async fn read(&self, id: &ArtifactId) -> Result<Option<ArtifactContent>> {
        let name = files::path_of(Path::new(""), id.as_str());
        files::at(self.folder.clone(), move |folder| find(folder, &name)).await
    }

    pub(super) fn of(&self, session_id: &SessionId) -> PathBuf {
        files::path_of(&self.folder, session_id.as_str())
    }
}

fn find(folder: &Path, name: &Path) -> io::Result<Option<ArtifactContent>> {
    if let Some(record) = files::unless_missing(fs::read(folder.join(name).with_extension("json")))? {
        let content = fs::read_to_string(folder.join(name).with_extension("txt"))?;
        return Ok(Some(ArtifactContent { artifact: serde_json::from_slice(&record)?, content }));
    }
    files::list(folder)?
        .iter()
        .filter(|path| path.is_dir())
        .find_map(|inner| find(inner, name).transpose())
        .transpose()
}

impl ArtifactSink for Shelf {
    fn save(&self, name: String, content: String) -> BoxFuture<'_, Result<String, String>> {
        let (id, session_id) = (ArtifactId::generate(&self.platform), self.session_id.clone());
        let path = files::path_of(&self.artifacts.of(&session_id), id.as_str());
        let artifact = Artifact {
            format: FORMAT,
            id,
            session_id,
            name,
            bytes: content.len(),
            created_at: self.platform.now_ms(),
        };
        let saving = files::at(path, move |path| {
            files::write(&path.with_extension("txt"), content.as_bytes())?;
            files::write(&path.with_extension("json"), &serde_json::to_vec(&artifact)?).map(|()| artifact)
        });
        Box::pin(async {
            let artifact = saving.await.map_err(|error| error.message)?;
            lock(&self.recent).push(artifact.clone());
            Ok(artifact.id.to_string())
        })
    }
}
