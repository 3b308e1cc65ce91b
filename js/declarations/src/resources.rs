//! Resources as TypeScript interfaces, with the calling conventions of `@tavern/sdk`.

use std::collections::BTreeMap;

use heck::ToUpperCamelCase;
use tavern_kit::{
    api::RESOURCES,
    call::{Operation, Resource, Returns},
    shape::Shape,
};

use crate::typescript::{comment, type_of};

/// An argument, positional or in `options`.
struct Argument {
    name: &'static str,
    ty: String,
    optional: bool,
}

/// Several operations may share one.
struct OptionsType {
    members: Vec<&'static str>,
    text: String,
}

pub fn interfaces() -> String {
    let mut option_types = BTreeMap::new();
    let mut text = format!("export interface TavernResources {{\n{}}}\n\n", children(""));
    for Resource { path, operations, type_name, doc } in RESOURCES {
        let methods: String =
            operations.iter().map(|operation| method(operation, &mut option_types)).collect();
        text += &format!(
            "{}export interface {} {{\n{}{methods}}}\n\n",
            comment(doc.0, ""),
            type_name.0,
            children(path)
        );
    }
    text + &option_types.into_values().map(|options| options.text).collect::<String>()
}

fn children(parent: &str) -> String {
    let child = |resource: &Resource| {
        let (own_parent, name) = resource.path.rsplit_once('.').unwrap_or(("", resource.path));
        (own_parent == parent)
            .then(|| format!("{}  {name}: {};\n", comment(resource.doc.0, "  "), resource.type_name.0))
    };
    RESOURCES.iter().filter_map(child).collect()
}

fn method(operation: &Operation, option_types: &mut BTreeMap<String, OptionsType>) -> String {
    let (positional, named): (Vec<_>, Vec<_>) =
        arguments(operation).into_iter().partition(|argument| operation.positional.contains(&argument.name));
    let spread = spread_record(operation);
    let needs_options =
        named.iter().any(|argument| !argument.optional) || spread.is_some_and(has_required_field);

    let about = operation.about.0;
    let usual = || {
        format!("{}{}Options", operation.resource.to_upper_camel_case(), operation.name.to_upper_camel_case())
    };
    let options = about.js_options.map_or_else(usual, str::to_owned);
    let spread_fields = spread.iter().flat_map(|_| operation.input_fields()).map(|field| field.names.public);
    let members: Vec<_> = named.iter().map(|argument| argument.name).chain(spread_fields).collect();
    let define =
        || OptionsType { members: members.clone(), text: options_type(&options, operation, spread, &named) };
    let known = option_types.entry(options.clone()).or_insert_with(define);
    assert!(known.members == members, "{options} names the options of operations that take different ones");

    let options = Argument { name: "options", ty: options, optional: !needs_options };
    let parameters: Vec<_> = positional.iter().chain([&options]).map(Argument::declaration).collect();
    let (doc, name, parameters) = (comment(about.doc, "  "), operation.name, parameters.join(", "));
    let result = match operation.returns {
        Returns::Value(shape) if operation.paging_key().is_some() => {
            let page = type_of(shape);
            let list = operation.items_key().map_or_else(|| page.clone(), |key| format!("{page}[\"{key}\"]"));
            return format!("{doc}  {name}: Paged<[{parameters}], {page}, {list}[number]>;\n");
        }
        Returns::Value(shape) => format!("Promise<{}>", type_of(shape)),
        Returns::Nothing => "Promise<void>".into(),
        Returns::Download => "Promise<Response>".into(),
        Returns::RespondStream(shape) => format!("RespondCall<{}>", type_of(shape)),
        Returns::ProjectEvents => "ProjectEventCall".into(),
    };
    format!("{doc}  {name}: ({parameters}) => {result};\n")
}

/// Everything but the fields of a record that lies in `options` itself.
fn arguments(operation: &Operation) -> Vec<Argument> {
    let path = operation.path_names().zip(operation.about.0.path_shapes);
    let mut arguments: Vec<_> =
        path.map(|(name, shape)| Argument { name, ty: type_of(shape), optional: false }).collect();
    if let Some((name, shape)) = operation.input.and_then(|input| Some((input.key?, input.shape))) {
        arguments.push(Argument { name, ty: type_of(shape), optional: !has_required_field(shape) });
    }
    let positional =
        operation.input_fields().iter().filter(|field| operation.positional.contains(&field.names.public));
    let is_new = |name| arguments.iter().all(|argument| argument.name != name);
    let fields: Vec<_> = positional.filter(|field| is_new(field.names.public)).collect();
    arguments.extend(fields.iter().map(|field| Argument {
        name: field.names.public,
        ty: type_of(field.shape),
        optional: false,
    }));
    arguments
}

fn spread_record(operation: &Operation) -> Option<&'static Shape> {
    let in_options =
        operation.input_fields().iter().any(|field| !operation.positional.contains(&field.names.public));
    operation.input.filter(|input| input.key.is_none() && in_options).map(|input| input.shape)
}

fn has_required_field(shape: &Shape) -> bool {
    matches!(shape, Shape::Record(record) if record.fields.iter().any(|field| !field.marks.optional))
}

/// An interface, so that it merges with a record of the same name.
fn options_type(name: &str, operation: &Operation, spread: Option<&Shape>, named: &[Argument]) -> String {
    let mut members: String =
        named.iter().map(|argument| format!("  {};\n", argument.declaration())).collect();
    let mut record = spread.map(type_of).filter(|record| record != name);
    if record.as_deref() == Some("BackupRestoreInput") {
        record = Some("Omit<BackupRestoreInput, \"data\">".into());
        members += "  /** The parsed file, or its bytes. */\n  data: BackupFile | JsonFile;\n";
    }
    let callbacks = match operation.returns {
        Returns::RespondStream(_) => Some("RespondStreamCallbacks".into()),
        Returns::ProjectEvents => Some("ProjectEventCallbacks".into()),
        _ => None,
    };
    let bases: Vec<_> = [record, callbacks, Some("RequestOptions".into())].into_iter().flatten().collect();
    format!("export interface {name} extends {} {{\n{members}}}\n\n", bases.join(", "))
}

impl Argument {
    fn declaration(&self) -> String {
        format!("{}{}: {}", self.name, if self.optional { "?" } else { "" }, self.ty)
    }
}
