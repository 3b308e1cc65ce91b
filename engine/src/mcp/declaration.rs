//! A server's names and schemas, in forms that every provider takes.

use serde_json::json;
use tavern_kit::Json;

use crate::tool::{LONGEST_NAME, is_name_character};

pub(super) fn prefix(server: &str) -> String {
    format!("mcp__{server}__")
}

/// Depends on nothing but the two names, so it is the same in every session and whatever else is listed.
pub(super) fn name(server: &str, tool: &str) -> String {
    let whole = prefix(server) + tool;
    if whole.len() <= LONGEST_NAME && whole.chars().all(is_name_character) {
        return whole;
    }
    // FNV-1a, since the standard library's hash may change between releases.
    let hash =
        tool.bytes().fold(0x811C_9DC5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    let legal = whole.chars().map(|character| if is_name_character(character) { character } else { '_' });
    format!("{}_{hash:08x}", legal.take(LONGEST_NAME - 9).collect::<String>())
}

/// It may accept more than the server's own schema, which is the one enforced, but never less.
pub(super) fn shown_schema(own: &Json) -> Result<Json, String> {
    let mut schema = jsonschema::options().offline().dereference(own).map_err(|fault| fault.to_string())?;
    let Json::Object(top) = &mut schema else { return Err("it is not an object".into()) };
    if top.get("type").is_some_and(|kind| kind.is_string() && kind != "object") {
        return Err("its arguments are not an object".into());
    }
    let definitions = ["$defs", "definitions"].map(|key| (key, top.shift_remove(key)));
    let mut properties = top.get("properties").and_then(Json::as_object).cloned().unwrap_or_default();
    // Providers refuse these at the top.
    for key in ["allOf", "anyOf", "oneOf", "not", "enum", "$schema"] {
        let Some(Json::Array(branches)) = top.shift_remove(key) else { continue };
        for (name, property) in
            branches.iter().filter_map(|branch| branch["properties"].as_object()).flatten()
        {
            let known = properties.entry(name).or_insert(property.clone());
            if known != property {
                *known = json!({"anyOf": [known, property]});
            }
        }
    }
    top.insert("type".into(), "object".into());
    top.insert("properties".into(), properties.into());
    give_arrays_items(&mut schema);
    // Only a recursive schema still needs them.
    if schema.to_string().contains(r#""$ref""#) {
        definitions
            .into_iter()
            .filter_map(|(key, value)| Some((key, value?)))
            .for_each(|(key, value)| schema[key] = value);
    }
    Ok(schema)
}

fn give_arrays_items(schema: &mut Json) {
    let Json::Object(keywords) = schema else { return };
    if keywords.get("type").is_some_and(|kind| kind == "array") {
        keywords.entry("items").or_insert(json!({}));
    }
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            ("properties", Json::Object(inner)) => inner.values_mut().for_each(give_arrays_items),
            ("allOf" | "anyOf" | "oneOf", Json::Array(inner)) => inner.iter_mut().for_each(give_arrays_items),
            ("items" | "additionalProperties", inner) => give_arrays_items(inner),
            _ => {}
        }
    }
}
