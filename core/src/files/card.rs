use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    Character, JsonObject, MAX_CARD_FILE_BYTES, check_size, excerpt, parse_json,
    png::{KEYWORDS, Png},
    repair,
};
use crate::{Error, Result};

/// A character card, read from a PNG or from JSON.
///
/// ```
/// let card = tavern_kit::files::Card::read(br#"{"name": "Ira", "alternate_greetings": "Hi"}"#)?;
/// assert_eq!(card.character().alternate_greetings, ["Hi"]);
/// assert_eq!(card.warnings().len(), 1);
/// # Ok::<(), tavern_kit::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Card {
    source: JsonObject,
    spec: CardSpec,
    /// The character's fields, known and unknown, after repair.
    fields: JsonObject,
    character: Character,
    warnings: Vec<String>,
}

/// The version of the Character Card specification. V1 is flat, and the others keep their fields in `data`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CardSpec {
    V1,
    V2,
    V3,
}

impl Card {
    /// Reads a card file. Its content tells PNG from JSON, whatever its name.
    pub fn read(bytes: &[u8]) -> Result<Self> {
        check_size("The card file", bytes.len(), MAX_CARD_FILE_BYTES)?;
        Png::new(bytes).map_or_else(|| Self::read_json(bytes), |png| Self::read_png(&png))
    }

    pub fn from_json(json: Value) -> Result<Self> {
        let Value::Object(source) = json else {
            return Err(Error::invalid_input(format!(
                "A card is a JSON object, and this is {}",
                excerpt(&json)
            )));
        };
        let data = source.get("data").and_then(Value::as_object);
        let spec = match (data, source.get("spec").and_then(Value::as_str)) {
            (None, _) => CardSpec::V1,
            (_, Some("chara_card_v3")) => CardSpec::V3,
            (_, Some(other)) if !other.starts_with("chara_card") => {
                return Err(Error::invalid_input(format!(
                    "This is not a card: its spec is {}",
                    excerpt(&source["spec"])
                )));
            }
            _ => CardSpec::V2,
        };
        let mut fields = data.unwrap_or(&source).clone();
        let warnings = repair::character(&mut fields, data.and(Some(&source)));
        refuse_other_assets(&fields)?;
        let mut character =
            Character::deserialize(&fields).map_err(|cause| Error::invalid_input(cause.to_string()))?;
        character.name = character.name.trim().into();
        if character.name.is_empty() {
            return Err(Error::invalid_input("The card has no name"));
        }
        Ok(Self { source, spec, fields, character, warnings })
    }

    pub fn character(&self) -> &Character {
        &self.character
    }

    /// What had to be repaired or passed over, one sentence each.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    pub fn spec(&self) -> CardSpec {
        self.spec
    }

    /// The card's JSON as it came.
    pub fn source(&self) -> &JsonObject {
        &self.source
    }

    /// The card for `imports.character`: all of it, with mistyped fields repaired.
    pub fn payload(&self) -> JsonObject {
        self.to_spec(self.spec)
    }

    /// The repaired card in the layout of that version. Fields that the version does not know are kept.
    pub fn to_spec(&self, spec: CardSpec) -> JsonObject {
        let mut card = if self.spec == CardSpec::V1 { JsonObject::new() } else { self.source.clone() };
        let mut fields = self.fields.clone();
        let (name, version) = match spec {
            CardSpec::V1 => {
                card.retain(|key, _| !matches!(key.as_str(), "spec" | "spec_version" | "data"));
                card.extend(fields);
                return card;
            }
            CardSpec::V2 => ("chara_card_v2", "2.0"),
            CardSpec::V3 => ("chara_card_v3", "3.0"),
        };
        if spec != self.spec {
            add_required_fields(&mut fields, spec);
        }
        card.insert("spec".into(), name.into());
        if spec != self.spec || !card.get("spec_version").is_some_and(Value::is_string) {
            card.insert("spec_version".into(), version.into());
        }
        card.insert("data".into(), fields.into());
        card
    }

    /// `image`, a PNG, with this card in place of any that it held. A V3 card also gets a V2 copy, for
    /// programs that know no better.
    pub fn to_png(&self, image: &[u8]) -> Result<Vec<u8>> {
        let png = Png::new(image).filter(|png| !png.is_cut_short());
        let png = png.ok_or_else(|| Error::invalid_input("The picture for a card must be a whole PNG"))?;
        let text = |card: JsonObject| Value::Object(card).to_string();
        let source = text(self.source.clone());
        Ok(match self.spec {
            CardSpec::V3 => png.with_cards(&[("chara", text(self.to_spec(CardSpec::V2))), ("ccv3", source)]),
            CardSpec::V1 | CardSpec::V2 => png.with_cards(&[("chara", source)]),
        })
    }

    fn read_png(png: &Png) -> Result<Self> {
        let mut cards = KEYWORDS
            .iter()
            .filter_map(|key| Some(png.card_json(key)?.and_then(|json| Self::read_json(&json))));
        match cards.next() {
            Some(Ok(card)) => Ok(card),
            Some(Err(error)) => {
                let Some(Ok(mut older)) = cards.next() else { return Err(error) };
                older
                    .warnings
                    .insert(0, format!("The ccv3 chunk is damaged, so the chara chunk was read. {error}"));
                Ok(older)
            }
            None if png.is_cut_short() => {
                Err(Error::invalid_input("The PNG is cut short, before any card in it"))
            }
            None => Err(Error::invalid_input(
                "There is no card in this image. Editors and chat apps strip it: use the original file",
            )),
        }
    }

    fn read_json(bytes: &[u8]) -> Result<Self> {
        let (text, is_malformed) = super::text::decode(bytes);
        if is_malformed {
            return Err(Error::invalid_input("The card is neither a PNG nor JSON in UTF-8"));
        }
        if text.trim().is_empty() {
            return Err(Error::invalid_input("The card is empty"));
        }
        Self::from_json(
            parse_json(&text).map_err(|cause| Error::invalid_input(format!("The card is {cause}")))?,
        )
    }
}

/// Lorebooks and presets are JSON files with a `name` too, and would pass for a blank character.
fn refuse_other_assets(fields: &JsonObject) -> Result<()> {
    let other = [("entries", "lorebook"), ("prompts", "preset"), ("mes", "chat message")];
    match other.iter().find(|(key, _)| fields.contains_key(*key)) {
        Some((_, kind)) if !fields.contains_key("first_mes") && !fields.contains_key("personality") => {
            Err(Error::invalid_input(format!("This is a {kind}, not a character card")))
        }
        _ => Ok(()),
    }
}

fn add_required_fields(fields: &mut JsonObject, spec: CardSpec) {
    let blank = json!({
        "description": "", "personality": "", "scenario": "", "first_mes": "", "mes_example": "",
        "creator_notes": "", "system_prompt": "", "post_history_instructions": "", "alternate_greetings": [],
        "tags": [], "creator": "", "character_version": "", "extensions": {},
    });
    for (name, empty) in blank.as_object().into_iter().flatten() {
        fields.entry(name).or_insert_with(|| empty.clone());
    }
    if spec == CardSpec::V3 {
        fields.entry("group_only_greetings").or_insert(json!([]));
    }
}
