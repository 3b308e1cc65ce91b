//! A tool's JSON Schema, compiled.

use jsonschema::{Draft, Validator};
use tavern_kit::Json;

use super::text::shortened;

const REPORTED_FAULTS: usize = 5;

/// Keywords that only describe. So does any that starts with `x-`, or with TypeBox's `~`.
const ANNOTATIONS: &[&str] = &[
    "$comment",
    "$defs",
    "default",
    "deprecated",
    "description",
    "examples",
    "readOnly",
    "title",
    "writeOnly",
];

pub(crate) struct Schema(Validator);

impl Schema {
    /// Refuses a schema that would promise the model more than is checked.
    pub fn strict(schema: &Json) -> Result<Self, String> {
        if schema["type"] != "object" {
            return Err(r#"its type must be "object""#.into());
        }
        // TypeBox writes tuples in the older form, and names no draft.
        let newest = Draft::Draft202012.detect(schema);
        let compile = |draft| {
            let options = jsonschema::options().offline().with_draft(draft);
            let options = options.should_validate_formats(true).should_ignore_unknown_formats(false);
            options.build(schema).map(|validator| (validator, draft))
        };
        let (validator, draft) = compile(newest)
            .or_else(|fault| compile(Draft::Draft201909.detect(schema)).map_err(|_| fault))
            .map_err(|fault| fault.to_string())?;
        match unenforced_keyword(draft, schema) {
            Some(keyword) => Err(format!("the keyword `{keyword}` cannot be enforced")),
            None => Ok(Self(validator)),
        }
    }

    /// For a schema that another program wrote and enforces as well.
    #[cfg(feature = "mcp")]
    pub fn lenient(schema: &Json) -> Result<Self, String> {
        let compile = |draft| {
            jsonschema::options().offline().with_draft(draft).should_validate_formats(false).build(schema)
        };
        let older = |fault| compile(Draft::Draft7).or_else(|_| compile(Draft::Draft4)).map_err(|_| fault);
        compile(Draft::Draft202012).or_else(older).map(Self).map_err(|fault| fault.to_string())
    }

    pub fn check(&self, arguments: &Json) -> Result<(), String> {
        if self.0.is_valid(arguments) {
            return Ok(());
        }
        let faults = self.0.iter_errors(arguments).take(REPORTED_FAULTS).map(|fault| {
            let place = format!("arguments{}", fault.instance_path());
            let told = fault.masked_with("the value").to_string();
            format!("{place}: {}", shortened(&told, 300))
        });
        Err(faults.collect::<Vec<_>>().join("; "))
    }
}

fn unenforced_keyword(draft: Draft, schema: &Json) -> Option<&str> {
    let is_honoured = |keyword: &str| {
        draft.is_known_keyword(keyword) && !keyword.starts_with("content")
            || ANNOTATIONS.contains(&keyword)
            || keyword.starts_with("x-")
            || keyword.starts_with('~')
    };
    let own = schema.as_object()?.keys().map(String::as_str).find(|keyword| !is_honoured(keyword));
    own.or_else(|| draft.subresources_of(schema).find_map(|inner| unenforced_keyword(draft, inner)))
}
