//! Properties of the codec, over random values of every operation's input and result.

use fastrand::Rng;
use serde_json::{Value, json};
use tavern_kit::{
    JsonObject, api,
    call::Returns,
    codec::{self, Mode, transcode},
    shape::{Field, Record, Shape},
};

/// One value, in both spellings.
struct Sample {
    public: Value,
    wire: Value,
}

fn shapes() -> impl Iterator<Item = (String, &'static Shape)> {
    api::operations().flat_map(|operation| {
        let result = match operation.returns {
            Returns::Value(shape) | Returns::RespondStream(shape) => Some(shape),
            _ => None,
        };
        result
            .into_iter()
            .chain(operation.input.map(|input| input.shape))
            .map(|shape| (operation.full_name(), shape))
    })
}

fn any_text(random: &mut Rng) -> String {
    const PARTS: [&str; 9] = ["snake_key", "camelKey", "\"", "\\", "\\ud83d", "\n", "\u{1}", "龙🐉", "},"];
    (0..random.usize(1..4)).map(|_| PARTS[random.usize(..PARTS.len())]).collect()
}

fn any_object(random: &mut Rng, depth: u32) -> Value {
    (0..random.usize(1..3)).map(|_| (any_text(random), any_json(random, depth))).collect()
}

fn any_json(random: &mut Rng, depth: u32) -> Value {
    match random.u8(..if depth == 0 { 5 } else { 7 }) {
        0 => Value::Null,
        1 => json!(random.bool()),
        2 => json!(random.i64(..)),
        3 => json!(random.f64() * 10_f64.powi(random.i32(-30..30))),
        4 => json!(any_text(random)),
        5 => (0..random.usize(..3)).map(|_| any_json(random, depth - 1)).collect(),
        _ => any_object(random, depth - 1),
    }
}

/// `None` where a rule or a mark would change the value on purpose: the conformance cases show those.
fn sample(shape: &Shape, random: &mut Rng) -> Option<Sample> {
    let both = match shape {
        Shape::Text | Shape::Choice(_) => json!(any_text(random)),
        Shape::Int => json!(random.i64(..)),
        Shape::Number => json!(random.f64()),
        Shape::Bool => json!(random.bool()),
        Shape::Json => any_json(random, 3),
        Shape::Object => any_object(random, 2),
        Shape::Literal(json) => json.parse().unwrap(),
        Shape::Nullable(_) if random.bool() => Value::Null,
        Shape::Nullable(inner) => return sample(inner, random),
        Shape::Union(union) => return sample(union.members[random.usize(..union.members.len())], random),
        Shape::Record(record) => return sample_record(record, random),
        Shape::List(item) => {
            let items = (0..random.usize(..3)).filter_map(|_| sample(item, random));
            let (public, wire): (Vec<_>, Vec<_>) = items.map(|item| (item.public, item.wire)).unzip();
            return Some(Sample { public: public.into(), wire: wire.into() });
        }
        Shape::Map(entry) => {
            let (key, entry) = (any_text(random), sample(entry, random)?);
            return Some(Sample { public: json!({ &key: entry.public }), wire: json!({ key: entry.wire }) });
        }
    };
    Some(Sample { public: both.clone(), wire: both })
}

fn sample_record(record: &Record, random: &mut Rng) -> Option<Sample> {
    if record.on_read.is_some() || record.on_write.is_some() {
        return None;
    }
    let (mut public, mut wire) = (JsonObject::new(), JsonObject::new());
    let mut fields: Vec<_> = record.fields.iter().collect();
    random.shuffle(&mut fields);
    for field in fields {
        let may_be_absent = field.marks.optional && field.marks.default.is_none();
        match sample_field(field, random) {
            Some(value) if !may_be_absent || random.bool() => {
                public.insert(field.names.public.into(), value.public);
                wire.insert(field.names.wire.into(), value.wire);
            }
            _ if may_be_absent => {}
            _ => return None,
        }
    }
    Some(Sample { public: public.into(), wire: wire.into() })
}

fn sample_field(Field { marks, shape, .. }: &Field, random: &mut Rng) -> Option<Sample> {
    if marks.local || marks.untouched || marks.range.is_some() {
        return None;
    }
    if marks.nullable && !marks.optional && random.bool() {
        return Some(Sample { public: Value::Null, wire: Value::Null });
    }
    sample(shape, random)
        .filter(|value| !(marks.empty_is_absent && [json!([]), json!({})].contains(&value.wire)))
}

