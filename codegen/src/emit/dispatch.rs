//! `Scope`, `Call`, and the `match` that sends each pair to a route or a denial.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

use super::literal::docs_or_name;
use super::routes::Routes;
use super::types::Module;
use crate::checked::{Catalog, Operation, Target};
use crate::names::{self, Namespace, ident};
use crate::shapes::Shapes;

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

pub fn items(catalog: &Catalog, shapes: &Shapes<'_>, routes: &Routes) -> Vec<TokenStream> {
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
        call_enum(catalog, shapes),
        dispatch(shapes),
        route_match(catalog, shapes, &scopes, routes),
        operations(shapes),
        call_kinds(shapes),
        call_methods(shapes),
        caller(&scopes, &module),
    ]
}

fn scope_enum(scopes: &[ScopeVariant<'_>], module: &Module<'_>) -> TokenStream {
    let string = module.prelude("String");
    let variants = scopes.iter().map(|scope| {
        let (docs, variant, fields) = (
            docs_or_name(None, scope.name),
            &scope.variant,
            &scope.fields,
        );
        let id_docs = scope.ids.iter().map(|id| docs_or_name(None, id));
        match fields.len() {
            0 => quote!(#docs #variant),
            _ => quote!(#docs #variant { #(#id_docs #fields: #string),* }),
        }
    });
    quote! {
        /// The kind of key that a caller holds. It decides which tools and routes are open to the caller.
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub enum Scope { #(#variants,)* }
    }
}

fn variants(shapes: &Shapes<'_>) -> Vec<Ident> {
    let requests = shapes.requests.iter();
    requests.map(|request| ident(&request.variant)).collect()
}

fn call_enum(catalog: &Catalog, shapes: &Shapes<'_>) -> TokenStream {
    let docs = (catalog.operations.iter()).map(|own| docs_or_name(None, &own.definition.name));
    let variants = variants(shapes);
    let structs = shapes.requests.iter().map(|request| ident(&request.name));
    quote! {
        /// A call of one operation, with its arguments.
        #[derive(Clone, Debug, PartialEq)]
        pub enum Call { #(#docs #variants(#structs),)* }
    }
}

fn answer_type(module: &Module<'_>) -> TokenStream {
    let result = module.prelude("Result");
    quote!(#result<toolroute::Route, toolroute::Denial>)
}

fn dispatch(shapes: &Shapes<'_>) -> TokenStream {
    let answer = answer_type(&Module::root(shapes));
    quote! {
        /// The route that `call` takes for `scope`, or the catalog's denial.
        #[inline]
        pub fn dispatch(call: &Call, scope: &Scope) -> #answer {
            route_of(kind_of(call), scope)
        }
    }
}

fn route_match(
    catalog: &Catalog,
    shapes: &Shapes<'_>,
    scopes: &[ScopeVariant<'_>],
    routes: &Routes,
) -> TokenStream {
    let answer = answer_type(&Module::root(shapes));
    let variants = variants(shapes);
    let arms = (catalog.operations.iter().enumerate())
        .map(|(index, operation)| arm(operation, scopes, |scope| routes.constant(index, scope)));
    quote! {
        /// What each call does for each scope. Every tool call goes through this `match`.
        fn route_of(call: CallKind, scope: &Scope) -> #answer {
            match call { #(CallKind::#variants => #arms,)* }
        }
    }
}

fn arm(
    operation: &Operation,
    scopes: &[ScopeVariant<'_>],
    constant_for_scope: impl Fn(usize) -> Ident,
) -> TokenStream {
    let answers: Vec<_> = (operation.targets.iter().enumerate())
        .map(|(scope, target)| match target {
            Target::Route(_) => {
                let constant = constant_for_scope(scope);
                quote!(Ok(routes::#constant))
            }
            Target::Deny(code) => quote!(Err(runtime::deny(#code))),
        })
        .collect();
    let is_uniform = operation.targets.windows(2).all(|pair| pair[0] == pair[1]);
    match answers.first() {
        Some(answer) if is_uniform && !operation.per_scope => answer.clone(),
        _ => {
            let patterns = scopes.iter().map(ScopeVariant::pattern);
            quote!(match scope { #(#patterns => #answers,)* })
        }
    }
}

fn operations(shapes: &Shapes<'_>) -> TokenStream {
    let entries = (shapes.requests.iter()).map(|request| ident(&request.constant));
    quote! {
        /// The facts of every operation, in the catalog's order.
        pub static OPERATIONS: &[toolroute::Operation] = &[#(runtime::operation(&#entries)),*];
    }
}

fn call_kinds(shapes: &Shapes<'_>) -> TokenStream {
    let variants = variants(shapes);
    quote! {
        /// A `Call` without its arguments, in the order of `OPERATIONS`.
        #[derive(Clone, Copy)]
        enum CallKind { #(#variants,)* }
        const CALL_KINDS: &[CallKind] = &[#(CallKind::#variants),*];
        #[inline]
        fn kind_of(call: &Call) -> CallKind {
            match *call { #(Call::#variants(_) => CallKind::#variants,)* }
        }
    }
}

fn call_methods(shapes: &Shapes<'_>) -> TokenStream {
    let variants = variants(shapes);
    quote! {
        impl Call {
            /// Validates and decodes a call of the operation `name`, whose `arguments` are JSON text.
            #[inline]
            pub fn from_json(name: &str, arguments: &str) -> runtime::serde_json::Result<Self> {
                runtime::parse_call(OPERATIONS, name, arguments, |index, json| match runtime::nth(CALL_KINDS, index) {
                    #(CallKind::#variants => Self::#variants(<_ as runtime::Value>::decode(json)),)*
                })
            }
            /// The operation that this calls.
            #[inline]
            pub fn operation(&self) -> toolroute::Operation {
                runtime::nth(OPERATIONS, kind_of(self) as usize)
            }
        }
    }
}

fn caller(scopes: &[ScopeVariant<'_>], module: &Module<'_>) -> TokenStream {
    let (option, answer) = (module.prelude("Option"), answer_type(module));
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
            fn route(&self, index: usize) -> #option<#answer> {
                CALL_KINDS.get(index).map(|&call| route_of(call, self))
            }
        }
    }
}
