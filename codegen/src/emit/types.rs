//! The request structs and the `types` module.
//!
//! Each type is a plain declaration and one line of a runtime macro. The
//! schema is data, so rustc compiles no validation for each operation.

use std::collections::HashMap;

use indexmap::IndexSet;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;
use toolroute_model::schema::Types;

use super::literal::{docs, docs_or_name, json};
use super::rustdoc;
use crate::checked::{Catalog, Operation};
use crate::names::ident;
use crate::shapes::{Body, Declaration, Member, Request, Root, Shapes, Type};

/// A module, in which the catalog's names may hide the prelude's.
pub struct Module<'a> {
    shapes: &'a Shapes<'a>,
    is_root: bool,
}

impl<'a> Module<'a> {
    pub fn root(shapes: &'a Shapes<'_>) -> Self {
        Self {
            shapes,
            is_root: true,
        }
    }

    pub fn prelude(&self, name: &str) -> TokenStream {
        let (short, module) = (
            ident(name),
            ident(
                if name == "Box" {
                    "boxed".into()
                } else {
                    name.to_lowercase()
                }
                .as_str(),
            ),
        );
        let names = match self.is_root {
            true => &self.shapes.root_names,
            false => &self.shapes.declared_names,
        };
        if names.contains(name) {
            quote!(::std::#module::#short)
        } else {
            quote!(#short)
        }
    }

    fn path(&self, of: &Type) -> TokenStream {
        match of {
            Type::Primitive(name) => {
                let name = ident(name);
                quote!(#name)
            }
            Type::String => self.prelude("String"),
            Type::Bytes => self.path(&Type::Wrapped("Vec", Type::Primitive("u8").into())),
            Type::Any => quote!(runtime::serde_json::Value),
            Type::Declared(name) => {
                let name = ident(name);
                if self.is_root {
                    quote!(types::#name)
                } else {
                    quote!(#name)
                }
            }
            Type::Own(path) => {
                let pieces = path.split_inclusive(['<', '>', ',']).map(|piece| {
                    let name = piece.trim_end_matches(['<', '>', ',']);
                    match name.trim() {
                        own @ ("Box" | "Option" | "String" | "Vec") => {
                            format!("{}{}", self.prelude(own), &piece[name.len()..])
                        }
                        _ => piece.to_owned(),
                    }
                });
                (String::from_iter(pieces).parse()).expect("the checker has parsed this path")
            }
            Type::Wrapped(wrapper, inner) => match (*wrapper, self.path(inner)) {
                ("Maybe", inner) => quote!(toolroute::Maybe<#inner>),
                ("BTreeMap", inner) => {
                    let key = self.prelude("String");
                    quote!(::std::collections::BTreeMap<#key, #inner>)
                }
                (wrapper, inner) => {
                    let wrapper = self.prelude(wrapper);
                    quote!(#wrapper<#inner>)
                }
            },
        }
    }

    /// What the runtime's macros must be told of a member that holds a `rust` type.
    fn via(&self, of: &Type) -> Option<TokenStream> {
        let wrappers = self.shapes.wrappers_around_own(of)?;
        let via = (0..wrappers).fold(quote!(runtime::Own), |via, _| quote!(runtime::Around<#via>));
        Some(quote!(as #via))
    }

    /// The struct, and its fields as the runtime's macros list them.
    fn structure(
        &self,
        types: &Types,
        name: &Ident,
        fields: &[Member<'_>],
    ) -> (TokenStream, TokenStream) {
        let field = |field: &Member<'_>| {
            let docs = match field.schema {
                Some(schema) => rustdoc::of_value(types, schema, &field.name),
                None => docs(Some("The properties that the schema does not name.")),
            };
            let (name, of) = (ident(&field.name), field.of.as_ref());
            let (path, via) = (of.map(|of| self.path(of)), of.and_then(|of| self.via(of)));
            (quote!(#docs pub #name: #path), quote!(#name #via))
        };
        let (declared, listed): (Vec<_>, Vec<_>) = fields.iter().map(field).unzip();
        let item = quote! {
            #[derive(Clone, PartialEq)]
            pub struct #name { #(#declared,)* }
        };
        (item, quote!([#(#listed),*]))
    }

    fn declaration(&self, types: &Types, declaration: &Declaration<'_>) -> TokenStream {
        let name = ident(&declaration.name);
        let docs = rustdoc::of_value(types, declaration.schema, &declaration.name);
        let steps =
            (declaration.location.steps.iter()).map(|&step| Literal::usize_unsuffixed(step));
        let location = match declaration.location.root {
            Root::Operation(index) => {
                let constant = ident(&self.shapes.requests[index].constant);
                quote!(#constant[#(#steps),*])
            }
            Root::Type(index) => {
                let written = types.get_index(index).map(|(name, _)| name);
                quote!(CATALOG[#written #(, #steps)*])
            }
        };
        let variants = |variants: &[Member<'_>]| -> (Vec<_>, Vec<_>) {
            let variants = variants.iter().enumerate();
            (variants.map(|(index, variant)| self.variant(types, index, variant))).unzip()
        };
        match &declaration.body {
            Body::Struct(fields) => {
                let (item, fields) = self.structure(types, &name, fields);
                quote!(#docs #item runtime::record!(#name, #location, #fields);)
            }
            Body::Choice(choices) => {
                let (declared, _) = variants(choices);
                let names = choices.iter().map(|choice| ident(&choice.name));
                quote! {
                    #docs
                    #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
                    pub enum #name { #(#declared,)* }
                    runtime::choice!(#name, #location, [#(#names),*]);
                }
            }
            Body::Union(branches) => {
                let (declared, listed) = variants(branches);
                quote! {
                    #docs
                    #[derive(Clone, PartialEq)]
                    pub enum #name { #(#declared,)* }
                    runtime::union!(#name, #location, [#(#listed),*]);
                }
            }
            Body::Alias(of) => {
                let of = self.path(of);
                quote!(#docs pub type #name = #of;)
            }
            Body::Newtype(of) => {
                let of = self.path(of);
                quote! {
                    #docs
                    #[derive(Clone, PartialEq)]
                    pub struct #name(pub #of);
                    runtime::newtype!(#name, #location);
                }
            }
        }
    }

    /// The variant, and the same as the runtime's macro for a union lists it.
    fn variant(
        &self,
        types: &Types,
        index: usize,
        variant: &Member<'_>,
    ) -> (TokenStream, TokenStream) {
        let (name, index) = (ident(&variant.name), Literal::usize_unsuffixed(index));
        match (variant.of.as_ref(), variant.schema) {
            (Some(of), Some(schema)) => {
                let docs = rustdoc::of_value(types, schema, &variant.name);
                let (path, via) = (self.path(of), self.via(of));
                (
                    quote!(#docs #name(#path)),
                    quote!(#index: #name(value #via)),
                )
            }
            (_, schema) => {
                let description = schema.and_then(|own| own.description.as_deref());
                let docs = docs_or_name(description, &variant.name);
                (quote!(#docs #name), quote!(#index: #name))
            }
        }
    }
}

/// For each operation: its struct and its definition.
pub fn requests(catalog: &Catalog, shapes: &Shapes<'_>) -> Vec<TokenStream> {
    let (module, types) = (Module::root(shapes), &catalog.definition.types);
    // With these, `#[handler]` can refuse the struct's `Input` on any other route.
    let mut routes: HashMap<&str, IndexSet<String>> = HashMap::new();
    for mount in &catalog.mounts {
        for (operation, _) in &mount.users {
            routes.entry(operation).or_default().insert(mount.route());
        }
    }
    let request = |(operation, request): (&Operation, &Request<'_>)| {
        let (name, constant) = (ident(&request.name), ident(&request.constant));
        let (item, fields) = module.structure(types, &name, &request.fields);
        let docs = rustdoc::of_request(types, operation);
        let (definition, tool) = (json(&operation.definition), &operation.definition.name);
        let routes = routes.get(tool.as_str()).into_iter().flatten();
        let names = [&catalog.definition.name, tool].into_iter().chain(routes);
        quote! {
            #docs #item
            runtime::request!(#name, #constant, #fields, [#(#names),*]);
            static #constant: runtime::Entry = runtime::Entry::new(&CATALOG, #definition);
        }
    };
    (catalog.operations.iter().zip(&shapes.requests))
        .map(request)
        .collect()
}

/// The catalog's definition, with its `rust` types. It comes first, so that rustc reports a
/// missing trait here before it does at each field.
pub fn definition(catalog: &Catalog, shapes: &Shapes<'_>) -> TokenStream {
    let mut sorted = Vec::from_iter(&catalog.rust_types);
    sorted.sort_unstable();
    let rust_types = sorted.into_iter().filter_map(|(name, path)| {
        let alias = ident(shapes.type_name(catalog.definition.types.get_index_of(name)?));
        let message =
            format!("the catalog's type `{name}` has `rust: {path}`, which lacks a trait");
        Some(quote!(runtime::rust_type!(types::#alias, #name, #message)))
    });
    let definition = json(&catalog.definition);
    quote!(static CATALOG: runtime::Catalog = runtime::Catalog::new(#definition, &[#(#rust_types),*]);)
}

pub fn module(catalog: &Catalog, shapes: &Shapes<'_>) -> TokenStream {
    let module = Module {
        shapes,
        is_root: false,
    };
    let types = &catalog.definition.types;
    let declarations = (shapes.declarations.iter()).map(|own| module.declaration(types, own));
    quote! {
        /// The catalog's named types, and those written inside an argument.
        pub mod types {
            use super::{runtime, toolroute};
            #(#declarations)*
        }
    }
}
