use base64::{Engine, engine::general_purpose::STANDARD};
use miniz_oxide::deflate::compress_to_vec_zlib;
use serde_json::{Value, json};
use tavern_kit::files::{Card, CardSpec, LorePosition, MAX_CARD_CHUNK_BYTES, MAX_CARD_FILE_BYTES};

fn chunk(kind: &str, parts: &[&[u8]]) -> Vec<u8> {
    let body = [kind.as_bytes(), &parts.concat()].concat();
    [&(body.len() as u32 - 4).to_be_bytes(), &body[..], &crc32fast::hash(&body).to_be_bytes()].concat()
}

/// A picture of one pixel, with chunks before and after its data.
fn png(before: &[Vec<u8>], after: &[Vec<u8>]) -> Vec<u8> {
    let header = chunk("IHDR", &[&[0, 0, 0, 1, 0, 0, 0, 1, 8, 0, 0, 0, 0]]);
    let pixels = chunk("IDAT", &[&compress_to_vec_zlib(&[0, 0], 6)]);
    [b"\x89PNG\r\n\x1a\n".to_vec(), header, before.concat(), pixels, after.concat(), chunk("IEND", &[])]
        .concat()
}

fn encoded(name: &str) -> Vec<u8> {
    STANDARD.encode(json!({ "name": name }).to_string()).into_bytes()
}

fn text_chunk(keyword: &str, name: &str) -> Vec<u8> {
    chunk("tEXt", &[keyword.as_bytes(), b"\0", &encoded(name)])
}

fn name_in(file: &[u8]) -> String {
    Card::read(file).unwrap().character().name.clone()
}

fn refusal(file: &[u8]) -> String {
    Card::read(file).unwrap_err().to_string()
}

fn rich_card() -> Value {
    json!({
        "spec": "chara_card_v3", "spec_version": "3.0", "fav": true,
        "data": {
            "name": "Ira 龙", "nickname": "I", "first_mes": "Hi 🐉", "mood": { "deep": [null, 0.1, 1e300] },
            "assets": [{ "type": "icon", "uri": "ccdefault:", "name": "main", "ext": "png" }],
            "extensions": { "x": 1 },
            "character_book": { "odd": 1, "entries": [{ "keys": ["inn"], "content": "Warm.", "odder": {} }] },
        },
    })
}

