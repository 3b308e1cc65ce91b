//! A case as `conformance/README.md` describes it.

use std::{collections::HashMap, env, fs};

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tavern_kit::{CallOptions, Error, Result, api, call::Operation};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    pub op: String,
    pub why: String,
    args: Vec<Value>,
    pub request: Option<Value>,
    pub response: Answer,
    #[serde(default, deserialize_with = "even_null")]
    pub result: Option<Value>,
    pub error: Option<Value>,
    pub events: Option<Value>,
    #[serde(default)]
    pub unrecognized: bool,
}

#[derive(Deserialize)]
pub struct Answer {
    pub status: u16,
    #[serde(default)]
    pub headers: HashMap<String, String>,
    pub body: Option<Value>,
    pub text: Option<String>,
    pub sse: Option<Vec<Value>>,
}

/// A case's arguments, by name.
pub struct Arguments {
    pub operation: &'static Operation,
    named: Value,
}

impl Case {
    pub fn all() -> Vec<Self> {
        let mut cases = Vec::new();
        let own = concat!(env!("CARGO_MANIFEST_DIR"), "/../conformance");
        for entry in fs::read_dir(env::var("CONFORMANCE_CASES").as_deref().unwrap_or(own)).unwrap() {
            let path = entry.unwrap().path();
            if path.extension().is_some_and(|extension| extension == "jsonl")
                && !path.ends_with("helpers.jsonl")
            {
                let text = fs::read_to_string(&path).unwrap();
                let read = serde_json::Deserializer::from_str(&text).into_iter();
                cases.extend(
                    read.map(|case| case.unwrap_or_else(|error| panic!("{}: {error}", path.display()))),
                );
            }
        }
        cases
    }

    pub fn arguments(&self) -> Arguments {
        let operation = api::operations().find(|operation| operation.full_name() == self.op);
        let operation = operation.unwrap_or_else(|| panic!("{} is not an operation", self.op));
        let mut named = self.args.get(operation.positional.len()).cloned().unwrap_or(json!({}));
        for (name, value) in operation.positional.iter().zip(&self.args) {
            named[name] = value.clone();
        }
        Arguments { operation, named }
    }
}

impl Arguments {
    /// The values of the route's placeholders, in order.
    pub fn path(&self) -> impl Iterator<Item = &str> {
        self.operation.path_names().map(|name| self.named[name].as_str().unwrap())
    }

    /// What a type has no room for is refused by the compiler, and so counts as refused here.
    pub fn input<T: DeserializeOwned>(&self) -> Result<T> {
        let key = self.operation.input.and_then(|input| input.key);
        let fields = key.map_or(Some(&self.named), |key| self.named.get(key));
        T::deserialize(fields.unwrap_or(&json!({}))).map_err(|error| Error::invalid_input(error.to_string()))
    }

    pub fn options(&self) -> CallOptions {
        let shared =
            json!({ "accountId": self.named["accountId"], "callerOwner": self.named["callerOwner"] });
        CallOptions::deserialize(shared).unwrap()
    }
}

fn even_null<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(input).map(Some)
}
