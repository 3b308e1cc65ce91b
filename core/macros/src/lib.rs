//! The macros with which `tavern-kit` declares each type and operation once. From a declaration they derive
//! serde, the foreign bindings and a constant description. `CONTRIBUTING.md` shows how they are used.

mod choice;
mod field;
mod foreign;
mod operation;
mod record;
mod resource;
mod syntax;
mod union;

use proc_macro::TokenStream;

/// A struct whose fields have a public camelCase name and a name on the wire.
#[proc_macro_attribute]
pub fn record(arguments: TokenStream, item: TokenStream) -> TokenStream {
    report(record::expand(arguments.into(), item.into()))
}

/// An enum of known strings, to which a case for any other is added.
#[proc_macro_attribute]
pub fn choice(arguments: TokenStream, item: TokenStream) -> TokenStream {
    report(choice::expand(arguments.into(), item.into()))
}

/// An enum of forms that a value may take, to which a case for any other is added.
#[proc_macro_attribute]
pub fn union(_: TokenStream, item: TokenStream) -> TokenStream {
    report(union::expand(item.into()))
}

/// A type alias that TypeScript gets too. Without a comment of its own, it points to its target.
#[proc_macro_attribute]
pub fn alias(_: TokenStream, item: TokenStream) -> TokenStream {
    report(syn::parse::<syn::ItemType>(item).map(|mut alias| {
        if alias.attrs.is_empty() {
            let doc = format!(" Another name for `{}`.", syntax::type_name(&alias.ty));
            alias.attrs.push(syn::parse_quote!(#[doc = #doc]));
        }
        let declaration = syntax::declaration(&alias.ident, &alias.attrs);
        quote::quote!(#alias #declaration)
    }))
}

/// An `impl` block of operations without bodies.
#[proc_macro_attribute]
pub fn resource(arguments: TokenStream, item: TokenStream) -> TokenStream {
    report(resource::expand(arguments.into(), item.into()))
}

fn report(expansion: syn::Result<proc_macro2::TokenStream>) -> TokenStream {
    expansion.unwrap_or_else(syn::Error::into_compile_error).into()
}
