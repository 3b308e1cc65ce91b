//! `#[record]`.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{ItemStruct, Path, Result, parse::Parser};

use crate::{
    field::Field,
    foreign,
    syntax::{declaration, optional},
};

#[derive(Default)]
struct Arguments {
    /// Other records extend this one.
    base: bool,
    extends: Option<Ident>,
    /// The wire has camelCase too.
    camel: bool,
    /// JavaScript has snake_case too.
    snake: bool,
    on_read: Option<Path>,
    on_write: Option<Path>,
    /// The fields of the extended record have been put in.
    inherited: bool,
}

pub fn expand(tokens: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let arguments = Arguments::parse(tokens.clone())?;
    let ItemStruct { attrs, vis, ident: name, fields, .. } = syn::parse2(item)?;
    let mut written: Vec<syn::Field> = Vec::new();
    for field in fields {
        // A record may narrow a field that it inherits.
        written.retain(|earlier| earlier.ident != field.ident);
        written.push(field);
    }
    if let (Some(base), false) = (&arguments.extends, arguments.inherited) {
        return Ok(quote!(#base! { (#tokens) { #(#attrs)* #vis struct #name } { #(#written,)* } }));
    }
    let heritage = arguments.base.then(|| heritage(&name, &written, &arguments));
    let fields = written.into_iter().map(Field::parse).collect::<Result<Vec<_>>>()?;
    if fields.len() > 128 {
        return Err(syn::Error::new_spanned(name, "the codec tracks at most 128 fields"));
    }

    let definitions = fields.iter().map(|field| field.definition(foreign::field(field)));
    let (names, defaults) = (fields.iter().map(|field| &field.name), fields.iter().map(Field::default_value));
    let rename = (!arguments.snake).then(|| quote!(#[serde(rename_all = "camelCase")]));
    let (description, declaration) = (description(&name, &fields, &arguments), declaration(&name, &attrs));
    let items = fields.iter().find(|field| field.has_flag("items")).map(|field| into_items(&name, field));
    let foreign = foreign::record();
    Ok(quote! {
        #(#attrs)*
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #rename
        #foreign
        #vis struct #name { #(#definitions,)* }

        impl Default for #name {
            #[inline]
            fn default() -> Self {
                Self { #(#names: #defaults,)* }
            }
        }

        #description
        #declaration
        #items
        #heritage
    })
}

impl Arguments {
    fn parse(tokens: TokenStream) -> Result<Self> {
        let mut arguments = Self::default();
        let parser = syn::meta::parser(|meta| {
            match meta.path.require_ident()?.to_string().as_str() {
                "base" => arguments.base = true,
                "camel" => arguments.camel = true,
                "snake" => arguments.snake = true,
                "inherited" => arguments.inherited = true,
                "extends" => arguments.extends = Some(meta.value()?.parse()?),
                "on_read" => arguments.on_read = Some(meta.value()?.parse()?),
                "on_write" => arguments.on_write = Some(meta.value()?.parse()?),
                _ => {
                    return Err(
                        meta.error("a record takes base, extends, camel, snake, on_read and on_write")
                    );
                }
            }
            Ok(())
        });
        parser.parse2(tokens).map(|()| arguments)
    }
}

fn description(name: &Ident, fields: &[Field], arguments: &Arguments) -> TokenStream {
    let (text, open) = (name.to_string(), fields.iter().any(|field| field.rest));
    let described = fields.iter().filter(|field| !field.rest).map(|field| {
        if arguments.snake { field.description_as_on_wire() } else { field.description(arguments.camel) }
    });
    let (on_read, on_write) = (optional(arguments.on_read.as_ref()), optional(arguments.on_write.as_ref()));
    quote! {
        const _: () = {
            use crate::shape::{Described, Field, ForDocs, Marks, Names, Record, Shape};

            static RECORD: Record = Record {
                name: ForDocs::new(#text),
                fields: &[#(#described,)*],
                on_read: #on_read,
                on_write: #on_write,
                open: ForDocs::new(#open),
            };

            impl Described for #name {
                const SHAPE: &'static Shape = &Shape::Record(&RECORD);
            }
        };
    }
}

/// A macro sees only its own item, so a base leaves its fields and rules in a macro of its own name, which
/// a record that extends it calls. Every language then gets flat records.
fn heritage(name: &Ident, fields: &[syn::Field], arguments: &Arguments) -> TokenStream {
    let hidden = format_ident!("__extend_{name}");
    let (on_read, on_write) = (arguments.on_read.iter(), arguments.on_write.iter());
    quote! {
        macro_rules! #hidden {
            (($($arguments:tt)*) { $($head:tt)* } { $($own:tt)* }) => {
                #[tavern_kit_macros::record(inherited, #(on_read = #on_read,)* #(on_write = #on_write,)* $($arguments)*)]
                $($head)* { #(#fields,)* $($own)* }
            };
        }
        pub(crate) use #hidden as #name;
    }
}

fn into_items(name: &Ident, Field { name: field, ty, .. }: &Field) -> TokenStream {
    quote! {
        impl IntoIterator for #name {
            type Item = <#ty as IntoIterator>::Item;
            type IntoIter = <#ty as IntoIterator>::IntoIter;

            #[inline]
            fn into_iter(self) -> Self::IntoIter {
                self.#field.into_iter()
            }
        }
    }
}
