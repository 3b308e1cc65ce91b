//! The page that lists every operation.

use tavern_kit::{
    api::RESOURCES,
    call::{Operation, Resource, Returns},
};

use crate::typescript::type_of;

pub fn markdown() -> String {
    let introduction = "# API index\n\n\
        Every operation, as JavaScript, Kotlin and Swift name it; Rust has the same words in snake_case. The types \
        and their fields are documented in each language's own declarations. Building the npm package rewrites this \
        page from `core/src/api`.\n";
    RESOURCES
        .iter()
        .filter(|resource| !resource.operations.is_empty())
        .fold(introduction.into(), |page, resource| page + &section(resource))
}

fn section(resource: &Resource) -> String {
    let rows: String = resource.operations.iter().map(row).collect();
    let head = "| operation | route | returns | does |\n| --- | --- | --- | --- |";
    format!("\n## {}\n\n{}\n\n{head}\n{rows}", resource.path, first_paragraph(resource.doc.0))
}

fn row(operation: &Operation) -> String {
    let code = |shape| format!("`{}`", type_of(shape).replace('|', "\\|"));
    let returns = match operation.returns {
        Returns::Value(shape) if operation.paging_key().is_some() => code(shape) + ", paged",
        Returns::Value(shape) => code(shape),
        Returns::Nothing => "nothing".into(),
        Returns::Download => "a download".into(),
        Returns::RespondStream(shape) => format!("events, then {}", code(shape)),
        Returns::ProjectEvents => "events".into(),
    };
    let Operation { name, method, route, .. } = operation;
    format!(
        "| `{name}` | `{method} {route}` | {returns} | {} |\n",
        first_paragraph(operation.about.0.doc).replace('|', "\\|")
    )
}

fn first_paragraph(doc: &str) -> String {
    doc.split("\n\n").next().unwrap_or_default().replace('\n', " ")
}
