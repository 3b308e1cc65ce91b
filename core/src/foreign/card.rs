use super::{Blob, Result};
use crate::{JsonObject, files::Card};

/// A character card, read from its file.
#[derive(uniffi::Record)]
pub struct CharacterCard {
    pub name: String,
    /// What `imports().character` takes: the card, with mistyped fields repaired.
    pub payload: JsonObject,
    /// What had to be repaired.
    pub warnings: Vec<String>,
}

/// Reads a PNG or JSON character card of version 1, 2 or 3.
#[uniffi::export]
fn read_card(file: Blob) -> Result<CharacterCard> {
    let card = Card::read(&file.0)?;
    Ok(CharacterCard {
        name: card.character().name.clone(),
        payload: card.payload(),
        warnings: card.warnings().to_vec(),
    })
}
