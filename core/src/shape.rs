//! Constant descriptions of the declared types. The macros write them; the codec and the generators of
//! declarations read them.

use std::collections::HashMap;

use crate::codec::Rule;

/// A value that the server does not interpret. Its keys are never renamed.
pub type Json = serde_json::Value;
pub type JsonObject = serde_json::Map<String, Json>;

/// A field that is always there but may be null, where a plain `Option` is one that may be absent.
pub type Nullable<T> = Option<T>;

pub enum Shape {
    Text,
    Int,
    Number,
    Bool,
    Json,
    Object,
    /// One value only, as JSON text. It tells the members of a union apart.
    Literal(&'static str),
    Choice(ForDocs<&'static Choice>),
    Record(&'static Record),
    Union(&'static Union),
    List(&'static Shape),
    Map(&'static Shape),
    Nullable(&'static Shape),
}

pub struct Record {
    pub name: ForDocs<&'static str>,
    pub fields: &'static [Field],
    /// Completes what was read from the wire, before missing fields are filled in.
    pub on_read: Option<Rule>,
    /// Adjusts what is about to be sent, once it has been checked.
    pub on_write: Option<Rule>,
    /// Whether keys that are not declared belong to the value.
    pub open: ForDocs<bool>,
}

pub struct Field {
    /// Behind a reference, so that the many fields of one name share it.
    pub names: &'static Names,
    pub shape: &'static Shape,
    pub marks: &'static Marks,
    pub doc: ForDocs<&'static str>,
}

pub struct Names {
    /// In camelCase, as JavaScript and serde see it.
    pub public: &'static str,
    pub wire: &'static str,
}

/// What a field's type and attributes say of it. `CONTRIBUTING.md` explains each attribute.
pub struct Marks {
    pub optional: bool,
    pub nullable: bool,
    /// JSON text: sent for an optional field that is absent, read for a required one that is missing.
    pub default: Option<&'static str>,
    pub range: Option<(f64, f64)>,
    pub essential: bool,
    pub empty_is_absent: bool,
    pub untouched: bool,
    pub local: bool,
    pub header: bool,
    pub items: bool,
}

impl Marks {
    pub const NONE: Self = Self {
        optional: false,
        nullable: false,
        default: None,
        range: None,
        essential: false,
        empty_is_absent: false,
        untouched: false,
        local: false,
        header: false,
        items: false,
    };
}

/// A string with known values. Any other is carried along, so the codec has no need of the list.
pub struct Choice {
    pub name: &'static str,
    pub values: &'static [&'static str],
    /// Whether other values are expected, rather than merely tolerated.
    pub open: bool,
}

pub struct Union {
    pub name: ForDocs<&'static str>,
    pub members: &'static [&'static Shape],
}

/// A value that is compiled in only with the `docs` feature, which keeps it out of shipped libraries.
#[derive(Clone, Copy)]
pub struct ForDocs<T>(#[cfg(feature = "docs")] pub T, std::marker::PhantomData<T>);

impl<T: Copy> ForDocs<T> {
    pub const fn new(_value: T) -> Self {
        Self(
            #[cfg(feature = "docs")]
            _value,
            std::marker::PhantomData,
        )
    }
}

/// A named type, as [`declarations`] lists it.
#[cfg(feature = "docs")]
pub struct Declaration {
    pub name: &'static str,
    pub doc: &'static str,
    pub shape: &'static Shape,
}

#[cfg(feature = "docs")]
inventory::collect!(Declaration);

/// Every declared record, choice, union and alias, by name.
#[cfg(feature = "docs")]
pub fn declarations() -> Vec<&'static Declaration> {
    let mut all: Vec<_> = inventory::iter::<Declaration>().collect();
    all.sort_by_key(|declaration| declaration.name);
    all
}

impl Record {
    pub fn field(&self, public_name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.names.public == public_name)
    }
}

/// A type that has a description.
pub trait Described {
    const SHAPE: &'static Shape;
}

macro_rules! describe {
    ($($type:ty => $shape:ident,)*) => {$(
        impl Described for $type {
            const SHAPE: &'static Shape = &Shape::$shape;
        }
    )*};
}

describe! {
    String => Text,
    i64 => Int,
    u32 => Int,
    u64 => Int,
    f64 => Number,
    bool => Bool,
    Json => Json,
    JsonObject => Object,
}

impl<T: Described> Described for Vec<T> {
    const SHAPE: &'static Shape = &Shape::List(T::SHAPE);
}

impl<T: Described> Described for HashMap<String, T> {
    const SHAPE: &'static Shape = &Shape::Map(T::SHAPE);
}

impl<T: Described> Described for Nullable<T> {
    const SHAPE: &'static Shape = &Shape::Nullable(T::SHAPE);
}
