//! The `routes` module: a typed constant for each route that the dispatch can yield.

use std::collections::HashMap;

use heck::ToShoutySnakeCase;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

use super::literal::docs;
use crate::checked::{Catalog, Mount, Target};
use crate::names::{Namespace, ident};
use crate::shapes::Shapes;

pub struct Routes {
    /// The constant's name, by the indices of an operation and a scope that it does not deny.
    names: HashMap<(usize, usize), String>,
    /// The same names, by how `#[handler]` names the route: an operation, and a scope where `rest` is a map.
    by_handler_name: HashMap<(String, Option<String>), String>,
    declarations: Vec<TokenStream>,
}

impl Routes {
    /// A constant is named after its operation, and also after its scope where `rest` is a map.
    pub fn new(catalog: &Catalog, shapes: &Shapes<'_>) -> Self {
        let scopes = catalog.scope_names();
        let mut namespace = Namespace::default();
        let (mut names, mut declarations) = (HashMap::new(), Vec::new());
        let mut by_handler_name = HashMap::new();
        let operations = catalog.operations.iter().zip(&shapes.requests);
        for (index, (operation, request)) in operations.enumerate() {
            let definition = &operation.definition;
            let mut name = String::new();
            for (scope, target) in operation.targets.iter().enumerate() {
                let Target::Route(route) = target else {
                    continue;
                };
                if operation.per_scope || name.is_empty() {
                    let suffix = if operation.per_scope {
                        scopes[scope]
                    } else {
                        ""
                    };
                    let wanted = format!("{} {suffix}", definition.name).to_shouty_snake_case();
                    name = namespace.take(&wanted, "_");
                    let scope = operation.per_scope.then(|| suffix.to_owned());
                    by_handler_name.insert((definition.name.clone(), scope), name.clone());
                    let position = definition.rest.iter().position(|listed| listed == route);
                    let position = Literal::usize_unsuffixed(position.unwrap_or_default());
                    let (constant, entry) = (ident(&name), ident(&request.constant));
                    let docs = docs(Some(&format!("`{route}`")));
                    declarations.push(quote! {
                        #docs
                        pub static #constant: Route = route(&NthRoute(&super::#entry, #position));
                    });
                }
                names.insert((index, scope), name.clone());
            }
        }
        Self {
            names,
            by_handler_name,
            declarations,
        }
    }

    pub fn constant(&self, operation: usize, scope: usize) -> Ident {
        ident(&self.names[&(operation, scope)])
    }

    pub fn constant_for(&self, mount: &Mount) -> Ident {
        ident(&self.by_handler_name[&mount.users[0]])
    }

    pub fn module(&self) -> TokenStream {
        let declarations = &self.declarations;
        quote! {
            /// Each route that `dispatch` can give.
            pub mod routes {
                use super::toolroute::Route;
                use super::runtime::{NthRoute, route};
                #(#declarations)*
            }
        }
    }
}
