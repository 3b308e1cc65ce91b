//! `#[resource]`.

use heck::{ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{
    Attribute, LitStr, Result, Token, braced,
    parse::{ParseStream, Parser},
};

use crate::{
    foreign,
    operation::Operation,
    syntax::{camel_case, doc_text},
};

pub struct Resource {
    pub name: Ident,
    pub docs: Vec<Attribute>,
    /// The type that has `accessor`: the client, or another resource.
    pub parent: TokenStream,
    pub accessor: Ident,
    pub operations: Vec<Operation>,
}

/// `arguments` is where the resource hangs on the JavaScript client, such as `"projects.inbox"`.
pub fn expand(arguments: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let path = syn::parse2::<LitStr>(arguments)?.value();
    let resource = (|input: ParseStream<'_>| Resource::parse(&path, input)).parse2(item)?;
    let Resource { name, docs, parent, accessor, operations } = &resource;

    let client = if path.contains('.') { quote!(self.0) } else { quote!(self) };
    let table = format_ident!("{}", name.to_string().to_shouty_snake_case());
    let methods = operations.iter().enumerate().map(|(index, operation)| operation.method(&table, index));
    let descriptions = operations.iter().map(|operation| operation.description(&path));
    let (count, text, doc, foreign) =
        (operations.len(), name.to_string(), doc_text(docs), foreign::resource(&resource));
    let listing = listing(&path, &resource);
    Ok(quote! {
        #(#docs)*
        #[derive(Clone, Debug)]
        pub struct #name(pub(crate) crate::Client);

        impl #parent {
            #(#docs)*
            #[inline]
            pub fn #accessor(&self) -> #name {
                #name(#client.clone())
            }
        }

        static #table: [crate::call::Operation; #count] = {
            use crate::{call::*, shape::ForDocs};
            [#(#descriptions),*]
        };

        impl #name {
            pub(crate) const DESCRIPTION: crate::call::Resource = crate::call::Resource {
                path: #path,
                operations: &#table,
                type_name: crate::shape::ForDocs::new(#text),
                doc: crate::shape::ForDocs::new(#doc),
            };

            #(#methods)*
        }

        #foreign
        #listing
    })
}

/// A macro of the resource's name, which hands each method to another macro. `each_operation!` gathers them,
/// so that tests can call every typed method at no cost to other builds.
fn listing(path: &str, Resource { name, operations, .. }: &Resource) -> TokenStream {
    let accessors: Vec<_> = path.split('.').map(|part| format_ident!("{}", part.to_snake_case())).collect();
    let entries = operations.iter().map(|Operation { name, path: in_path, input, .. }| {
        let full_name = format!("{path}.{}", camel_case(name));
        let (in_path, input) = (in_path.iter().map(|each| &each.name), input.iter().map(|each| &each.name));
        quote!($each!(#full_name, #(#accessors).*, #name, [#(#in_path)*], [#(#input)*]);)
    });
    quote! {
        #[doc(hidden)]
        #[macro_export]
        macro_rules! #name {
            ($each:ident) => { #(#entries)* };
        }
    }
}

impl Resource {
    fn parse(path: &str, input: ParseStream<'_>) -> Result<Self> {
        let docs = input.call(Attribute::parse_outer)?;
        input.parse::<Token![impl]>()?;
        let name = input.parse()?;
        let (body, mut operations);
        braced!(body in input);
        operations = Vec::new();
        while !body.is_empty() {
            operations.push(Operation::parse(body.parse()?)?);
        }
        let (parent, own) = match path.split_once('.') {
            Some((parent, own)) => {
                let parent = format_ident!("{}Resource", parent.to_upper_camel_case());
                (quote!(crate::api::#parent), own)
            }
            None => (quote!(crate::Client), path),
        };
        Ok(Self { name, docs, parent, accessor: format_ident!("{}", own.to_snake_case()), operations })
    }
}
