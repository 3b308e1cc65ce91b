//! Between columns and the API's records.

use rusqlite::{
    Row,
    types::{FromSqlError, ValueRef},
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use tavern_kit::{
    JsonObject,
    shape::{Described, Shape},
};

/// Fills each field from the column of its wire name. One that has no column is null, or an empty list.
pub(crate) fn record<T: Described + DeserializeOwned>(row: &Row) -> rusqlite::Result<T> {
    let fields = if let Shape::Record(record) = T::SHAPE { record.fields } else { &[] };
    let mut object = JsonObject::with_capacity(fields.len());
    for field in fields {
        let value = match (row.get_ref(field.names.wire), field.shape) {
            (Err(_), Shape::List(_)) => Value::Array(Vec::new()),
            (Err(_) | Ok(ValueRef::Null), _) => Value::Null,
            (Ok(column), Shape::Bool) => (column.as_i64()? != 0).into(),
            (Ok(column), Shape::Int) => column.as_i64()?.into(),
            (Ok(column), Shape::Text | Shape::Choice(_) | Shape::Literal(_)) => column.as_str()?.into(),
            (Ok(_), _) => json(row, field.names.wire)?,
        };
        object.insert(field.names.public.into(), value);
    }
    serde_json::from_value(object.into()).map_err(|cause| FromSqlError::other(cause).into())
}

/// The first column.
pub(crate) fn first<T: rusqlite::types::FromSql>(row: &Row) -> rusqlite::Result<T> {
    row.get(0)
}

/// One of the API's enums.
pub(crate) fn choice<T: for<'a> From<&'a str>>(row: &Row, column: &str) -> rusqlite::Result<T> {
    Ok(row.get_ref(column)?.as_str()?.into())
}

/// JSON, with NULL for the default.
pub(crate) fn json<T: DeserializeOwned + Default>(row: &Row, column: &str) -> rusqlite::Result<T> {
    let Some(text) = row.get_ref(column)?.as_str_or_null()? else { return Ok(T::default()) };
    serde_json::from_str(text).map_err(|cause| FromSqlError::other(cause).into())
}

/// A value for a column that [`json`] reads.
pub(crate) fn to_json(value: &impl Serialize) -> Option<String> {
    serde_json::to_string(value).ok().filter(|text| text != "null")
}
