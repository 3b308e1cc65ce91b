//! Judges answers more strictly than a client does: no field missing, added, respelled or of another kind.

use serde_json::Value;
use tavern_kit::{
    api::*,
    call::{Operation, Returns},
    shape::{Described, Shape},
};

pub fn check_answer(operation: &Operation, body: &Value) {
    let name = operation.full_name();
    let shape = match operation.returns {
        Returns::Value(shape) | Returns::RespondStream(shape) => shape,
        _ => return,
    };
    let result = operation.at.split_terminator('.').fold(body, |value, key| &value[key]);
    check(shape, result, &name);
    if operation.paging_key() == Some("offset") {
        let keys: Vec<_> = body["meta"].as_object().unwrap().keys().collect();
        assert_eq!(keys, ["total", "limit", "offset", "has_more", "sort_by", "sort_order"], "{name}");
    }
}

pub fn check_event(name: &str, data: &Value) {
    let shape = match name {
        "start" => TavernRespondStartPayload::SHAPE,
        "chunk" => TavernRespondChunkPayload::SHAPE,
        "reasoning" => TavernRespondReasoningPayload::SHAPE,
        "run" => TavernRespondRunPayload::SHAPE,
        "error" => TavernRespondErrorPayload::SHAPE,
        "done" => TavernRespondDonePayload::SHAPE,
        _ => ProjectEventRecord::SHAPE,
    };
    check(shape, data, name);
}

pub fn check_error(body: &Value) {
    let error = &body["error"];
    assert!(error["code"].is_string() && error["message"].is_string(), "{body}");
    if error["code"] == "validation_error" {
        assert!(["path", "message", "code"].iter().all(|key| error["details"][0][key].is_string()), "{body}");
    }
}

fn check(shape: &Shape, value: &Value, path: &str) {
    if let Err(fault) = judge(shape, value, path) {
        panic!("{fault} in {value}");
    }
}

/// What the real server leaves out too, for the client to fill in.
fn may_be_absent(path: &str) -> bool {
    let absent = ["active_pages.is_active", "active_page.is_active", "done.summaries"];
    absent.iter().any(|end| path.ends_with(end))
        || ["imports.character.session.", "imports.character.character_"]
            .iter()
            .any(|start| path.starts_with(start))
}

fn judge(shape: &Shape, value: &Value, path: &str) -> Result<(), String> {
    let fits = match (shape, value) {
        (Shape::Record(record), Value::Object(members)) => {
            if let Some(key) = members
                .keys()
                .find(|key| record.fields.iter().all(|it| it.marks.local || it.names.wire != *key))
            {
                return Err(format!("{path}.{key} is not declared"));
            }
            return record.fields.iter().filter(|field| !field.marks.local).try_for_each(|field| {
                let path = format!("{path}.{}", field.names.wire);
                match members.get(field.names.wire) {
                    None if field.marks.optional || may_be_absent(&path) => Ok(()),
                    None => Err(format!("{path} is missing")),
                    Some(Value::Null) if field.marks.nullable => Ok(()),
                    Some(value) => judge(field.shape, value, &path),
                }
            });
        }
        (Shape::List(item), Value::Array(items)) => {
            return items.iter().try_for_each(|it| judge(item, it, path));
        }
        (Shape::Nullable(inner), value) => {
            return if value.is_null() { Ok(()) } else { judge(inner, value, path) };
        }
        (Shape::Union(union), _) => union.members.iter().any(|member| judge(member, value, path).is_ok()),
        (Shape::Literal(json), _) => serde_json::from_str::<Value>(json).unwrap() == *value,
        (Shape::Text | Shape::Choice(_), _) => value.is_string(),
        (Shape::Int, _) => value.is_i64(),
        (Shape::Number, _) => value.is_number(),
        (Shape::Bool, _) => value.is_boolean(),
        (Shape::Object | Shape::Map(_), _) => value.is_object(),
        (shape, _) => matches!(shape, Shape::Json),
    };
    if fits { Ok(()) } else { Err(format!("{path} is of another kind")) }
}
