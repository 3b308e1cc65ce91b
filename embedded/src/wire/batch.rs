//! One change to many records, where a missing record is an outcome and not a failure.

use std::collections::HashSet;

use serde_json::{Value, json};
use tavern_kit::transport::Response;

use super::Wire;
use crate::{ApiError, error::Result};

pub(crate) struct Batch {
    results: Vec<Value>,
    pub meta: Value,
}

impl Batch {
    /// `change` may give the changed record. `action` is the word for its success.
    pub fn run(
        ids: &[String],
        action: &str,
        mut change: impl FnMut(&str) -> Result<Option<Value>>,
    ) -> Result<Self> {
        if !(1..=100).contains(&ids.len()) || ids.iter().collect::<HashSet<_>>().len() < ids.len() {
            return Err(ApiError::invalid("ids", "must have 1 to 100 ids, none of them twice"));
        }
        let mut results = Vec::new();
        for (index, id) in ids.iter().enumerate() {
            let (action, data) = match change(id) {
                Ok(data) => (action, data),
                Err(error) if error.code == "not_found" => ("not_found", None),
                Err(error) if error.code == "active_run_in_progress" => ("conflict", None),
                Err(error) => return Err(error),
            };
            results.push(json!({ "index": index, "id": id, "action": action }));
            if let Some(data) = data {
                results[index]["data"] = data;
            }
        }
        let mut batch = Self { results, meta: Value::Null };
        batch.meta =
            json!({ "total": ids.len(), action: batch.count(action), "not_found": batch.count("not_found") });
        Ok(batch)
    }

    pub fn count(&self, action: &str) -> usize {
        self.results.iter().filter(|result| result["action"] == action).count()
    }

    pub fn reply(self) -> Response {
        Wire::plain(&json!({ "results": self.results, "meta": self.meta })).ok()
    }
}
