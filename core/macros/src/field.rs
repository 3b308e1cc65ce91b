//! One field of a `#[record]`.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::{Attribute, Expr, ExprRange, Lit, LitStr, Result, Type, ext::IdentExt, parse_quote};

use crate::syntax::{camel_case, doc_text, json_text, shape_of, type_name, wrapped};

const FLAGS: [&str; 6] = ["essential", "empty_is_absent", "untouched", "local", "header", "items"];

pub struct Field {
    pub name: Ident,
    /// As it is in the struct: `Option<Nullable<T>>` has become `Option<T>`.
    pub ty: Type,
    /// Without `Option` or `Nullable`.
    pub inner: Type,
    pub optional: bool,
    pub nullable: bool,
    /// The one value that the field has.
    pub literal: Option<Lit>,
    /// Holds the keys that the record does not declare.
    pub rest: bool,
    pub attributes: Vec<Attribute>,
    flags: Vec<Ident>,
    wire: Option<String>,
    default: Option<String>,
    range: Option<ExprRange>,
}

impl Field {
    pub fn parse(field: syn::Field) -> Result<Self> {
        let name =
            field.ident.clone().ok_or_else(|| syn::Error::new_spanned(&field, "a field needs a name"))?;
        let present = wrapped(&field.ty, "Option");
        let not_null = wrapped(present.unwrap_or(&field.ty), "Nullable");
        let inner = not_null.or(present).unwrap_or(&field.ty).clone();
        let (optional, nullable) = (present.is_some(), not_null.is_some());
        let ty = if optional || nullable { parse_quote!(Option<#inner>) } else { inner.clone() };
        let mut parsed = Self {
            name,
            ty,
            inner,
            optional,
            nullable,
            literal: None,
            rest: false,
            attributes: Vec::new(),
            flags: Vec::new(),
            wire: None,
            default: None,
            range: None,
        };
        field.attrs.into_iter().try_for_each(|attribute| parsed.take(attribute))?;
        Ok(parsed)
    }

    fn take(&mut self, attribute: Attribute) -> Result<()> {
        let name = attribute.path().require_ident()?;
        match name.to_string().as_str() {
            "wire" => self.wire = Some(attribute.parse_args::<LitStr>()?.value()),
            "literal" => self.literal = Some(attribute.parse_args()?),
            "range" => self.range = Some(attribute.parse_args()?),
            "rest" => self.rest = true,
            "default" => {
                self.default = Some(match attribute.parse_args()? {
                    Expr::Lit(value) => json_text(&value.lit),
                    Expr::Block(_) => "{}".into(),
                    other => return Err(syn::Error::new_spanned(other, "a default is a literal or `{}`")),
                });
            }
            flag if FLAGS.contains(&flag) => self.flags.push(name.clone()),
            _ => self.attributes.push(attribute),
        }
        Ok(())
    }

    pub fn has_flag(&self, flag: &str) -> bool {
        self.flags.iter().any(|own| own == flag)
    }

    pub fn definition(&self, foreign: TokenStream) -> TokenStream {
        let Self { name, ty, attributes, .. } = self;
        let null_is_a_value = type_name(&self.inner) == "Json" || type_name(&self.inner).ends_with("Patch");
        let serde = match self.optional {
            _ if self.rest => quote!(#[serde(flatten)]),
            true if null_is_a_value => quote! {
                #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "crate::codec::present")]
            },
            true => quote!(#[serde(skip_serializing_if = "Option::is_none")]),
            false => quote!(),
        };
        quote!(#(#attributes)* #serde #foreign pub #name: #ty)
    }

    pub fn default_value(&self) -> TokenStream {
        match &self.literal {
            Some(literal) if !self.optional && !self.nullable => quote!(#literal.to_owned()),
            _ => quote!(Default::default()),
        }
    }

    pub fn description(&self, camel: bool) -> TokenStream {
        let (camel_name, snake_name) = (camel_case(&self.name), self.name.unraw().to_string());
        let wire = self.wire.as_ref().unwrap_or(if camel { &camel_name } else { &snake_name });
        self.describe(&camel_name, wire)
    }

    /// For a record that callers write in the wire's own spelling.
    pub fn description_as_on_wire(&self) -> TokenStream {
        let name = self.name.unraw().to_string();
        self.describe(&name, &name)
    }

    fn describe(&self, public: &str, wire: &str) -> TokenStream {
        let Self { optional, nullable, flags, .. } = self;
        let shape = match self.literal.as_ref().map(json_text) {
            Some(json) => quote!(&Shape::Literal(#json)),
            None => shape_of(&self.inner),
        };
        let default = self.default.iter();
        let range = self.range.iter().map(|ExprRange { start, end, .. }| {
            let end = end.as_ref().map_or(quote!(f64::INFINITY), |end| quote!(#end as f64));
            quote!((#start as f64, #end))
        });
        let doc = doc_text(&self.attributes);
        quote! {
            Field {
                names: &Names { public: #public, wire: #wire },
                shape: #shape,
                marks: &Marks {
                    optional: #optional,
                    nullable: #nullable,
                    #(default: Some(#default),)*
                    #(range: Some(#range),)*
                    #(#flags: true,)*
                    ..Marks::NONE
                },
                doc: ForDocs::new(#doc),
            }
        }
    }
}