fn convert(shape: &Shape, json: &str, mode: Mode<'_>) -> Value {
    let converted =
        transcode(shape, json.as_bytes(), mode).unwrap_or_else(|mismatch| panic!("{mismatch}: {json}"));
    serde_json::from_slice(&converted).unwrap()
}

fn for_samples(mut check: impl FnMut(&str, &Shape, Sample, &mut Rng)) {
    let (random, mut count) = (&mut Rng::with_seed(7), 0);
    for (name, shape) in shapes() {
        for _ in 0..6 {
            let Some(sample) = sample(shape, random) else { continue };
            check(&name, shape, sample, random);
            count += 1;
        }
    }
    assert!(count > 2500, "only {count} samples");
}

#[test]
fn declared_keys_are_renamed_both_ways_and_nothing_else_changes() {
    for_samples(|name, shape, Sample { public, wire }, _| {
        assert_eq!(convert(shape, &public.to_string(), Mode::TO_WIRE), wire, "{name}");
        assert_eq!(convert(shape, &wire.to_string(), Mode::FROM_WIRE), public, "{name}");
        assert_eq!(convert(shape, &format!("{wire:#}"), Mode::FROM_WIRE), public, "{name}");
    });
}

#[test]
fn an_unknown_field_is_passed_in_and_not_sent_out() {
    for_samples(|name, shape, Sample { mut public, wire }, random| {
        if matches!(shape, Shape::Record(_)) {
            let mut newer = wire.clone();
            newer["from_the_future"] = any_json(random, 2);
            public["from_the_future"] = newer["from_the_future"].clone();
            assert_eq!(convert(shape, &newer.to_string(), Mode::FROM_WIRE), public, "{name}");
            assert_eq!(convert(shape, &public.to_string(), Mode::TO_WIRE), wire, "{name}");
        }
    });
}

fn damaged(json: &Value, random: &mut Rng) -> Vec<u8> {
    const SPLINTERS: &[u8] = b"\"\\{}[],:-0e.un \n";
    let mut bytes = json.to_string().into_bytes();
    let (at, splinter) = (random.usize(..bytes.len()), SPLINTERS[random.usize(..SPLINTERS.len())]);
    match random.u8(..4) {
        0 => bytes.truncate(at),
        1 => bytes.insert(at, splinter),
        2 => bytes[at] = splinter,
        _ => drop(bytes.remove(at)),
    }
    String::from_utf8_lossy(&bytes).into_owned().into()
}

fn is_json(bytes: &[u8]) -> bool {
    serde_json::from_slice::<serde::de::IgnoredAny>(bytes).is_ok()
}

#[test]
fn the_grammar_is_that_of_serde_json() {
    for seed in 0..20_000 {
        let random = &mut Rng::with_seed(seed);
        let bytes = damaged(&any_json(random, 3), random);
        assert_eq!(codec::check(&bytes, 128).is_ok(), is_json(&bytes), "{}", bytes.escape_ascii());
    }
}

/// This reaches the rules too, which the samples leave out.
#[test]
fn a_damaged_answer_is_refused_or_gives_json() {
    let random = &mut Rng::with_seed(7);
    for (name, shape) in shapes() {
        let Shape::Record(record) = shape else { continue };
        for _ in 0..20 {
            let mut wire = json!({});
            for field in record.fields {
                let fitting = sample(field.shape, random).filter(|_| random.u8(..8) > 0);
                wire[field.names.wire] = fitting.map_or_else(|| any_json(random, 2), |value| value.wire);
            }
            for bytes in [wire.to_string().into_bytes(), damaged(&wire, random)] {
                for mode in [Mode::FROM_WIRE, Mode { strict: false, ..Mode::FROM_WIRE }, Mode::TO_WIRE] {
                    if let Ok(converted) = transcode(shape, &bytes, mode) {
                        assert!(is_json(&bytes) && is_json(&converted), "{name}: {}", bytes.escape_ascii());
                    }
                }
            }
        }
    }
}

#[test]
fn surrogates_are_repaired_as_a_utf16_decoder_would() {
    const UNITS: [u16; 6] = [0xD83D, 0xDC09, 0xD800, 0xDFFF, 0xD7FF, 0x5C];
    for seed in 0..2000 {
        let mut random = Rng::with_seed(seed);
        let units: Vec<_> = (0..random.usize(..6)).map(|_| UNITS[random.usize(..UNITS.len())]).collect();
        let escapes: String = units.iter().map(|unit| format!("\\u{unit:04X}")).collect();
        let read: String = codec::from_wire(format!("\"{escapes}\\\\ud83d\"").as_bytes()).unwrap();
        assert_eq!(read, String::from_utf16_lossy(&units) + "\\ud83d");
    }
}