#[test]
fn finds_the_card_in_any_kind_of_text_chunk_at_any_place() {
    let packed = compress_to_vec_zlib(&encoded("Ira"), 6);
    let software = chunk("tEXt", &[b"Software\0Paint"]);
    for card in [
        text_chunk("Chara", "Ira"),
        chunk("tEXt", &[b"chara\0", br#"{"name":"Ira"}"#]),
        chunk("tEXt", &[b"chara\0eyJuYW1l\r\nIjoiSXJhIn0"]),
        chunk("zTXt", &[b"CCV3\0\0", &packed]),
        chunk("iTXt", &[b"chara\0\0\0en\0Karte\0", &encoded("Ira")]),
        chunk("iTXt", &[b"chara\0\x01\0\0\0", &packed]),
    ] {
        let chunks = [software.clone(), card];
        assert_eq!(name_in(&png(&chunks, &[])), "Ira");
        assert_eq!(name_in(&png(&[], &chunks)), "Ira");
    }
}

#[test]
fn the_v3_chunk_wins_unless_it_is_damaged() {
    let (old, new) = ([text_chunk("Chara", "Old")], [text_chunk("ccv3", "New")]);
    assert_eq!(name_in(&png(&old, &new)), "New");
    assert_eq!(name_in(&png(&new, &old)), "New");

    let card = Card::read(&png(&old, &[chunk("tEXt", &[b"ccv3\0!!"])])).unwrap();
    assert_eq!(card.character().name, "Old");
    assert!(card.warnings()[0].contains("ccv3 chunk is damaged"));
}

#[test]
fn what_is_not_a_card_is_refused_with_the_cause() {
    let whole = png(&[], &[text_chunk("chara", "Ira")]);
    for (file, cause) in [
        (&png(&[], &[])[..], "no card in this image"),
        (&whole[..whole.len() - 20], "cut short"),
        (&png(&[chunk("tEXt", &[b"chara\0?"])], &[]), "not Base64"),
        (&png(&[chunk("zTXt", &[b"chara\0\0junk"])], &[]), "cannot be decompressed"),
        (b"\xFF\xD8\xFF\xE0 a JPEG", "neither a PNG nor JSON"),
        (b" \n", "empty"),
        (b"{\n\"name\": \"Ira\",,}", "line 2"),
        (b"{\"name\": NaN}", "column 10, at \"NaN}\""),
        (b"```json\n{}\n```", "at \"```json\""),
        (b"[1]", "is a JSON object"),
        (br#"{"description":"Tall."}"#, "no name"),
        (br#"{"name":"Inns","entries":{}}"#, "lorebook"),
        (br#"{"spec":"lorebook_v3","data":{"name":"Inns"}}"#, "lorebook_v3"),
        ("[".repeat(100_000).as_bytes(), "deeper than the limit of 127 levels"),
        (("[".repeat(127) + &"]".repeat(127)).as_bytes(), "is a JSON object"),
        (("[".repeat(128) + &"]".repeat(128)).as_bytes(), "deeper than the limit of 127 levels"),
    ] {
        assert!(refusal(file).contains(cause), "{} lacks {cause}", refusal(file));
    }
}

#[test]
fn files_and_compressed_chunks_past_the_limits_are_refused() {
    assert!(refusal(&vec![b' '; MAX_CARD_FILE_BYTES + 1]).contains("limit of 64 MiB"));
    let bomb = compress_to_vec_zlib(&vec![b'A'; MAX_CARD_CHUNK_BYTES + 1], 1);
    assert!(refusal(&png(&[chunk("zTXt", &[b"chara\0\0", &bomb])], &[])).contains("limit of 32 MiB"));
}

#[test]
fn sloppy_fields_are_repaired_with_a_warning_each() {
    let source = json!({ "name": "Top", "scenario": "An inn.", "data": {
        "name": "Ira", "alternate_greetings": "Hi, you", "tags": "a, b", "character_version": 2,
        "character_book": { "scan_depth": "", "token_budget": "500", "entries": {
            "0": { "key": ["inn"], "content": "Warm.", "position": 4, "disable": true, "constant": "true" },
        } },
    } });
    let card = Card::from_json(source.clone()).unwrap();
    let character = card.character();
    assert_eq!(
        (&*character.name, &*character.scenario, &*character.character_version),
        ("Ira", "An inn.", "2")
    );
    assert_eq!(character.alternate_greetings, ["Hi, you"]);
    assert_eq!(character.tags, ["a", "b"]);
    let book = character.character_book.as_ref().unwrap();
    assert_eq!((book.scan_depth, book.token_budget), (None, Some(500)));
    let entry = &book.entries[0];
    assert_eq!(entry.keys, ["inn"]);
    assert_eq!((entry.enabled, entry.constant, entry.position), (false, true, LorePosition::AfterChar));
    assert_eq!(card.warnings().len(), 8, "{:#?}", card.warnings());
    assert_eq!(card.source(), source.as_object().unwrap());

    let payload = Value::Object(card.payload());
    assert_eq!(payload["data"]["character_book"]["entries"][0]["extensions"]["position"], 4);
    let again = Card::from_json(payload).unwrap();
    assert_eq!((again.character(), again.warnings()), (character, &[][..]));
}

#[test]
fn flat_cards_import_and_convert() {
    let card =
        Card::read(br#"{"char_name":"Ira","char_greeting":"Hi","character_book":null,"x":1}"#).unwrap();
    assert_eq!((card.spec(), &*card.character().first_mes), (CardSpec::V1, "Hi"));
    assert_eq!(card.character().character_book, None);
    for spec in [CardSpec::V2, CardSpec::V3] {
        let converted = Card::from_json(card.to_spec(spec).into()).unwrap();
        assert_eq!((converted.spec(), converted.character()), (spec, card.character()));
        assert_eq!(converted.source()["data"]["description"], "");
        assert_eq!(converted.to_spec(CardSpec::V1)["x"], 1);
    }
}

#[test]
fn import_then_export_loses_nothing_and_replaces_old_cards() {
    let card = Card::from_json(rich_card()).unwrap();
    assert_eq!(Value::Object(card.payload()).to_string(), rich_card().to_string());

    let software = [chunk("tEXt", &[b"Software\0Paint"])];
    let old = png(&software, &[text_chunk("CHARA", "Old"), text_chunk("ccv3", "Older")]);
    let exported = card.to_png(&old).unwrap();
    assert_eq!(Card::read(&exported).unwrap(), card);
    let written = |keyword: &str, json: Value| {
        chunk("tEXt", &[keyword.as_bytes(), b"\0", STANDARD.encode(json.to_string()).as_bytes()])
    };
    let cards = [written("chara", card.to_spec(CardSpec::V2).into()), written("ccv3", rich_card())];
    assert_eq!(exported, png(&software, &cards));
}

#[test]
fn a_card_as_editors_save_it_reads_as_a_clean_one() {
    let clean = Card::from_json(rich_card()).unwrap();
    let text = format!("\u{FEFF}{:#}\n\n", rich_card()).replace('\n', "\r\n");
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(Card::read(text.as_bytes()).unwrap(), clean);
    assert_eq!(Card::read(&utf16).unwrap(), clean);
    assert_eq!(name_in(br#"{"name": " Ira "}"#), "Ira");
}

#[test]
fn half_an_emoji_becomes_the_replacement_character() {
    let file = br#"{"name":"hi \ud83d \udc09\ud83d\ud83d\udc09 \\ud83d"}"#;
    assert_eq!(name_in(file), "hi \u{FFFD} \u{FFFD}\u{FFFD}🐉 \\ud83d");
}

#[test]
fn any_value_in_any_field_imports_and_its_payload_needs_no_more_repair() {
    let values =
        json!([null, "", "3", "x, y", -1, 2.5, 1e99, true, [], [1, null, "a", {}], {}, { "a": { "b": 1 } }]);
    let values = values.as_array().unwrap();
    let mut random = fastrand::Rng::with_seed(7);
    let mut fill = |names: &str| -> Value {
        names.split(' ').map(|name| (name, values[random.usize(..values.len())].clone())).collect()
    };
    for _ in 0..500 {
        let mut data = fill("description first_mes alternate_greetings tags extensions character_book");
        data["name"] = "Ira".into();
        if data["character_book"].is_object() {
            data["character_book"] = fill("scan_depth token_budget recursive_scanning");
            let entry = fill("keys content enabled disable insertion_order position extensions");
            data["character_book"]["entries"] = json!([entry]);
        }
        let card = Card::from_json(json!({ "data": data })).unwrap();
        let again = Card::from_json(card.payload().into()).unwrap();
        assert_eq!((again.character(), again.warnings()), (card.character(), &[][..]), "{data}");
    }
}

#[test]
fn damage_after_the_card_costs_nothing_and_no_damage_panics() {
    let card = text_chunk("chara", "Ira");
    let whole = png(std::slice::from_ref(&card), &[]);
    let card_end = 8 + 25 + card.len();
    for at in 0..whole.len() {
        assert_eq!(Card::read(&whole[..at]).is_ok(), at >= card_end);
        let mut damaged = whole.clone();
        damaged[at] ^= 0xFF;
        assert!(Card::read(&damaged).is_ok() || at < card_end);
    }
}
