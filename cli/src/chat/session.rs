//! Which session a chat opens.

use anyhow::{Context, Result};
use futures_util::TryStreamExt;
use serde_json::json;
use tavern_kit::{Client, JsonObject, api::*, files::Card};

use super::{Arguments, character};
use crate::terminal;

/// The key of a session's metadata that says which card it was started from.
const CARD_KEY: &str = "tavernCardSha256";

pub async fn open(client: &Client, arguments: &Arguments, card: Option<Card>) -> Result<SessionRecord> {
    if let Some(id) = &arguments.session {
        return client
            .sessions()
            .get_detail(id)
            .await
            .with_context(|| format!("Cannot open the session {id}"));
    }
    if arguments.resume {
        let name = card.as_ref().map(|card| card.character().name.as_str());
        if let Some(session) = latest(client, name).await? {
            return Ok(session);
        }
        terminal::note("There is no chat to continue, so this is a new one");
    }
    start(client, &card.map_or_else(character::built_in, Ok)?, arguments.name.as_deref()).await
}

pub fn character_name(session: &SessionRecord) -> Option<&str> {
    Some(session.character_binding.as_ref()?.snapshot_summary.as_ref()?.name.trim())
}

fn newest_first() -> SessionsListQuery {
    SessionsListQuery { sort_by: Some(SessionsSortBy::UpdatedAt), limit: Some(100), ..Default::default() }
}

/// The latest session in which the user has spoken. One that was opened and left is not their chat.
async fn latest(client: &Client, name: Option<&str>) -> Result<Option<SessionRecord>> {
    let active = SessionsListQuery { status: Some(SessionStatus::Active), ..newest_first() };
    let mut sessions = client.sessions().list(active).items();
    while let Some(session) = sessions.try_next().await? {
        if name.is_some() && character_name(&session) != name {
            continue;
        }
        let opening = SessionsTimelineQuery { limit: Some(2), ..Default::default() };
        let floors = client.sessions().timeline(&session.id, opening).await?.floors;
        if floors.iter().flat_map(|floor| &floor.messages).any(|message| message.role == "user") {
            return Ok(Some(session));
        }
    }
    Ok(None)
}

async fn start(client: &Client, card: &Card, user_name: Option<&str>) -> Result<SessionRecord> {
    const LONGEST_TITLE: usize = 100;
    let fingerprint = character::fingerprint(card);
    let create = |character_id, character_version_id| {
        client.sessions().create(SessionsCreateInput {
            character_id,
            character_version_id,
            title: Some(card.character().name.chars().take(LONGEST_TITLE).collect()),
            metadata: Some(json!({ CARD_KEY: fingerprint })),
            user_snapshot: user_name.map(|name| JsonObject::from_iter([("name".into(), name.into())])),
            ..Default::default()
        })
    };

    // Importing the card for every chat would fill the server with copies of it.
    let recent = client.sessions().list(newest_first()).await?;
    let earlier = recent.into_iter().find(|session| session.metadata[CARD_KEY] == fingerprint);
    if let Some(binding) =
        earlier.and_then(|session| session.character_binding).filter(|it| it.character_id.is_some())
    {
        match create(binding.character_id, binding.character_version_id).await {
            // The character has been deleted since.
            Err(error) if matches!(error.status, Some(404 | 409)) => {}
            outcome => return Ok(outcome?),
        }
    }
    let imported = character::import(client, card).await?;
    Ok(create(Some(imported.character_id), imported.character_version_id).await?)
}
