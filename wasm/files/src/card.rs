use serde::Serialize;
use tavern_kit::{
    JsonObject,
    files::{Card, CardSpec, Character, MAX_CARD_FILE_BYTES},
};
use wasm_bindgen::prelude::*;

use crate::{Result, make_room_for, message, to_json};

#[derive(Serialize)]
struct CardRecord<'a> {
    spec: CardSpec,
    character: &'a Character,
    payload: JsonObject,
    source: &'a JsonObject,
    warnings: &'a [String],
}

#[wasm_bindgen(js_name = maxCardBytes)]
pub fn max_card_bytes() -> usize {
    MAX_CARD_FILE_BYTES
}

#[wasm_bindgen(js_name = readCard)]
pub fn read_card(file: &[u8]) -> Result<String> {
    make_room_for(file.len());
    let card = Card::read(file).map_err(message)?;
    to_json(&CardRecord {
        spec: card.spec(),
        character: card.character(),
        payload: card.payload(),
        source: card.source(),
        warnings: card.warnings(),
    })
}

#[wasm_bindgen(js_name = convertCard)]
pub fn convert_card(source: &[u8], spec: &str) -> Result<String> {
    let spec = match spec {
        "v1" => CardSpec::V1,
        "v2" => CardSpec::V2,
        "v3" => CardSpec::V3,
        _ => return Err(format!("spec must be v1, v2 or v3, not {spec}")),
    };
    to_json(&Card::read(source).map_err(message)?.to_spec(spec))
}

#[wasm_bindgen(js_name = writeCardPng)]
pub fn write_card_png(source: &[u8], image: &[u8]) -> Result<Vec<u8>> {
    if image.len() > MAX_CARD_FILE_BYTES {
        return Err(format!("The picture is larger than the limit of {} MiB", MAX_CARD_FILE_BYTES >> 20));
    }
    Card::read(source).and_then(|card| card.to_png(image)).map_err(message)
}
