//! The request structs and the `types` module.
//!
//! Each type is a plain declaration and one line of a runtime macro. The
//! schema is data, so rustc compiles no validation for each operation.

use std::collections::HashMap;

use indexmap::IndexSet;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

use super::literal::{docs, docs_or_name, json};
use super::shapes::{Body, Declaration, Member, Root, Shapes, Type};
use crate::checked::Catalog;
use crate::names::{Namespace, ident};

/// A module, in which the catalog's names may hide the prelude's.
pub struct Module<'a> {
    names: &'a Namespace,
    is_root: bool,
}

impl<'a> Module<'a> {
    pub fn root(shapes: &'a Shapes<'_>) -> Self {
        Self {
            names: &shapes.root_names,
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
        if self.names.contains(name) {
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

    /// The struct, and its fields as the runtime's macros list them.
    fn structure(
        &self,
        name: &Ident,
        fields: &[Member<'_>],
        others: Option<&Member<'_>>,
    ) -> (TokenStream, TokenStream) {
        let declared = fields.iter().chain(others).map(|field| {
            let (docs, name, of) = (
                docs_or_name(field.description, &field.name),
                ident(&field.name),
                field.of.as_ref().map(|of| self.path(of)),
            );
            quote!(#docs pub #name: #of)
        });
        let names = fields.iter().map(|field| ident(&field.name));
        let others = others.map(|field| ident(&field.name)).into_iter();
        let item = quote! {
            #[derive(Clone, PartialEq)]
            pub struct #name { #(#declared,)* }
        };
        (item, quote!([#(#names),*] #(, #others)*))
    }

    fn declaration(&self, declaration: &Declaration<'_>, catalog: &Catalog) -> TokenStream {
        let (name, docs) = (
            ident(&declaration.name),
            docs_or_name(declaration.description, &declaration.name),
        );
        let steps = declaration
            .location
            .steps
            .iter()
            .map(|&step| Literal::usize_unsuffixed(step));
        let location = match &declaration.location.root {
            Root::Operation(constant) => {
                let constant = ident(constant);
                quote!(#constant[#(#steps),*])
            }
            Root::Type(index) => {
                let written = catalog
                    .definition
                    .types
                    .get_index(*index)
                    .map(|(name, _)| name);
                quote!(CATALOG[#written #(, #steps)*])
            }
        };
        match &declaration.body {
            Body::Struct(fields, others) => {
                let (item, fields) = self.structure(&name, fields, others.as_ref());
                quote!(#docs #item runtime::record!(#name, #location, #fields);)
            }
            Body::Choice(variants) => {
                let variant_docs = variants.iter().map(|variant| docs_or_name(None, variant));
                let variants: Vec<_> = variants.iter().map(|variant| ident(variant)).collect();
                quote! {
                    #docs
                    #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
                    pub enum #name { #(#variant_docs #variants,)* }
                    runtime::choice!(#name, #location, [#(#variants),*]);
                }
            }
            Body::Union(variants) => {
                let (declared, listed): (Vec<_>, Vec<_>) = variants
                    .iter()
                    .enumerate()
                    .map(|(index, variant)| self.variant(index, variant))
                    .unzip();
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

    fn variant(&self, index: usize, variant: &Member<'_>) -> (TokenStream, TokenStream) {
        let (docs, name, index) = (
            docs_or_name(variant.description, &variant.name),
            ident(&variant.name),
            Literal::usize_unsuffixed(index),
        );
        match variant.of.as_ref().map(|of| self.path(of)) {
            Some(of) => (quote!(#docs #name(#of)), quote!(#index: #name(value))),
            None => (quote!(#docs #name), quote!(#index: #name)),
        }
    }
}

/// For each operation: its struct and its definition.
pub fn requests(catalog: &Catalog, shapes: &Shapes<'_>) -> Vec<TokenStream> {
    let module = Module::root(shapes);
    let mut mounts: HashMap<&str, IndexSet<usize>> = HashMap::new();
    for (index, mount) in catalog.mounts.iter().enumerate() {
        for (operation, _) in &mount.users {
            mounts.entry(operation).or_default().insert(index);
        }
    }
    // With this, `#[handler]` can refuse the struct's `Input` on any other route.
    let served_as = |operation: &str| {
        let mounts = mounts.get(operation).into_iter().flatten();
        let names = mounts.flat_map(|&index| catalog.mounts[index].handler_names());
        let catalog_name = &catalog.definition.name;
        quote!(; #catalog_name, #operation, served as [#(#names),*])
    };
    let request =
        |(operation, request): (&crate::checked::Operation, &super::shapes::Request<'_>)| {
            let (name, constant) = (ident(&request.name), ident(&request.constant));
            let (item, fields) = module.structure(&name, &request.fields, request.others.as_ref());
            let docs = docs(Some(&operation.definition.description));
            let definition = json(&operation.definition);
            let served_as =
                (catalog.definition.check_handlers).then(|| served_as(&operation.definition.name));
            quote! {
                #docs #item
                runtime::request!(#name, #constant, #fields #served_as);
                static #constant: runtime::Entry = runtime::Entry::new(&CATALOG, #definition);
            }
        };
    catalog
        .operations
        .iter()
        .zip(&shapes.requests)
        .map(request)
        .collect()
}

/// What the operations share: the `types` module, and the catalog's definition.
pub fn shared(catalog: &Catalog, shapes: &Shapes<'_>) -> Vec<TokenStream> {
    let module = Module {
        names: &shapes.declared_names,
        is_root: false,
    };
    let declarations = shapes
        .declarations
        .iter()
        .map(|declaration| module.declaration(declaration, catalog));
    let definition = json(&catalog.definition);
    vec![
        quote! {
            /// The catalog's named types, and those written inside an argument.
            pub mod types {
                use super::{runtime, toolroute};
                #(#declarations)*
            }
        },
        quote!(static CATALOG: runtime::Catalog = runtime::Catalog::new(#definition);),
    ]
}
