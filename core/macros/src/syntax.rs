//! Readings of Rust syntax that the macros share.

use heck::ToLowerCamelCase;
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::{Attribute, Expr, ExprLit, GenericArgument, Lit, Meta, PathArguments, Type, ext::IdentExt};

pub fn camel_case(name: &Ident) -> String {
    name.unraw().to_string().to_lower_camel_case()
}

pub fn doc_text(attributes: &[Attribute]) -> String {
    let lines = attributes.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => match &pair.value {
            Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) => Some(line.value().trim().to_owned()),
            _ => None,
        },
        _ => None,
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// The last name in a type's path, such as `Vec` in `Vec<String>`.
pub fn type_name(ty: &Type) -> String {
    let Type::Path(path) = ty else { return String::new() };
    path.path.segments.last().map(|segment| segment.ident.to_string()).unwrap_or_default()
}

/// `T`, when the type is `wrapper<T>`.
pub fn wrapped<'a>(ty: &'a Type, wrapper: &str) -> Option<&'a Type> {
    let Type::Path(path) = ty else { return None };
    let segment = path.path.segments.last().filter(|segment| segment.ident == wrapper)?;
    let PathArguments::AngleBracketed(generics) = &segment.arguments else { return None };
    match generics.args.first()? {
        GenericArgument::Type(inner) => Some(inner),
        _ => None,
    }
}

pub fn json_text(literal: &Lit) -> String {
    quote!(#literal).to_string()
}

pub fn optional(value: Option<impl quote::ToTokens>) -> TokenStream {
    value.map_or_else(|| quote!(None), |value| quote!(Some(#value)))
}

pub fn shape_of(ty: impl quote::ToTokens) -> TokenStream {
    quote!(<#ty as crate::shape::Described>::SHAPE)
}

/// Lists a type among `shape::declarations()`.
pub fn declaration(name: &Ident, attributes: &[Attribute]) -> TokenStream {
    let (text, doc, shape) = (name.to_string(), doc_text(attributes), shape_of(name));
    quote! {
        #[cfg(feature = "docs")]
        inventory::submit!(crate::shape::Declaration { name: #text, doc: #doc, shape: #shape });
    }
}
