//! `#[union]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{ItemEnum, Result, Type, Variant};

use crate::{
    foreign,
    syntax::{declaration, shape_of},
};

pub fn expand(item: TokenStream) -> Result<TokenStream> {
    let ItemEnum { attrs, vis, ident: name, variants, .. } = syn::parse2(item)?;
    let members = variants.iter().map(member_type).collect::<Result<Vec<_>>>()?;
    let (cases, variants) =
        (variants.iter().map(|variant| &variant.ident).collect::<Vec<_>>(), variants.iter());
    let (indexes, shapes) = (0..members.len(), members.iter().map(shape_of));
    let (text, declaration, foreign) = (name.to_string(), declaration(&name, &attrs), foreign::enumeration());
    Ok(quote! {
        #(#attrs)*
        #[derive(Clone, Debug, PartialEq, serde::Serialize)]
        #[serde(untagged)]
        #[allow(clippy::large_enum_variant, reason = "foreign bindings cannot carry a box")]
        #foreign
        #vis enum #name {
            #(#variants,)*
            /// A form that this version does not know.
            Unrecognized(crate::Json),
        }

        const _: () = {
            use crate::shape::{Described, ForDocs, Shape, Union};

            static UNION: Union = Union { name: ForDocs::new(#text), members: &[#(#shapes),*] };

            impl Described for #name {
                const SHAPE: &'static Shape = &Shape::Union(&UNION);
            }

            impl<'de> serde::Deserialize<'de> for #name {
                fn deserialize<D: serde::Deserializer<'de>>(input: D) -> std::result::Result<Self, D::Error> {
                    let value = crate::Json::deserialize(input)?;
                    let member = match crate::codec::member_of(&UNION, &value) {
                        #(Some(#indexes) => serde::Deserialize::deserialize(&value).ok().map(Self::#cases),)*
                        _ => None,
                    };
                    Ok(member.unwrap_or(Self::Unrecognized(value)))
                }
            }
        };

        /// No value at all, which is refused where one is required.
        impl Default for #name {
            #[inline]
            fn default() -> Self {
                Self::Unrecognized(crate::Json::Null)
            }
        }

        #(impl From<#members> for #name {
            #[inline]
            fn from(member: #members) -> Self {
                Self::#cases(member)
            }
        })*

        #declaration
    })
}

fn member_type(variant: &Variant) -> Result<&Type> {
    match variant.fields.iter().collect::<Vec<_>>()[..] {
        [only] if only.ident.is_none() => Ok(&only.ty),
        _ => Err(syn::Error::new_spanned(variant, "a case of a union holds one value")),
    }
}
