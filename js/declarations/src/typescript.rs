//! Shapes as TypeScript types.

use tavern_kit::shape::{self, Declaration, Field, Shape};

pub fn declarations() -> String {
    shape::declarations().into_iter().map(declaration).collect()
}

fn declaration(&Declaration { name, doc, shape }: &Declaration) -> String {
    let definition = match shape {
        _ if type_of(shape) != name => format!("type {name} = {};", type_of(shape)),
        Shape::Record(record) => {
            let rest = if record.open.0 { "  [key: string]: unknown;\n" } else { "" };
            let fields: String = record.fields.iter().map(field).collect();
            // Only a type alias fits where `Record<string, unknown>` is asked for. Options are merged into, though.
            if name.ends_with("Options") {
                format!("interface {name} {{\n{fields}{rest}}}")
            } else {
                format!("type {name} = {{\n{fields}{rest}}};")
            }
        }
        Shape::Choice(choice) => {
            let values = choice.0.values.iter().map(|value| format!("\"{value}\""));
            let values: Vec<_> = values.chain(choice.0.open.then(|| "(string & {})".into())).collect();
            format!("type {name} = {};", values.join(" | "))
        }
        Shape::Union(union) => {
            let members: Vec<_> = union.members.iter().map(|member| type_of(member)).collect();
            format!("type {name} = {};", members.join(" | "))
        }
        _ => unreachable!("only records, choices and unions have names"),
    };
    format!("{}export {definition}\n\n", comment(doc, ""))
}

fn field(field: &Field) -> String {
    let (optional, or_undefined) = if field.marks.optional { ("?", " | undefined") } else { ("", "") };
    let or_null = if field.marks.nullable { " | null" } else { "" };
    let (name, ty) = (field.names.public, type_of(field.shape));
    format!("{}  {name}{optional}: {ty}{or_null}{or_undefined};\n", comment(field.doc.0, "  "))
}

pub fn type_of(shape: &Shape) -> String {
    match shape {
        Shape::Text => "string".into(),
        Shape::Int | Shape::Number => "number".into(),
        Shape::Bool => "boolean".into(),
        Shape::Json => "unknown".into(),
        Shape::Object => "Record<string, unknown>".into(),
        Shape::Literal(json) => (*json).into(),
        Shape::Choice(choice) => choice.0.name.into(),
        Shape::Record(record) => record.name.0.into(),
        Shape::Union(union) => union.name.0.into(),
        Shape::List(item @ Shape::Nullable(_)) => format!("({})[]", type_of(item)),
        Shape::List(item) => format!("{}[]", type_of(item)),
        Shape::Map(entry) => format!("Record<string, {}>", type_of(entry)),
        Shape::Nullable(inner) => format!("{} | null", type_of(inner)),
    }
}

pub fn comment(doc: &str, indent: &str) -> String {
    match &doc.replace("*/", "*\\/").lines().collect::<Vec<_>>()[..] {
        [] => String::new(),
        [line] => format!("{indent}/** {line} */\n"),
        lines => {
            let lines: String =
                lines.iter().map(|line| format!("{indent} * {line}").trim_end().to_owned() + "\n").collect();
            format!("{indent}/**\n{lines}{indent} */\n")
        }
    }
}
