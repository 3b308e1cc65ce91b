//! One operation of a `#[resource]`.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{
    Attribute, Error, FnArg, ForeignItemFn, LitStr, Pat, Result, ReturnType, Token, Type,
    meta::ParseNestedMeta,
    parse::{ParseStream, Parser},
    parse_quote,
};

use crate::syntax::{camel_case, doc_text, optional, shape_of, type_name};

const METHODS: [&str; 5] = ["get", "post", "put", "patch", "delete"];

pub struct Operation {
    pub name: Ident,
    pub docs: Vec<Attribute>,
    /// In the order of the route. Each is a `&str`, or a choice.
    pub path: Vec<Parameter>,
    /// The record that is sent as the query or the body.
    pub input: Option<Parameter>,
    pub output: Type,
    method: String,
    route: String,
    pub in_query: bool,
    settings: Settings,
}

pub struct Parameter {
    pub name: Ident,
    pub ty: Type,
}

/// What may follow the route.
#[derive(Default)]
struct Settings {
    at: Option<LitStr>,
    positional: Vec<String>,
    fixed: Vec<(String, LitStr)>,
    scoped: Option<LitStr>,
    js_options: Option<LitStr>,
    generates: bool,
    caller_owner: bool,
    needs_flag: bool,
}

impl Operation {
    pub fn parse(item: ForeignItemFn) -> Result<Self> {
        let is_route = |attribute: &Attribute| METHODS.iter().any(|method| attribute.path().is_ident(method));
        let (routes, docs): (Vec<_>, Vec<_>) = item.attrs.into_iter().partition(is_route);
        let [attribute] = &routes[..] else {
            return Err(Error::new_spanned(
                item.sig,
                "an operation needs one route, such as #[get(\"/health\")]",
            ));
        };
        let (route, settings) = attribute.parse_args_with(Settings::parse_with_route)?;

        let (mut path, mut input, mut in_query) = (Vec::new(), None, false);
        for argument in item.sig.inputs {
            let FnArg::Typed(argument) = argument else { continue };
            let Pat::Ident(pattern) = &*argument.pat else {
                return Err(Error::new_spanned(argument, "name this"));
            };
            let parameter = Parameter { name: pattern.ident.clone(), ty: (*argument.ty).clone() };
            match argument.attrs.first().map(|place| place.path().require_ident()).transpose()? {
                None => path.push(parameter),
                Some(place) if input.is_none() && (place == "query" || place == "body") => {
                    (input, in_query) = (Some(parameter), place == "query");
                }
                Some(other) => return Err(Error::new_spanned(other, "expected one #[query] or #[body]")),
            }
        }
        let placeholders =
            route.value().split(['{', '}']).skip(1).step_by(2).map(str::to_owned).collect::<Vec<_>>();
        if !placeholders.iter().eq(path
            .iter()
            .map(|parameter| parameter.name.to_string())
            .collect::<Vec<_>>()
            .iter())
        {
            return Err(Error::new_spanned(
                route,
                "the arguments must match the route's placeholders, in order",
            ));
        }

        let output = match item.sig.output {
            ReturnType::Default => parse_quote!(()),
            ReturnType::Type(_, output) => *output,
        };
        let method = attribute.path().require_ident()?.to_string().to_uppercase();
        let route = public_route(&route);
        Ok(Self { name: item.sig.ident, docs, path, input, output, method, route, in_query, settings })
    }

