//! One trait for each route, and the two functions that need all of them.
//!
//! `#[handler]` implements a route's trait for the state type. `router` and
//! `tools` are bounded by every trait, so rustc reports each missing handler
//! at the user's call, in the words written here.

use indexmap::IndexMap;
use proc_macro2::TokenStream;
use quote::quote;

use crate::checked::{Catalog, Mount};
use crate::names::{handler_ident, ident};

type User = (String, Option<String>);

pub fn items(catalog: &Catalog) -> Vec<TokenStream> {
    vec![route_traits(catalog), entry_points(catalog)]
}

fn path((operation, scope): &User) -> TokenStream {
    match (
        handler_ident(operation),
        scope.as_deref().map(handler_ident),
    ) {
        (operation, Some(scope)) => quote!(__by_scope::#operation::#scope),
        (operation, None) => quote!(#operation),
    }
}

fn route_traits(catalog: &Catalog) -> TokenStream {
    let mut single = Vec::new();
    let mut scoped: IndexMap<&str, (&str, Vec<TokenStream>)> = IndexMap::new();
    for mount in &catalog.mounts {
        for (index, user @ (operation, scope)) in mount.users.iter().enumerate() {
            let name = handler_ident(scope.as_ref().unwrap_or(operation));
            let item = match (index, path(&mount.users[0])) {
                (0, _) => route_trait(mount, user),
                (_, first) if scope.is_some() => quote!(pub use super::super::#first as #name;),
                (_, first) => quote!(pub use self::#first as #name;),
            };
            match scope {
                Some(scope) => {
                    (scoped.entry(operation).or_insert((scope, Vec::new())).1).push(item)
                }
                None => single.push(item),
            }
        }
    }
    let mut modules = Vec::new();
    for (operation, (scope, items)) in scoped {
        let name = handler_ident(operation);
        let message =
            format!("`{operation}` has a route for each scope, so its handler must name one");
        let label = format!("write the scope too, as in `{operation}::{scope}`");
        // Nothing implements the supertrait, so leaving the scope out gets this message.
        single.push(quote!(pub trait #name: __by_scope::#name::NamesScope { const HANDLER: Handler<Self>; }));
        modules.push(quote! {
            pub mod #name {
                use super::super::Handler;
                #[diagnostic::on_unimplemented(message = #message, label = #label)]
                pub trait NamesScope: Sized {}
                #(#items)*
            }
        });
    }
    quote! {
        /// The names that `#[toolroute::handler]` takes.
        #[doc(hidden)]
        pub mod operations {
            use super::runtime::Handler;
            #(#single)*
            pub mod __by_scope { #(#modules)* }
        }
    }
}

fn route_trait(mount: &Mount, (operation, scope): &User) -> TokenStream {
    let written = scope
        .as_ref()
        .map_or(operation.clone(), |scope| format!("{operation}::{scope}"));
    let route = format!("{} {}", mount.method, mount.path)
        .replace('{', "{{")
        .replace('}', "}}");
    let message = format!("`{written}` has no handler");
    let label = format!("nothing serves `{route}`");
    let note = format!(
        "put `#[toolroute::handler({written})]` on its handler, or write `toolroute::mounted!({written});`"
    );
    let name = handler_ident(scope.as_ref().unwrap_or(operation));
    quote! {
        #[diagnostic::on_unimplemented(message = #message, label = #label, note = #note)]
        pub trait #name: Sized {
            const HANDLER: Handler<Self>;
        }
    }
}

fn entry_points(catalog: &Catalog) -> TokenStream {
    let traits: Vec<_> = catalog
        .mounts
        .iter()
        .map(|mount| path(&mount.users[0]))
        .collect();
    let routes = catalog.mounts.iter().zip(&traits).map(|(mount, name)| {
        let (method, path) = (ident(mount.method.as_str()), &mount.path);
        quote!((runtime::#method, #path, <S as operations::#name>::HANDLER))
    });
    quote! {
        mod serving {
            use super::{CATALOG, OPERATIONS, Scope, operations, runtime};

            /// A router with each `#[toolroute::handler]` on its route. Add your layers and your state.
            pub fn router<S>() -> runtime::axum::Router<S>
            where
                Scope: runtime::ServedWith<S>,
                S: Clone + Send + Sync + 'static,
                #(S: operations::#traits,)*
            {
                runtime::router(&[#(#routes),*])
            }

            /// The tools of `api`, which is your router with all its layers. Await the builder.
            pub fn tools<S>(api: runtime::axum::Router, state: S) -> ::toolroute::ToolsBuilder
            where
                Scope: runtime::ServedWith<S> + runtime::Authenticates<S>,
                S: Clone + Send + Sync + 'static,
                #(S: operations::#traits,)*
            {
                runtime::tools::<Scope, S>(&CATALOG, OPERATIONS, api, state)
            }
        }
    }
}
