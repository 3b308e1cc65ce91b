//! Getting a card onto the server.

use std::{fs::File, io::Read, path::Path};

use anyhow::{Context, Result, anyhow};
use ring::digest::{SHA256, digest};
use tavern_kit::{
    Client, Json, JsonObject,
    api::{ImportedCharacter, ImportsCharacterInput},
    files::{Card, CardSpec, MAX_CARD_FILE_BYTES},
};

use crate::terminal;

const SHOWN_WARNINGS: usize = 3;

pub fn built_in() -> Result<Card> {
    Ok(Card::read(include_bytes!("innkeeper.json"))?)
}

pub fn read(path: &Path) -> Result<Card> {
    let read = || -> Result<Card> {
        let mut bytes = Vec::new();
        File::open(path)?.take(MAX_CARD_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        Ok(Card::read(&bytes)?)
    };
    let card = read().with_context(|| format!("Cannot read {}", path.display()))?;
    card.warnings()
        .iter()
        .take(SHOWN_WARNINGS)
        .for_each(|warning| terminal::note(format!("In the card, {warning}")));
    if card.warnings().len() > SHOWN_WARNINGS {
        terminal::note(format!("…and {} more such repairs", card.warnings().len() - SHOWN_WARNINGS));
    }
    Ok(card)
}

/// Tells this card from any other, and from an edited copy of itself.
pub fn fingerprint(card: &Card) -> String {
    let json = Json::from(card.source().clone()).to_string();
    digest(&SHA256, json.as_bytes()).as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A card that is too large for the server is sent again with only what a chat reads. Its lore is never
/// dropped to make it fit: that would be another character.
pub async fn import(client: &Client, card: &Card) -> Result<ImportedCharacter> {
    let send = |payload| {
        client.imports().character(ImportsCharacterInput {
            payload,
            create_session: Some(false),
            title: None,
        })
    };
    match send(card.payload()).await {
        Err(error) if error.status == Some(413) => {}
        outcome => return Ok(outcome?),
    }
    let essentials = without_assets(card);
    let size = |json: &Json| json.to_string().len();
    let (total, lore) = (size(&essentials), essentials["data"].get("character_book").map_or(0, size));
    match send(serde_json::from_value(essentials)?).await {
        Err(error) if error.status == Some(413) => Err(anyhow!(
            "The card is too large for this server: {total} bytes, of which the lorebook has {lore}. \
             Shorten it, or chat without --server. The server says: {error}"
        )),
        outcome => {
            let imported = outcome?;
            terminal::note(
                "The card was too large for this server, so its pictures and add-on data were left out",
            );
            Ok(imported)
        }
    }
}

fn without_assets(card: &Card) -> Json {
    let mut payload = card.to_spec(if card.spec() == CardSpec::V3 { CardSpec::V3 } else { CardSpec::V2 });
    payload.retain(|key, _| matches!(key.as_str(), "spec" | "spec_version" | "data"));
    if let Some(Json::Object(data)) = payload.get_mut("data") {
        data.retain(|key, _| !matches!(key.as_str(), "assets" | "avatar"));
        // An extension that is this small is a setting, which may shape the prompt.
        const LARGEST_SETTING: usize = 8192;
        let extensions = data.get_mut("extensions").and_then(Json::as_object_mut);
        extensions
            .into_iter()
            .for_each(|all: &mut JsonObject| all.retain(|_, it| it.to_string().len() <= LARGEST_SETTING));
    }
    payload.into()
}
