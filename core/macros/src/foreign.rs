//! What Kotlin and Swift get from a declaration, behind the core's `uniffi` feature.

use heck::ToUpperCamelCase;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{Type, ext::IdentExt};

use crate::{
    field::Field,
    operation::{Operation, Parameter},
    resource::Resource,
    syntax::{type_name, wrapped},
};

pub fn record() -> TokenStream {
    quote!(#[cfg_attr(feature = "uniffi", derive(uniffi::Record))])
}

/// A field that may be missing, or has one value, can be left out of the constructor.
pub fn field(field: &Field) -> TokenStream {
    match &field.literal {
        _ if field.optional || field.nullable => quote!(#[cfg_attr(feature = "uniffi", uniffi(default))]),
        Some(literal) => quote!(#[cfg_attr(feature = "uniffi", uniffi(default = #literal))]),
        None => TokenStream::new(),
    }
}

pub fn enumeration() -> TokenStream {
    quote!(#[cfg_attr(feature = "uniffi", derive(uniffi::Enum))])
}

/// The resource as an object, with a twin of each method that takes and gives what uniffi can carry.
pub fn resource(Resource { name, docs, parent, accessor, operations }: &Resource) -> TokenStream {
    // uniffi takes the type of an `impl` only by its bare name.
    let (import, parent, of_parent) =
        match parent.clone().into_iter().last().filter(|name| name.to_string() != "Client") {
            Some(name) => (parent.clone(), quote!(#name), quote!(self)),
            None => (quote!(crate::foreign::TavernClient), quote!(TavernClient), quote!(self.0)),
        };
    let (twin, text) = twin_of(accessor);
    let (methods, streams): (Vec<_>, Vec<_>) =
        operations.iter().map(|operation| method(name, operation)).unzip();
    quote! {
        #[cfg(feature = "uniffi")]
        const _: () = {
            use #import;

            #(#docs)*
            #[uniffi::remote(Object)]
            pub struct #name;

            #[uniffi::export]
            impl #parent {
                #(#docs)*
                #[uniffi::method(name = #text)]
                fn #twin(&self) -> #name {
                    #of_parent.#accessor()
                }
            }

            #(#streams)*

            #[uniffi::export]
            impl #name { #(#methods)* }
        };
    }
}

fn twin_of(name: &Ident) -> (Ident, String) {
    (format_ident!("foreign_{name}"), name.unraw().to_string())
}

/// The method, and the object for its stream if it needs one of its own.
fn method(resource: &Ident, operation: &Operation) -> (TokenStream, TokenStream) {
    let Operation { name, docs, path, input, output, .. } = operation;
    let (mut parameters, arguments): (Vec<_>, Vec<_>) = (path.iter().chain(input))
        .map(|Parameter { name, ty }| match ty {
            Type::Reference(_) => (quote!(#name: String), quote!(&#name)),
            _ => (quote!(#name: #ty), quote!(#name)),
        })
        .unzip();
    parameters.push(quote!(call: Option<crate::CallOptions>));
    let mut defaults = vec![quote!(call = None)];

    let (stream, stream_object) = stream_of(resource, operation).unzip();
    let may_be_paged = stream.is_none() && operation.in_query;
    let pager = if may_be_paged {
        parameters.push(quote!(pager: Option<std::sync::Arc<crate::Pager>>));
        defaults.push(quote!(pager = None));
        quote!(pager)
    } else {
        quote!(None)
    };

    // Only the generator can see whether the input has required fields. If it has, it takes this default away.
    defaults.extend(input.iter().map(|Parameter { name, .. }| quote!(#name)));

    let (twin, text) = twin_of(name);
    let call = quote!(self.#name(#(#arguments),*).with_foreign(call, #pager));
    let function = match stream {
        Some(stream) => quote!(fn #twin(&self, #(#parameters),*) -> #stream { #call.into() }),
        None => quote! {
            async fn #twin(&self, #(#parameters),*) -> Result<#output, crate::foreign::TavernError> {
                Ok(#call.await?)
            }
        },
    };
    let method = quote!(#(#docs)* #[uniffi::method(name = #text, default(#(#defaults),*))] #function);
    (method, stream_object.unwrap_or_default())
}

/// The object that a streaming operation gives, and its definition if it is the operation's own.
fn stream_of(
    resource: &Ident,
    Operation { name, output, .. }: &Operation,
) -> Option<(TokenStream, TokenStream)> {
    if let Some(result) = wrapped(output, "RespondStream") {
        let owner = resource.to_string().replace("Resource", "");
        let object = format_ident!("{owner}{}", name.to_string().to_upper_camel_case());
        return Some((quote!(#object), quote!(crate::foreign::respond_stream!(#object, #result);)));
    }
    match type_name(output).as_str() {
        "Download" => Some((quote!(crate::foreign::Answer), TokenStream::new())),
        "ProjectEventStream" => Some((quote!(crate::foreign::ProjectEventStream), TokenStream::new())),
        _ => None,
    }
}
