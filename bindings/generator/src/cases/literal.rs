//! A JSON value as a Kotlin or Swift expression of a given type.

use anyhow::{Context, Result, bail, ensure};
use heck::{ToLowerCamelCase, ToShoutySnakeCase};
use serde_json::{Map, Value};
use uniffi_bindgen::{
    ComponentInterface,
    interface::{AsType, DefaultValue, Enum, Literal, Record, Type, Variant},
};

use super::Language::{self, Kotlin, Swift};

pub struct Writer<'a> {
    pub interface: &'a ComponentInterface,
    pub language: Language,
}

impl Writer<'_> {
    /// An argument with its label.
    pub fn named(&self, name: &str, ty: &Type, value: Option<&Value>) -> Result<String> {
        let literal = match (value, ty) {
            (Some(value), _) => self.literal(ty, value),
            (None, Type::Optional { .. }) => Ok(self.either("null", "nil").into()),
            (None, _) => bail!("{name} is missing"),
        };
        let (name, literal) = (name.to_lower_camel_case(), literal.context(name.to_owned())?);
        Ok(self.either(format!("`{name}` = {literal}"), format!("{name}: {literal}")))
    }

    fn literal(&self, ty: &Type, value: &Value) -> Result<String> {
        Ok(match (ty, value) {
            (Type::Optional { inner_type }, Value::Null) if !null_is_a_value(inner_type) => {
                self.either("null", "nil").into()
            }
            (Type::Optional { inner_type }, _) => self.literal(inner_type, value)?,
            (Type::Boolean, Value::Bool(_)) => value.to_string(),
            (Type::Int64, _) if value.is_i64() => format!("{value}{}", self.either("L", "")),
            (Type::UInt16 | Type::UInt32 | Type::UInt64, _) if value.is_u64() => {
                format!("{value}{}", self.either("u", ""))
            }
            (Type::Float64, Value::Number(number)) => format!("{:?}", number.as_f64().unwrap_or_default()),
            (Type::String, Value::String(text)) => self.quoted(text),
            (Type::Custom { name, .. }, _) if name == "JsonValue" || value.is_object() => {
                format!("parse{name}({})", self.quoted(&value.to_string()))
            }
            (Type::Sequence { inner_type }, Value::Array(items)) => {
                let items = joined(items.iter().map(|item| self.literal(inner_type, item)))?;
                self.either(format!("listOf({items})"), format!("[{items}]"))
            }
            (Type::Map { value_type, .. }, Value::Object(members)) => self.map(value_type, members)?,
            (Type::Record { name, .. }, Value::Object(members)) => {
                self.record(self.interface.get_record_definition(name).context("no such record")?, members)?
            }
            (Type::Enum { name, .. }, _) => {
                self.enumeration(self.interface.get_enum_definition(name).context("no such enum")?, value)?
            }
            _ => bail!("{value} is not a {ty:?}"),
        })
    }

    fn map(&self, ty: &Type, members: &Map<String, Value>) -> Result<String> {
        let member = |(key, value): (&String, &Value)| {
            Ok(format!("{}{}{}", self.quoted(key), self.either(" to ", ": "), self.literal(ty, value)?))
        };
        let members = joined(members.iter().map(member))?;
        Ok(self.either(
            format!("mapOf({members})"),
            format!("[{}]", if members.is_empty() { ":" } else { &members }),
        ))
    }

    fn record(&self, record: &Record, members: &Map<String, Value>) -> Result<String> {
        let mut undeclared = members.clone();
        let mut written = Vec::new();
        for field in record.fields() {
            let given = undeclared.shift_remove(&field.name().to_lower_camel_case());
            let given = match field.name() {
                "rest" => Some(undeclared.clone().into()),
                name => given.or_else(|| undeclared.shift_remove(name)),
            };
            match (field.default_value(), given) {
                // The one value of such a field tells the forms of a union apart.
                (Some(DefaultValue::Literal(Literal::String(only))), Some(given)) => {
                    ensure!(given == *only, "{given} is not {only}");
                }
                (Some(_), None) => {}
                (_, given) => written.push(self.named(field.name(), &field.as_type(), given.as_ref())?),
            }
        }
        Ok(format!("{}({})", record.name(), written.join(", ")))
    }

    /// The case that the value names, or else the first that can hold the most of it.
    fn enumeration(&self, enumeration: &Enum, value: &Value) -> Result<String> {
        let (word, content) = match value {
            Value::Null => (Some("clear"), value),
            _ if enumeration.name().ends_with("StreamEvent") => (value["type"].as_str(), &value["payload"]),
            _ => (value.as_str(), value),
        };
        let is_named = |case: &&Variant| word.is_some_and(|word| letters(word) == letters(case.name()));
        let named = enumeration.variants().iter().filter(is_named);
        let mut holding: Vec<_> = enumeration.variants().iter().filter(|case| case.has_fields()).collect();
        holding.sort_by_key(|case| self.keys_left_over(&case.fields()[0].as_type(), content));
        let written = named.chain(holding).find_map(|case| {
            let name = match self.language {
                Kotlin if enumeration.is_flat() => case.name().to_shouty_snake_case(),
                Kotlin => case.name().to_owned(),
                Swift => format!("`{}`", case.name().to_lower_camel_case()),
            };
            Some(match case.fields().first() {
                Some(field) => format!("{name}({})", self.literal(&field.as_type(), content).ok()?),
                None => name,
            })
        });
        Ok(format!("{}.{}", enumeration.name(), written.with_context(|| format!("no case holds {value}"))?))
    }

    fn keys_left_over(&self, ty: &Type, value: &Value) -> usize {
        let Some(members) = value.as_object() else { return 0 };
        let record = ty.name().and_then(|name| self.interface.get_record_definition(name));
        let fields = record.map(Record::fields).unwrap_or_default();
        members.keys().filter(|key| fields.iter().all(|field| letters(field.name()) != letters(key))).count()
    }

    fn quoted(&self, text: &str) -> String {
        let escape = |letter: char| match (letter, letter as u32) {
            ('"' | '\\', _) => format!("\\{letter}"),
            ('$', code) | (_, code @ (..0x20 | 0x7f)) => {
                self.either(format!("\\u{code:04x}"), format!("\\u{{{code:x}}}"))
            }
            _ => letter.into(),
        };
        format!("\"{}\"", text.chars().map(escape).collect::<String>())
    }

    fn either<T>(&self, kotlin: T, swift: T) -> T {
        match self.language {
            Kotlin => kotlin,
            Swift => swift,
        }
    }
}

fn null_is_a_value(ty: &Type) -> bool {
    match ty {
        Type::Enum { name, .. } => name.ends_with("Patch"),
        Type::Custom { name, .. } => name == "JsonValue",
        _ => false,
    }
}

fn letters(word: &str) -> String {
    word.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "")
}

fn joined(items: impl Iterator<Item = Result<String>>) -> Result<String> {
    Ok(items.collect::<Result<Vec<_>>>()?.join(", "))
}
