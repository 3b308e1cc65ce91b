//! What Kotlin and Swift get from a declaration.

use proc_macro2::TokenStream;

use crate::{field::Field, resource::Resource};

/// Attributes for a record.
pub fn record() -> TokenStream {
    TokenStream::new()
}

/// Attributes for a record's field.
pub fn field(_: &Field) -> TokenStream {
    TokenStream::new()
}

/// Attributes for a choice or a union.
pub fn enumeration() -> TokenStream {
    TokenStream::new()
}

/// Items beside a resource.
pub fn resource(_: &Resource) -> TokenStream {
    TokenStream::new()
}
