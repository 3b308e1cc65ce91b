//! Lists that page by offset.

use std::ops::RangeInclusive;

use rusqlite::{params_from_iter, types::Value};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::json;
use tavern_kit::{shape::Described, transport::Response};

use super::{Call, Wire, check};
use crate::{
    ApiError,
    database::{Store, row},
    error::Result,
};

pub(crate) struct Listing {
    pub limit: i64,
    pub offset: i64,
    pub sort_by: &'static str,
    pub sort_order: &'static str,
}

/// A query's conditions, each with one `?`.
#[derive(Default)]
pub(crate) struct Filter(Vec<(&'static str, Value)>);

impl Filter {
    /// A condition whose value is absent is left out.
    pub fn and(mut self, condition: &'static str, value: Option<impl Into<Value>>) -> Self {
        self.0.extend(value.map(|value| (condition, value.into())));
        self
    }

    pub fn and_text(self, condition: &'static str, value: Option<&str>) -> Self {
        self.and(condition, value.map(str::to_owned))
    }
}

impl Listing {
    /// `columns` are those that it can be sorted by, the default first.
    pub fn new(call: &Call, columns: &[&'static str]) -> Result<Self> {
        Ok(Self {
            sort_by: one_of(call, "sort_by", columns)?,
            sort_order: one_of(call, "sort_order", &["desc", "asc"])?,
            ..Self::ascending(call, columns[0], 100)?
        })
    }

    pub fn ascending(call: &Call, sort_by: &'static str, most: i64) -> Result<Self> {
        let limit = number(call, "limit", 1..=most)?.unwrap_or(50);
        let offset = number(call, "offset", 0..=check::ANY)?.unwrap_or(0);
        Ok(Self { limit, offset, sort_by, sort_order: "asc" })
    }

    /// Answers with a page of `rows`, a table or a subquery that has an `id`.
    pub fn answer<T>(&self, store: &Store, rows: &str, filter: Filter) -> Result<Response>
    where
        T: Described + Serialize + DeserializeOwned,
    {
        let Self { limit, offset, sort_by, sort_order } = self;
        let (conditions, mut values): (Vec<_>, Vec<_>) = filter.0.into_iter().unzip();
        let rows = format!("{rows} WHERE {}", [&["TRUE"][..], &conditions].concat().join(" AND "));
        let total = store.value(&format!("SELECT count(*) FROM {rows}"), params_from_iter(&values))?;
        let sql =
            format!("SELECT * FROM {rows} ORDER BY {sort_by} {sort_order}, id {sort_order} LIMIT ? OFFSET ?");
        values.extend([limit, offset].map(|number| Value::Integer(*number)));
        let items: Vec<T> = store.all(&sql, params_from_iter(&values), row::record)?;
        Ok(self.with_meta(Wire::list(&items)?, total))
    }

    pub fn with_meta(&self, data: Wire, total: i64) -> Response {
        let Self { limit, offset, sort_by, sort_order } = self;
        let meta = json!({
            "total": total,
            "limit": limit,
            "offset": offset,
            "has_more": offset + limit < total,
            "sort_by": sort_by,
            "sort_order": sort_order,
        });
        data.enveloped().with("meta", &meta).bare()
    }
}

fn number(call: &Call, name: &str, range: RangeInclusive<i64>) -> Result<Option<i64>> {
    let value = call.parameter(name).map(|text| text.parse()).transpose();
    let value = value.map_err(|_| ApiError::invalid(name, "must be a whole number"))?;
    check::number(name, value, range).map(|()| value)
}

fn one_of(call: &Call, name: &str, words: &[&'static str]) -> Result<&'static str> {
    let given = call.parameter(name);
    let word = words.iter().find(|word| given.as_ref().is_none_or(|given| given == *word));
    word.copied().ok_or_else(|| ApiError::invalid(name, format!("must be one of {}", words.join(", "))))
}
