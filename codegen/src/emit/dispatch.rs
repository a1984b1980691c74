//! `Scope`, `Call`, and the `match` that sends each pair to a route or a denial.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

use super::shapes::Shapes;
use super::types::Module;
use crate::checked::{Catalog, Operation, Target};
use crate::names::{self, Namespace, ident};

struct ScopeVariant<'a> {
    name: &'a str,
    variant: Ident,
    ids: &'a [String],
    fields: Vec<Ident>,
}

impl ScopeVariant<'_> {
    fn pattern(&self) -> TokenStream {
        let variant = &self.variant;
        if self.ids.is_empty() {
            quote!(Scope::#variant)
        } else {
            quote!(Scope::#variant { .. })
        }
    }
}

pub fn items(catalog: &Catalog, shapes: &Shapes<'_>) -> Vec<TokenStream> {
    let scope_names = catalog.scope_names();
    let variants = Namespace::default().take_all(&scope_names, names::variant_name, "");
    let scopes: Vec<_> = (scope_names.iter().zip(variants))
        .map(|(&name, variant)| {
            let ids = catalog
                .definition
                .scopes
                .get(name)
                .map_or(&[][..], Vec::as_slice);
            let fields = Namespace::default().take_all(ids, names::field_name, "_");
            ScopeVariant {
                name,
                variant: ident(&variant),
                ids,
                fields: fields.iter().map(|field| ident(field)).collect(),
            }
        })
        .collect();
    let module = Module::root(shapes);
    vec![
        scope_enum(&scopes, &module),
        calls(shapes),
        dispatch(catalog, shapes, &scopes),
        caller(&scopes, &module),
    ]
}

fn scope_enum(scopes: &[ScopeVariant<'_>], module: &Module<'_>) -> TokenStream {
    let string = module.prelude("String");
    let variants = scopes.iter().map(
        |ScopeVariant {
             variant, fields, ..
         }| match fields.len() {
            0 => quote!(#variant),
            _ => quote!(#variant { #(#fields: #string),* }),
        },
    );
    quote! {
        /// The kind of key that a caller holds. It selects routes, and grants nothing.
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub enum Scope { #(#variants,)* }
    }
}

fn calls(shapes: &Shapes<'_>) -> TokenStream {
    let variants: Vec<_> = shapes
        .requests
        .iter()
        .map(|request| ident(&request.variant))
        .collect();
    let structs = shapes.requests.iter().map(|request| ident(&request.name));
    let constants = shapes
        .requests
        .iter()
        .map(|request| ident(&request.constant));
    quote! {
        /// A call of one operation, with its arguments.
        #[derive(Clone, Debug, PartialEq)]
        pub enum Call { #(#variants(#structs),)* }
        runtime::calls! { #(#variants #constants,)* }
    }
}

fn dispatch(catalog: &Catalog, shapes: &Shapes<'_>, scopes: &[ScopeVariant<'_>]) -> TokenStream {
    let arms = catalog
        .operations
        .iter()
        .zip(&shapes.requests)
        .map(|(operation, request)| {
            let (variant, targets) = (ident(&request.variant), targets(operation, scopes));
            quote!(CallKind::#variant => #targets)
        });
    quote! {
        /// What each call does for each scope.
        fn dispatch(call: CallKind, scope: &Scope) -> runtime::Target {
            use runtime::Target::{Deny, Route};
            match call { #(#arms,)* }
        }
    }
}

fn targets(operation: &Operation, scopes: &[ScopeVariant<'_>]) -> TokenStream {
    let expression = |target: &Target| match target {
        Target::Route(route) => {
            let route = route.as_str();
            quote!(Route(#route))
        }
        Target::Deny(code) => quote!(Deny(#code)),
    };
    match &operation.targets[..] {
        [first, rest @ ..] if rest.iter().all(|target| target == first) => expression(first),
        targets => {
            let (patterns, targets) = (
                scopes.iter().map(ScopeVariant::pattern),
                targets.iter().map(expression),
            );
            quote!(match scope { #(#patterns => #targets,)* })
        }
    }
}

fn caller(scopes: &[ScopeVariant<'_>], module: &Module<'_>) -> TokenStream {
    let option = module.prelude("Option");
    let kinds = scopes.iter().enumerate().map(|(index, scope)| {
        let (pattern, index, name) = (
            scope.pattern(),
            Literal::usize_unsuffixed(index),
            scope.name,
        );
        quote!(#pattern => (#index, #name))
    });
    let ids = scopes.iter().map(|ScopeVariant { variant, ids, fields, .. }| match fields.len() {
        0 => quote!(Scope::#variant => None),
        _ => quote!(Scope::#variant { #(#fields),* } => runtime::find_id(__name, &[#((#ids, #fields)),*])),
    });
    quote! {
        impl runtime::Caller for Scope {
            fn kind(&self) -> (usize, &'static str) {
                match self { #(#kinds,)* }
            }
            fn id(&self, __name: &str) -> #option<&str> {
                match self { #(#ids,)* }
            }
            fn target(&self, operation: usize) -> #option<runtime::Target> {
                CallKind::ALL.get(operation).map(|&call| dispatch(call, self))
            }
        }
    }
}
