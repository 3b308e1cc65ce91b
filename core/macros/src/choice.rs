//! `#[choice]`.

use heck::ToSnakeCase;
use proc_macro2::TokenStream;
use quote::quote;
use syn::{ItemEnum, LitStr, Result, Variant};

use crate::{foreign, syntax::declaration};

pub fn expand(arguments: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let open = match arguments.to_string().as_str() {
        "" => false,
        "open" => true,
        _ => return Err(syn::Error::new_spanned(arguments, "a choice takes only `open`")),
    };
    let ItemEnum { attrs, vis, ident: name, mut variants, .. } = syn::parse2(item)?;
    let values = variants.iter_mut().map(take_value).collect::<Result<Vec<_>>>()?;
    let (cases, variants) =
        (variants.iter().map(|variant| &variant.ident).collect::<Vec<_>>(), variants.iter());
    let (text, declaration, foreign) = (name.to_string(), declaration(&name, &attrs), foreign::enumeration());
    Ok(quote! {
        #(#attrs)*
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        #foreign
        #vis enum #name {
            #(#variants,)*
            /// A value that this version does not know.
            Unrecognized(String),
        }

        impl #name {
            /// The value as it is on the wire.
            #[inline]
            pub fn as_str(&self) -> &str {
                match self {
                    #(Self::#cases => #values,)*
                    Self::Unrecognized(value) => value,
                }
            }
        }

        impl From<&str> for #name {
            #[inline]
            fn from(value: &str) -> Self {
                match value {
                    #(#values => Self::#cases,)*
                    _ => Self::Unrecognized(value.to_owned()),
                }
            }
        }

        /// No value at all, which is refused where one is required.
        impl Default for #name {
            #[inline]
            fn default() -> Self {
                Self::Unrecognized(String::new())
            }
        }

        impl std::fmt::Display for #name {
            #[inline]
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl serde::Serialize for #name {
            fn serialize<S: serde::Serializer>(&self, output: S) -> std::result::Result<S::Ok, S::Error> {
                output.serialize_str(self.as_str())
            }
        }

        impl<'de> serde::Deserialize<'de> for #name {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> std::result::Result<Self, D::Error> {
                Ok(Self::from(<String as serde::Deserialize>::deserialize(input)?.as_str()))
            }
        }

        impl crate::shape::Described for #name {
            const SHAPE: &'static crate::shape::Shape = &crate::shape::Shape::Choice(crate::shape::ForDocs::new(
                &crate::shape::Choice { name: #text, values: &[#(#values),*], open: #open },
            ));
        }

        #declaration
    })
}

/// A case's `#[wire("…")]`, or else its name in snake_case.
fn take_value(variant: &mut Variant) -> Result<String> {
    match variant.attrs.iter().position(|attribute| attribute.path().is_ident("wire")) {
        Some(index) => Ok(variant.attrs.remove(index).parse_args::<LitStr>()?.value()),
        None => Ok(variant.ident.to_string().to_snake_case()),
    }
}
