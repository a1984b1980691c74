//! The catalog's routes, grouped as the document's paths and methods.

use std::collections::HashMap;

use indexmap::IndexMap;
use toolroute_model::route::{Method, Route, Segment};

use crate::checked::{Catalog, Operation, Target};

/// One operation of the catalog, on one of its routes.
pub struct RouteUse<'c> {
    pub operation: &'c Operation,
    pub route: &'c Route,
    /// The route's segments, with the names that their parameters have in the document.
    pub segments: Vec<Segment>,
    /// The scopes to which the operation gives this route.
    pub scopes: Vec<&'c str>,
}

/// OpenAPI has one operation for a method and a path, which several of the catalog's may share.
pub fn uses_by_path(catalog: &Catalog) -> IndexMap<String, IndexMap<Method, Vec<RouteUse<'_>>>> {
    let mut paths = IndexMap::<_, IndexMap<_, Vec<_>>>::new();
    let mounted = catalog.mounts.iter();
    let mounted =
        mounted.filter_map(|own| Route::parse(&format!("{} {}", own.method, own.path)).ok());
    let mounted: HashMap<_, _> = mounted.map(|route| (route.shape(), route)).collect();
    let scope_names = catalog.scope_names();
    for operation in &catalog.operations {
        for route in &operation.definition.rest {
            // The parameters have the names that the router gives them, and keep their suffixes.
            let mut segments = route.segments.clone();
            let named = mounted.get(&route.shape()).unwrap_or(route);
            let mut path = String::new();
            for (own, named) in segments.iter_mut().zip(&named.segments) {
                own.parameter.clone_from(&named.parameter);
                let parameter = own.parameter.as_ref().map(|name| format!("{{{name}}}"));
                path.extend([
                    "/",
                    &own.prefix,
                    &parameter.unwrap_or_default(),
                    &own.suffix,
                ]);
            }
            let scopes = (scope_names.iter().zip(&operation.targets))
                .filter(|(_, target)| matches!(target, Target::Route(own) if own == route));
            let uses = paths
                .entry(path)
                .or_default()
                .entry(route.method)
                .or_default();
            uses.push(RouteUse {
                operation,
                route,
                segments,
                scopes: scopes.map(|(&name, _)| name).collect(),
            });
        }
    }
    paths
}
