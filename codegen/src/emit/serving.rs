//! One trait for each route, and the functions that need all of them.
//!
//! `#[handler]` implements a route's trait for the state type. `router` and
//! `tools` are bounded by every trait, so rustc reports each missing handler
//! at the user's call, in the words written here.

use indexmap::IndexMap;
use proc_macro2::TokenStream;
use quote::quote;

use super::routes::Routes;
use crate::checked::{Catalog, Mount};
use crate::names::{handler_ident, ident};

type User = (String, Option<String>);

pub fn items(catalog: &Catalog, routes: &Routes) -> Vec<TokenStream> {
    let mut items = vec![route_traits(catalog), entry_points(catalog, routes)];
    items.extend(
        catalog
            .definition
            .check_handlers
            .then(|| check_switch(catalog)),
    );
    items
}

/// What tells `#[handler]` that this catalog checks its handlers.
fn check_switch(catalog: &Catalog) -> TokenStream {
    let name = &catalog.definition.name;
    quote! {
        pub use self::serving::check_handlers;
        impl Scope {
            #[doc(hidden)]
            pub const __CHECKED_CATALOG: ::core::option::Option<&'static str> = Some(#name);
        }
        impl ::toolroute::handlers::ReadsLike for Scope {
            type Extractor = ();
        }
    }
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

fn entry_points(catalog: &Catalog, constants: &Routes) -> TokenStream {
    let traits: Vec<_> = catalog
        .mounts
        .iter()
        .map(|mount| path(&mount.users[0]))
        .collect();
    let routes = catalog.mounts.iter().zip(&traits).map(|(mount, name)| {
        let (method, path) = (ident(mount.method.as_str()), &mount.path);
        quote!((runtime::#method, #path, <S as operations::#name>::HANDLER))
    });
    let mut builder = quote!(runtime::tools::<Scope, S>(&CATALOG, OPERATIONS, api, state));
    let check = catalog.definition.check_handlers.then(|| {
        builder = quote!(runtime::with_handlers(#builder, signatures::<S>()));
        let constants = catalog.mounts.iter().map(|mount| constants.constant_for(mount));
        quote! {
            /// Compares what each operation sends with what its handler reads, as start-up does.
            /// It needs no state, so it makes a test of one line: `catalog::check_handlers().unwrap()`.
            pub fn check_handlers<S>() -> Result<::toolroute::handlers::Checked, ::toolroute::handlers::Mismatches>
            where
                Scope: runtime::ServedWith<S>,
                #(S: operations::#traits,)*
            {
                runtime::check_handlers(OPERATIONS, &signatures::<S>())
            }

            fn signatures<S>() -> Vec<(::toolroute::Route, runtime::Signature)>
            where
                #(S: operations::#traits,)*
            {
                Vec::from([#((super::routes::#constants, <S as operations::#traits>::HANDLER.signature)),*])
            }
        }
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
                #builder
            }

            #check
        }
    }
}