    /// `index` is the operation's place in `table`, which holds its description.
    pub fn method(&self, table: &Ident, index: usize) -> TokenStream {
        let Self { name, docs, output, .. } = self;
        let parameters = self.path.iter().chain(&self.input).map(|Parameter { name, ty }| quote!(#name: #ty));
        let path = self.path.iter().map(|Parameter { name, ty }| match ty {
            Type::Reference(_) => quote!(#name),
            _ => quote!(#name.as_str()),
        });
        let input = match &self.input {
            Some(Parameter { name, .. }) => quote!(crate::codec::to_public(&#name)),
            None => quote!(Vec::new()),
        };
        quote! {
            #(#docs)*
            #[inline]
            pub fn #name(&self, #(#parameters),*) -> crate::Call<#output> {
                crate::Call::new(&self.0, &#table[#index], &[#(#path),*], #input)
            }
        }
    }

    pub fn description(&self, resource: &str) -> TokenStream {
        let Self { method, route, output, in_query, .. } = self;
        let Settings { positional, caller_owner, needs_flag, .. } = &self.settings;
        let (name, doc) = (camel_case(&self.name), doc_text(&self.docs));
        let input = optional(self.input.as_ref().map(|Parameter { name, ty }| {
            // JavaScript has the fields of `options` beside the path values, and any other under its name.
            let (key, shape) = (optional((name != "options").then(|| camel_case(name))), shape_of(ty));
            quote!(Input { shape: #shape, in_query: #in_query, key: #key })
        }));
        let path_shapes = self.path.iter().map(|Parameter { ty, .. }| match ty {
            Type::Reference(_) => shape_of(format_ident!("String")),
            _ => shape_of(ty),
        });
        let at = self.settings.at.as_ref().map_or("data".into(), LitStr::value);
        let fixed = optional(self.settings.fixed.first().map(|(key, value)| quote!(&(#key, #value))));
        let scoped = optional(self.settings.scoped.as_ref().map(public_route));
        let js_options = optional(self.settings.js_options.as_ref());
        let generates = self.settings.generates || type_name(output) == "RespondStream";
        quote! {
            Operation {
                resource: #resource,
                name: #name,
                method: #method,
                route: #route,
                scoped_route: #scoped,
                input: #input,
                fixed: #fixed,
                returns: <#output as crate::call::Output>::RETURNS,
                at: #at,
                generates: #generates,
                takes_caller_owner: #caller_owner,
                needs_flag: #needs_flag,
                positional: &[#(#positional),*],
                about: ForDocs::new(About { doc: #doc, js_options: #js_options, path_shapes: &[#(#path_shapes),*] }),
            }
        }
    }
}

impl Settings {
    fn parse_with_route(input: ParseStream<'_>) -> Result<(LitStr, Self)> {
        let (route, mut settings) = (input.parse()?, Self::default());
        input.parse::<Option<Token![,]>>()?;
        syn::meta::parser(|meta| settings.take(meta)).parse2(input.parse()?)?;
        Ok((route, settings))
    }

    fn take(&mut self, meta: ParseNestedMeta<'_>) -> Result<()> {
        match meta.path.require_ident()?.to_string().as_str() {
            "at" => self.at = Some(meta.value()?.parse()?),
            "bare" => self.at = Some(parse_quote!("")),
            "scoped" => self.scoped = Some(meta.value()?.parse()?),
            "js_options" => self.js_options = Some(meta.value()?.parse()?),
            "generates" => self.generates = true,
            "caller_owner" => self.caller_owner = true,
            "needs_flag" => self.needs_flag = true,
            "positional" => meta.parse_nested_meta(|argument| {
                self.positional.push(camel_case(argument.path.require_ident()?));
                Ok(())
            })?,
            "fixed" => meta.parse_nested_meta(|member| {
                if !self.fixed.is_empty() {
                    return Err(member.error("one fixed member at most"));
                }
                self.fixed.push((member.path.require_ident()?.to_string(), member.value()?.parse()?));
                Ok(())
            })?,
            _ => return Err(meta.error("not a setting of an operation: CONTRIBUTING.md lists them")),
        }
        Ok(())
    }
}

/// The route with its placeholders as JavaScript names them.
fn public_route(route: &LitStr) -> String {
    let route = route.value();
    let parts = route.split(['{', '}']).enumerate().map(|(index, part)| match index % 2 {
        0 => part.to_owned(),
        _ => format!("{{{}}}", camel_case(&format_ident!("{part}"))),
    });
    parts.collect()
}
