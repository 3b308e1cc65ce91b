//! Gives a card's known fields the names and types of the specification. Editors write many others.

use serde_json::Value;

use super::{JsonObject, excerpt};

#[derive(Clone, Copy)]
enum Kind {
    Text,
    Texts,
    /// A list of texts, which some editors write as one text with commas.
    Words,
    Flag,
    Number,
    Count,
    Position,
    FreeForm,
    Book,
    Entries,
}

/// A field's name, its kind, and what other formats call it.
type Field = (&'static str, Kind, Option<&'static str>);

const CHARACTER: &[Field] = &[
    ("name", Kind::Text, Some("char_name")),
    ("nickname", Kind::Text, None),
    ("description", Kind::Text, Some("char_persona")),
    ("personality", Kind::Text, None),
    ("scenario", Kind::Text, Some("world_scenario")),
    ("first_mes", Kind::Text, Some("char_greeting")),
    ("alternate_greetings", Kind::Texts, None),
    ("group_only_greetings", Kind::Texts, None),
    ("mes_example", Kind::Text, Some("example_dialogue")),
    ("system_prompt", Kind::Text, None),
    ("post_history_instructions", Kind::Text, None),
    ("creator_notes", Kind::Text, Some("creatorcomment")),
    ("creator", Kind::Text, None),
    ("character_version", Kind::Text, None),
    ("tags", Kind::Words, None),
    ("extensions", Kind::FreeForm, None),
    ("character_book", Kind::Book, None),
];

const BOOK: &[Field] = &[
    ("scan_depth", Kind::Count, None),
    ("token_budget", Kind::Count, None),
    ("recursive_scanning", Kind::Flag, None),
    ("extensions", Kind::FreeForm, None),
    ("entries", Kind::Entries, None),
];

const ENTRY: &[Field] = &[
    ("keys", Kind::Words, Some("key")),
    ("secondary_keys", Kind::Words, Some("keysecondary")),
    ("content", Kind::Text, None),
    ("enabled", Kind::Flag, None),
    ("constant", Kind::Flag, None),
    ("selective", Kind::Flag, None),
    ("case_sensitive", Kind::Flag, Some("caseSensitive")),
    ("insertion_order", Kind::Number, Some("order")),
    ("priority", Kind::Number, None),
    ("extensions", Kind::FreeForm, None),
    ("position", Kind::Position, None),
];

/// Repairs `fields` in place, and says what it changed. What they lack is taken from `outer`, the top
/// level of a V2 or V3 card. Unknown fields are left alone.
pub(super) fn character(fields: &mut JsonObject, outer: Option<&JsonObject>) -> Vec<String> {
    for (name, ..) in CHARACTER {
        let copy = outer.and_then(|outer| outer.get(*name)).filter(|copy| !copy.is_null());
        if let Some(copy) = copy.filter(|_| fields.get(*name).is_none_or(Value::is_null)) {
            fields.insert((*name).into(), copy.clone());
        }
    }
    let mut warnings = Vec::new();
    object(fields, CHARACTER, "", &mut warnings);
    warnings
}

fn object(fields: &mut JsonObject, known: &[Field], path: &str, warnings: &mut Vec<String>) {
    for &(name, kind, alias) in known {
        if let Some(value) = alias.and_then(|alias| fields.get(alias)).filter(|_| !fields.contains_key(name))
        {
            fields.insert(name.into(), value.clone());
        }
        let Some(value) = fields.get_mut(name) else { continue };
        if !kind.fits(value) {
            let found = excerpt(value);
            let Some(repaired) = kind.coerce(value) else {
                warnings.push(format!("{path}{name} is {found}, not {}: the default is used", kind.name()));
                fields.shift_remove(name);
                continue;
            };
            warnings.push(format!(
                "{path}{name} is {found}, not {}: read as {}",
                kind.name(),
                excerpt(&repaired)
            ));
            *value = repaired;
        }
        match (kind, value) {
            (Kind::Book, Value::Object(book)) => object(book, BOOK, &format!("{path}{name}."), warnings),
            (Kind::Entries, Value::Array(entries)) => {
                for (index, fields) in entries.iter_mut().filter_map(Value::as_object_mut).enumerate() {
                    entry(fields, &format!("{path}{name}[{index}]."), warnings);
                }
            }
            _ => {}
        }
    }
}

