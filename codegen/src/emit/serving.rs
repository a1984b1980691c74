//! The table of routes, of which `toolroute::catalog!` makes `router`, `tools` and `check_handlers`.

use std::collections::HashMap;

use proc_macro2::TokenStream;
use quote::quote;
use toolroute_model::definition::{Encoding, needs_scope_check};

use super::routes::Routes;
use crate::checked::{Catalog, Mount};
use crate::shapes::Shapes;

const HEADING: &str = "\
// Each route that needs a handler: its constant, the struct that `Input` reads, and the names
// that `#[toolroute::handler]` takes for it.";

/// What a crate that serves the catalog needs besides the table.
pub fn items() -> TokenStream {
    quote! {
        #[doc(hidden)]
        pub static __CATALOG: &runtime::Catalog = &CATALOG;
        impl toolroute::handlers::ReadsLike for Scope {
            type Extractor = ();
        }
    }
}

/// It is written as text, because prettyplease cannot give each row of a macro's input a line.
pub fn table(catalog: &Catalog, shapes: &Shapes<'_>, routes: &Routes) -> String {
    let operations = catalog.operations.iter().map(|own| &own.definition);
    let requests: HashMap<_, _> = (operations.zip(&shapes.requests))
        .filter(|(operation, _)| {
            matches!(operation.body_encoding(), Encoding::Json | Encoding::Form)
        })
        .map(|(operation, request)| (&operation.name, format!(" {}", request.name)))
        .collect();
    let row = |mount: &Mount| {
        format!(
            "        {:?} {}{}: {};\n",
            mount.route(),
            routes.constant_for(mount),
            requests.get(&mount.users[0].0).map_or("", String::as_str),
            Vec::from_iter(mount.handler_names()).join(", "),
        )
    };
    let checks_scopes = catalog.operations.iter().any(|own| {
        let mut routes = own.definition.rest.iter().enumerate();
        routes.any(|(position, route)| {
            needs_scope_check(
                route,
                &own.definition.open_to(&catalog.definition, position),
            )
        })
    });
    format!(
        "{HEADING}\nmacro_rules! route_table {{\n    ($serve:ident) => {{ $serve! {{\n        {:?} check_handlers = {}; check_scopes = {checks_scopes};\n{}    }} }};\n}}\n",
        catalog.definition.name,
        catalog.definition.check_handlers,
        catalog.mounts.iter().map(row).collect::<String>(),
    )
}
