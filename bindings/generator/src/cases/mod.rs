//! Each conformance case as the call that an app would write, so that the compiler checks it too. The suites
//! give the answers and compare the outcomes.

mod literal;

use std::fs;

use anyhow::{Context, Result, bail};
use heck::{ToLowerCamelCase, ToSnakeCase};
use serde_json::{Value, json};
use uniffi_bindgen::{
    ComponentInterface,
    interface::{Argument, AsType, Type},
};

use self::literal::Writer;

#[derive(Clone, Copy)]
pub enum Language {
    Kotlin,
    Swift,
}

/// Source that defines `calls`, a map from `FILE:LINE` to a function of the client.
pub fn calls(interface: &ComponentInterface, folder: &str, language: Language) -> Result<String> {
    let writer = Writer { interface, language };
    let mut files = fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect::<Result<Vec<_>>>()?;
    files.sort();
    let (mut functions, mut table) = (Vec::new(), String::new());
    for file in files.iter().filter_map(|file| file.to_str()).filter(|file| file.ends_with(".jsonl")) {
        for (line, text) in (1..).zip(fs::read_to_string(format!("{folder}/{file}"))?.lines()) {
            let (place, name) = (format!("{file}:{line}"), format!("case{}", functions.len()));
            let case: Value = serde_json::from_str(text).context(place.clone())?;
            let call = match call(&writer, &case) {
                // What is refused before sending, a typed language may not even be able to write.
                Err(_) if case["request"].is_null() && !case["error"].is_null() => continue,
                call => call.context(place.clone())?,
            };
            let (function, entry) = match language {
                Language::Kotlin => (
                    format!("private suspend fun {name}(client: TavernClient): Any? = {call}"),
                    format!("\"{place}\" to ::{name},\n"),
                ),
                Language::Swift => (
                    format!(
                        "@Sendable private func {name}(_ client: TavernClient) async throws -> Any {{ try await given({call} as Any) }}"
                    ),
                    format!("\"{place}\": {name},\n"),
                ),
            };
            functions.push(function);
            table += &entry;
        }
    }
    let functions = functions.join("\n");
    Ok(match language {
        Language::Kotlin => format!(
            "import tavernkit.*\n{functions}\nval calls = mapOf<String, suspend (TavernClient) -> Any?>(\n{table})\n"
        ),
        Language::Swift => format!(
            "import TavernKit\n{functions}\nlet calls: [String: @Sendable (TavernClient) async throws -> Any] = [\n{table}]\n"
        ),
    })
}

fn call(writer: &Writer, case: &Value) -> Result<String> {
    let given = case["args"].as_array().context("no args")?;
    if let Some(operation) = case["op"].as_str() {
        return operation_call(writer, operation, given);
    }
    let name = case["fn"].as_str().context("neither op nor fn")?;
    let helper = writer.interface.get_function_definition(&name.to_snake_case()).context("no such helper")?;
    let values = given.iter().cloned().map(Some).chain(std::iter::repeat(None));
    Ok(format!("{name}({})", arguments(writer, helper.arguments().into_iter().zip(values))?))
}

fn operation_call(writer: &Writer, operation: &str, given: &[Value]) -> Result<String> {
    let (mut code, mut owner) = ("client".to_owned(), "TavernClient");
    for step in operation.split('.') {
        let object = writer.interface.get_object_definition(owner).context("no such resource")?;
        let method = object.methods().into_iter().find(|method| method.name() == step.to_snake_case());
        let method = method.with_context(|| format!("{owner} has no {step}"))?;
        match method.return_type() {
            Some(Type::Object { name, .. }) if method.arguments().is_empty() => owner = name,
            _ => {
                let values = typed_arguments(writer.interface, &method.arguments(), given);
                let arguments = arguments(writer, method.arguments().into_iter().zip(values))?;
                return Ok(format!("{code}.`{step}`({arguments})"));
            }
        }
        code += &format!(".{step}()");
    }
    bail!("{operation} is a resource")
}

/// JavaScript gives some values by position and the rest in `options`. This finds the value of each parameter.
fn typed_arguments(
    interface: &ComponentInterface,
    parameters: &[&Argument],
    given: &[Value],
) -> Vec<Option<Value>> {
    let (objects, path): (Vec<_>, Vec<_>) = given.iter().partition(|value| value.is_object());
    let (mut objects, mut path) = (objects.into_iter().peekable(), path.into_iter());
    let takes_input = parameters.iter().any(|parameter| parameter.name() == "input");
    let input = objects.next_if(|first| takes_input && first.get("input").is_none());
    let options = objects.next().cloned().unwrap_or(json!({}));

    let value = |parameter: &&Argument| match (parameter.name(), parameter.as_type()) {
        ("pager", _) => None,
        ("call", _) => Some(options.clone()),
        ("options", Type::Record { name, .. }) => {
            let fields = interface.get_record_definition(&name)?.fields().iter();
            let required = fields.filter(|field| field.default_value().is_none());
            let mut options = options.clone();
            for (field, value) in required.zip(&mut path) {
                options[field.name().to_lower_camel_case()] = value.clone();
            }
            Some(options)
        }
        ("input", _) if input.is_some() => input.cloned(),
        (name, Type::Record { .. }) => options.get(name.to_lower_camel_case()).cloned(),
        (name, _) => path.next().or(options.get(name.to_lower_camel_case())).cloned(),
    };
    parameters.iter().map(value).collect()
}

fn arguments<'a>(
    writer: &Writer,
    given: impl Iterator<Item = (&'a Argument, Option<Value>)>,
) -> Result<String> {
    let mut written = Vec::new();
    for (parameter, value) in given {
        if value.is_some() || parameter.default_value().is_none() {
            written.push(writer.named(parameter.name(), &parameter.as_type(), value.as_ref())?);
        }
    }
    Ok(written.join(", "))
}
