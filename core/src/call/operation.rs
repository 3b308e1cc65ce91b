//! Constant descriptions of the operations, as `#[resource]` writes them.

use crate::shape::{Field, ForDocs, Shape};

pub struct Resource {
    /// Where it hangs on the JavaScript client, such as `projects.inbox`.
    pub path: &'static str,
    pub operations: &'static [Operation],
    pub type_name: ForDocs<&'static str>,
    pub doc: ForDocs<&'static str>,
}

pub struct Operation {
    pub resource: &'static str,
    /// In camelCase.
    pub name: &'static str,
    pub method: &'static str,
    /// Such as `/sessions/{sessionId}`.
    pub route: &'static str,
    /// Takes the place of `route` when the input has a value for its placeholder.
    pub scoped_route: Option<&'static str>,
    pub input: Option<Input>,
    /// A wire key and a string that are always sent with the input.
    pub fixed: Option<&'static (&'static str, &'static str)>,
    pub returns: Returns,
    /// The dotted path of the result in the response; empty for the whole body.
    pub at: &'static str,
    /// The server may be silent for as long as a model thinks.
    pub generates: bool,
    pub takes_caller_owner: bool,
    /// A success without its flag is false, where it would otherwise be true.
    pub needs_flag: bool,
    /// The arguments that JavaScript takes before its `options`.
    pub positional: &'static [&'static str],
    pub about: ForDocs<About>,
}

#[derive(Clone, Copy)]
pub struct Input {
    pub shape: &'static Shape,
    /// Otherwise it is the body.
    pub in_query: bool,
    /// The JavaScript argument that holds the fields, unless they lie in `options` itself.
    pub key: Option<&'static str>,
}

#[derive(Clone, Copy)]
pub enum Returns {
    Value(&'static Shape),
    Nothing,
    Download,
    /// The events of a turn, and then this result.
    RespondStream(&'static Shape),
    ProjectEvents,
}

#[derive(Clone, Copy)]
pub struct About {
    pub doc: &'static str,
    /// The name of the TypeScript type of `options`, where it is not the usual one.
    pub js_options: Option<&'static str>,
    /// One for each placeholder of the route.
    pub path_shapes: &'static [&'static Shape],
}

impl Operation {
    /// Such as `projects.inbox.list`.
    pub fn full_name(&self) -> String {
        [self.resource, ".", self.name].concat()
    }

    /// The names of the route's placeholders, in order.
    pub fn path_names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.route.split(['{', '}']).skip(1).step_by(2)
    }

    pub fn input_fields(&self) -> &'static [Field] {
        match self.input {
            Some(Input { shape: Shape::Record(record), .. }) => record.fields,
            _ => &[],
        }
    }
}
