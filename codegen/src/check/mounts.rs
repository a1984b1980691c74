//! The distinct routes of a catalog, which axum must be able to mount together.

use std::collections::HashMap;

use indexmap::IndexMap;
use toolroute_model::definition::OperationDefinition;
use toolroute_model::plan::Source;
use toolroute_model::route::{Method, Route};

use crate::checked::Mount;
use crate::diagnostic::Diagnostics;
use crate::written::Spanned;

#[derive(Default)]
pub struct Mounts {
    by_route: IndexMap<(Method, String), Mount>,
    /// For each shape: its mounted path, and the operation that chose it.
    by_shape: HashMap<String, (String, String)>,
    /// axum's own router, which is the judge of conflicts.
    router: matchit::Router<()>,
}

impl Mounts {
    pub fn add(
        &mut self,
        route: &Spanned<&Route>,
        operation: &OperationDefinition,
        scope: Option<String>,
        diagnostics: &mut Diagnostics,
    ) {
        let user = (operation.name.clone(), scope);
        let key = (route.value.method, route.value.shape());
        if let Some(mount) = self.by_route.get_mut(&key) {
            return mount.users.push(user);
        }
        let mut names: Vec<String> = Vec::new();
        let path = route.value.mounted_path(|parameter| {
            let name = match Source::of(parameter, operation) {
                Some(Source::Key(id)) => Some(id),
                Some(Source::Value(index)) => operation
                    .value(index)
                    .map(|(name, schema)| schema.wire_name(name).to_owned()),
                None => None,
            };
            names.extend(name.clone());
            name.unwrap_or_default()
        });
        // An unknown or unmountable name has been reported with its argument.
        if names.len() < route.value.parameters().count()
            || !names
                .iter()
                .all(|name| super::names::is_plain_name(name, 64))
        {
            return;
        }
        if let Some((_, name)) = names
            .iter()
            .enumerate()
            .find(|(index, name)| names[..*index].contains(name))
        {
            let rule = format!("two parameters of this route would be mounted as `{{{name}}}`");
            return diagnostics.error(route.span, rule, "give each parameter its own name");
        }
        match self.by_shape.get(&key.1) {
            Some((first, _)) if *first == path => {}
            Some((first, owner)) => {
                let rule = format!("axum cannot mount `{path}` beside `{first}` of `{owner}`");
                diagnostics.error(route.span, rule, "give the parameters the same names, or set `wire` on this argument to the other's name");
            }
            None => {
                if let Err(error) = self.router.insert(&path, ()) {
                    diagnostics.error(
                        route.span,
                        format!("axum cannot mount `{path}`: {error}"),
                        "change one of the two paths",
                    );
                }
                self.by_shape
                    .insert(key.1.clone(), (path.clone(), operation.name.clone()));
            }
        }
        self.by_route.insert(
            key,
            Mount {
                method: route.value.method,
                path,
                users: vec![user],
            },
        );
    }

    pub fn into_vec(self) -> Vec<Mount> {
        self.by_route.into_values().collect()
    }
}
