//! A session as it is stored.

use rusqlite::{Row, params};
use tavern_kit::{JsonObject, api::*};

use crate::{
    ApiError,
    branches::{self, MAIN},
    database::{Store, new_id, row},
    error::Result,
    floors, messages, pages, projects,
    prompt::Cast,
    snapshot,
};

pub(crate) struct Session {
    pub record: SessionRecord,
    pub project_id: String,
    pub is_temporary: bool,
    pub character: Option<JsonObject>,
    pub user: Option<JsonObject>,
}

impl Session {
    /// One that has not been stored, in no project yet.
    pub fn new(store: &Store) -> Self {
        let (created_at, updated_at) = (store.now, store.now);
        let status = SessionStatus::Active.to_string();
        let record = SessionRecord { id: new_id(), status, created_at, updated_at, ..Default::default() };
        Self { record, project_id: String::new(), is_temporary: false, character: None, user: None }
    }

    /// Never a temporary conversation.
    pub fn find(store: &Store, id: &str) -> Result<Self> {
        let found =
            store.first("SELECT * FROM sessions WHERE id = ? AND NOT is_temporary", [id], Self::read)?;
        found.ok_or_else(|| ApiError::not_found("Session", id))
    }

    /// As [`Self::find`], without reading the cards.
    pub fn project_of(store: &Store, id: &str) -> Result<String> {
        let sql = "SELECT project_id FROM sessions WHERE id = ? AND NOT is_temporary";
        store.first(sql, [id], row::first)?.ok_or_else(|| ApiError::not_found("Session", id))
    }

    pub fn read(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            record: row::record(row)?,
            project_id: row.get("project_id")?,
            is_temporary: row.get("is_temporary")?,
            character: row::json(row, "character")?,
            user: row::json(row, "user")?,
        })
    }

    pub fn id(&self) -> &str {
        &self.record.id
    }

    pub fn cast(&self) -> Cast {
        Cast::new(self.character.as_ref(), self.user.as_ref())
    }

    pub fn sync_policy(&self) -> SessionCharacterSyncPolicy {
        let binding = self.record.character_binding.as_ref();
        binding.map_or(SessionCharacterSyncPolicy::Pin, |binding| binding.sync_policy.clone())
    }

    /// `source` is the stored version that the snapshot was taken from, if any.
    pub fn bind_character(&mut self, snapshot: JsonObject, source: Option<&CharacterVersion>) -> Result<()> {
        let name = snapshot::name(&snapshot, "character_snapshot")?.into();
        let summary =
            SessionCharacterSnapshotSummary { name, has_greeting: snapshot::has_greeting(&snapshot) };
        self.record.character_binding = Some(SessionCharacterBinding {
            character_id: source.map(|version| version.character_id.clone()),
            character_version_id: source.map(|version| version.id.clone()),
            snapshot_summary: Some(summary),
            sync_policy: self.sync_policy(),
        });
        self.character = Some(snapshot);
        Ok(())
    }

    pub fn bind_version(&mut self, mut version: CharacterVersion) -> Result<()> {
        self.bind_character(version.snapshot.take().unwrap_or_default(), Some(&version))
    }

    pub fn bind_user(&mut self, snapshot: JsonObject) -> Result<()> {
        let summary = SessionUserSnapshotSummary { name: snapshot::name(&snapshot, "user_snapshot")?.into() };
        self.record.user_binding =
            Some(SessionUserBinding { snapshot_summary: Some(summary), user_id: None });
        self.user = Some(snapshot);
        Ok(())
    }

    /// Stores a new session with its main branch, in a project of its own unless it has one.
    pub fn insert(&mut self, store: &Store) -> Result<()> {
        if self.project_id.is_empty() {
            self.project_id = projects::add(store, self.record.title.as_deref().unwrap_or("Untitled"))?;
        }
        self.record.deep_binding.get_or_insert(false);
        let sql = "INSERT INTO sessions (id, project_id, is_temporary, status, created_at, updated_at, deep_binding)
                   VALUES (?1, ?2, ?3, '', ?4, ?4, FALSE)";
        store.execute(sql, (self.id(), &self.project_id, self.is_temporary, self.record.created_at))?;
        self.save(store)?;
        branches::register(store, self.id(), MAIN, None)
    }

    pub fn save(&self, store: &Store) -> Result<()> {
        let sql = "UPDATE sessions SET title = ?, status = ?, updated_at = ?, character_binding = ?, user_binding = ?,
                       deep_binding = ?, prompt_mode = ?, tool_preset_key = ?, model_provider = ?, model_name = ?,
                       model_params = ?, metadata = ?, user = ?, character = ?
                   WHERE id = ?";
        let record = &self.record;
        let values = params![
            record.title,
            record.status,
            record.updated_at,
            row::to_json(&record.character_binding),
            row::to_json(&record.user_binding),
            record.deep_binding,
            record.prompt_mode,
            record.tool_preset_key,
            record.model_provider,
            record.model_name,
            row::to_json(&record.model_params),
            row::to_json(&record.metadata),
            row::to_json(&self.user),
            row::to_json(&self.character),
            record.id,
        ];
        store.execute(sql, values).map(drop)
    }

    /// Floor 0, with a version for each of the character's greetings.
    pub fn greet(&self, store: &Store) -> Result<()> {
        let greetings = self.cast().greetings();
        let Some(first) = greetings.first() else { return Ok(()) };
        let token_out = crate::prompt::estimate_tokens(first);
        let floor =
            FloorRecord { state: FloorState::Committed, token_out, ..floors::new(store, self.id(), MAIN) };
        floors::insert(store, &floor)?;
        for greeting in &greetings {
            let page_id = pages::add(store, &floor.id, 0, PageKind::Output)?;
            messages::add(store, &page_id, "assistant", greeting, "greeting")?;
        }
        Ok(())
    }
}
