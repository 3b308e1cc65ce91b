//! Walks a list page by page, by offset or by cursor.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Operation, Returns};
use crate::{codec::JsonText, shape::Shape};

/// A place in a list. Give the same one to a call again and again, until it [`is_finished`](Self::is_finished).
#[derive(Clone, Default)]
pub struct Pager(Arc<Mutex<Progress>>);

#[derive(Default)]
struct Progress {
    place: Place,
    total: Option<u64>,
}

#[derive(Clone, Default, PartialEq)]
enum Place {
    /// Wherever the call's own arguments say.
    #[default]
    First,
    /// A key of the query, and its value as JSON.
    At(&'static str, Vec<u8>),
    End,
}

impl Pager {
    pub fn is_finished(&self) -> bool {
        self.progress().place == Place::End
    }

    /// How many items the whole list has, if the last page has said so.
    pub fn total(&self) -> Option<u64> {
        self.progress().total
    }

    pub(super) fn position(&self) -> Option<(&'static str, Vec<u8>)> {
        match &self.progress().place {
            Place::At(key, value) => Some((key, value.clone())),
            _ => None,
        }
    }

    pub(super) fn advance(
        &self,
        operation: &Operation,
        input: JsonText<'_>,
        body: JsonText<'_>,
        result: JsonText<'_>,
    ) {
        let Progress { place, total } = &mut *self.progress();
        let meta = body.get("meta").or_else(|| body.get("data.meta"));
        *total = meta.and_then(|meta| meta.get("total")?.parse());
        let next = operation.paging_key().and_then(|key| {
            let value = match key {
                "cursor" => body.get("next_cursor").filter(|cursor| !cursor.is_empty())?.0.to_vec(),
                "after" => {
                    body.get("has_more").filter(|more| more.is_true()).and(body.get("next_after"))?.0.to_vec()
                }
                _ => {
                    let offset = if let Place::At(_, value) = &*place {
                        Some(JsonText(value))
                    } else {
                        input.get(key)
                    };
                    next_offset(operation, offset, meta, result)?.to_string().into_bytes()
                }
            };
            Some(Place::At(key, value))
        });
        // A server that gives the same cursor again would keep us here for ever.
        *place = next.filter(|next| *next != *place).unwrap_or(Place::End);
    }

    fn progress(&self) -> MutexGuard<'_, Progress> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn next_offset(
    operation: &Operation,
    asked: Option<JsonText<'_>>,
    meta: Option<JsonText<'_>>,
    result: JsonText<'_>,
) -> Option<u64> {
    // Without `meta`, only an empty page tells of the end.
    if meta.and_then(|meta| meta.get("has_more")).is_some_and(|more| !more.is_true()) {
        return None;
    }
    let items = operation.items_key().map_or(Some(result), |key| result.get(key));
    let count = items.map_or(0, |items| items.items().count() as u64);
    let offset = meta.and_then(|meta| meta.get("offset")).or(asked).and_then(JsonText::parse::<u64>);
    (count > 0).then(|| offset.unwrap_or(0).saturating_add(count))
}

impl Operation {
    /// The key of the query that says where a page begins, if the operation is a paged list.
    pub fn paging_key(&self) -> Option<&'static str> {
        let is_list = matches!(self.returns, Returns::Value(Shape::List(_))) || self.items_key().is_some();
        let mut keys = self.input_fields().iter().map(|field| field.names.wire);
        keys.find(|key| is_list && matches!(*key, "offset" | "cursor" | "after"))
    }

    /// The field of the result that holds a page's items, unless the result is the list itself.
    pub fn items_key(&self) -> Option<&'static str> {
        let Returns::Value(Shape::Record(record)) = self.returns else { return None };
        record.fields.iter().find(|field| field.marks.items).map(|field| field.names.public)
    }
}