fn entry(fields: &mut JsonObject, path: &str, warnings: &mut Vec<String>) {
    let numeric_position = fields.get("position").filter(|position| position.is_number()).cloned();
    object(fields, ENTRY, path, warnings);
    if let Some(disabled) = fields.get("disable").and_then(flag) {
        fields.entry("enabled").or_insert(Value::Bool(!disabled));
    }
    // SillyTavern has more positions than the specification's two, and looks for its own number here.
    if let Some(position) = numeric_position
        && let Value::Object(extensions) = fields.entry("extensions").or_insert(JsonObject::new().into())
    {
        extensions.entry("position").or_insert(position);
    }
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Texts | Self::Words => "a list of texts",
            Self::Flag => "true or false",
            Self::Number => "a number",
            Self::Count => "a count",
            Self::Position => "before_char or after_char",
            Self::FreeForm | Self::Book => "an object",
            Self::Entries => "a list of entries",
        }
    }

    fn fits(self, value: &Value) -> bool {
        let is_list_of =
            |is_item: fn(&Value) -> bool| value.as_array().is_some_and(|all| all.iter().all(is_item));
        match self {
            Self::Text => value.is_string(),
            Self::Texts | Self::Words => is_list_of(Value::is_string),
            Self::Flag => value.is_boolean(),
            Self::Number => value.is_number(),
            Self::Count => value.as_u64().is_some_and(|count| u32::try_from(count).is_ok()),
            Self::Position => matches!(value.as_str(), Some("before_char" | "after_char")),
            Self::FreeForm | Self::Book => value.is_object(),
            Self::Entries => is_list_of(Value::is_object),
        }
    }

    fn coerce(self, value: &Value) -> Option<Value> {
        let is_entry = |entry: &&Value| entry.is_object();
        match (self, value) {
            (Self::Text, _) => text(value).map(Value::from),
            (Self::Words, Value::String(words)) => {
                Some(words.split(',').map(str::trim).filter(|word| !word.is_empty()).collect())
            }
            (Self::Texts | Self::Words, Value::Array(items)) => Some(items.iter().filter_map(text).collect()),
            (Self::Texts | Self::Words, _) => {
                text(value).filter(|one| !one.is_empty()).map(|one| vec![one].into())
            }
            (Self::Flag, _) => flag(value).map(Value::from),
            (Self::Number, _) => value.as_str()?.trim().parse().ok().map(Value::Number),
            (Self::Count, _) => {
                number(value).filter(|count| *count >= 0.0).map(|count| (count as u32).into())
            }
            (Self::Position, _) => {
                number(value).map(|at| if at == 0.0 { "before_char" } else { "after_char" }.into())
            }
            (Self::Entries, Value::Array(entries)) => {
                Some(entries.iter().filter(is_entry).cloned().collect())
            }
            (Self::Entries, Value::Object(by_id)) => Some(by_id.values().filter(is_entry).cloned().collect()),
            (Self::FreeForm | Self::Book | Self::Entries, _) => None,
        }
    }
}

pub(super) fn text(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        Value::Array(lines) => Some(lines.iter().filter_map(text).collect::<Vec<_>>().join("\n")),
        other => Some(other.to_string()),
    }
}

pub(super) fn flag(value: &Value) -> Option<bool> {
    let from_word = || value.as_str()?.trim().to_ascii_lowercase().parse().ok();
    value.as_bool().or_else(from_word).or_else(|| number(value).map(|number| number != 0.0))
}

pub(super) fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|number| number.is_finite())
}
