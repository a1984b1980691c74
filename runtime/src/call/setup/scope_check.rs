//! Holds a REST caller to the catalog's scopes. A tool call needs no such check, since the dispatch chose its route.

use std::collections::HashMap;
use std::sync::OnceLock;

use axum::extract::{FromRequestParts, RawPathParams};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures_util::FutureExt;
use toolroute_model::route::Segment;

use crate::call::authentication::Extraction;
use crate::call::invocation::Invocation;
use crate::call::result::answer::problem_body;
use crate::generated::dispatch::Caller;
use crate::handlers::record::table::Table;
use crate::wire::path::matched_routes;
use crate::{Outcome, Route, codes};
use toolroute_model::definition::needs_scope_check;

/// Runs the `Scope` extractor.
pub type Extract<S> = for<'a> fn(&'a mut Parts, &'a S) -> Extraction<'a>;

/// The routes of a catalog that are not open to every caller.
pub struct ScopeRules(&'static Table, OnceLock<Vec<Rule>>);

/// The operations on one route.
pub(in crate::call) struct Rule(Vec<Use>);

struct Use {
    /// The operation's position in the catalog.
    index: usize,
    route: Route,
    /// For each scope, whether the operation opens this route to it.
    is_open: Vec<bool>,
}

impl ScopeRules {
    pub const fn new(table: &'static Table) -> Self {
        Self(table, OnceLock::new())
    }

    fn all(&self) -> &[Rule] {
        self.1.get_or_init(|| {
            let (catalog, mut by_route) =
                (self.0.catalog.definition(), HashMap::<_, Vec<_>>::new());
            for (index, operation) in self.0.operations.iter().enumerate() {
                for (position, route) in operation.routes().enumerate() {
                    let is_open = operation.0.definition().open_to(catalog, position);
                    by_route
                        .entry((route.method(), route.0.route.shape()))
                        .or_default()
                        .push(Use {
                            index,
                            route,
                            is_open,
                        });
                }
            }
            by_route
                .into_values()
                .map(Rule)
                .filter(|rule| rule.can_refuse(catalog.scopes.len()))
                .collect()
        })
    }

    pub(in crate::call) fn of_route(&self, method: &Method, path: &str) -> Option<&Rule> {
        self.all()
            .iter()
            .find(|rule| rule.0[0].route.matches(method, path))
    }

    /// For the extractor `InScope`, which may stand on any route.
    pub async fn check<S>(
        &self,
        parts: &mut Parts,
        state: &S,
        extract: Extract<S>,
    ) -> Result<(), Response> {
        let rule = matched_routes(&parts.method, &parts.extensions)
            .find_map(|(method, path)| self.of_route(method, path));
        match rule {
            Some(rule) => rule.check(parts, state, extract).await,
            None => Ok(()),
        }
    }
}

impl Rule {
    fn can_refuse(&self, scopes: usize) -> bool {
        let has_suffix = |own: &Use| {
            own.route
                .0
                .route
                .segments
                .iter()
                .any(|segment| !segment.suffix.is_empty())
        };
        let needs_check =
            |own: &Use, is_open: &[bool]| needs_scope_check(&own.route.0.route, is_open);
        match self.0.iter().any(has_suffix) {
            true => self.0.iter().any(|own| needs_check(own, &own.is_open)),
            false => (0..scopes).any(|scope| {
                self.0
                    .iter()
                    .all(|own| needs_check(own, &own.is_open[scope..=scope]))
            }),
        }
    }

    pub(in crate::call) async fn check<S>(
        &self,
        parts: &mut Parts,
        state: &S,
        extract: Extract<S>,
    ) -> Result<(), Response> {
        if parts.extensions.get::<Invocation>().is_some() {
            return Ok(());
        }
        let caller = extract(parts, state)
            .await
            .map_err(|refusal| (Outcome::Rejected, *refusal).into_response())?;
        let parameters = RawPathParams::from_request_parts(parts, &())
            .now_or_never()
            .and_then(Result::ok);
        let values = Vec::from_iter(parameters.iter().flatten().map(|(_, value)| value));
        self.judge(&*caller, &values)
            .map_err(|(status, code, message)| {
                let content_type = [(header::CONTENT_TYPE, "application/json")];
                (
                    status,
                    Outcome::Rejected,
                    content_type,
                    problem_body(code, &message),
                )
                    .into_response()
            })
    }

    /// `values` are those of the path's parameters, after any of an outer router.
    fn judge(
        &self,
        caller: &dyn Caller,
        values: &[&str],
    ) -> Result<(), (StatusCode, &'static str, String)> {
        // Routes such as `/{id}` and `/{id}:cancel` are one to the router. The longest suffix that fits is meant.
        let suffix_bytes = |own: &Use| {
            let mut pairs = own.parameters(values);
            pairs.try_fold(0, |sum, (segment, value)| {
                value
                    .ends_with(&segment.suffix)
                    .then(|| sum + segment.suffix.len())
            })
        };
        let longest = self.0.iter().filter_map(suffix_bytes).max();
        let meant = || self.0.iter().filter(|own| suffix_bytes(own) == longest);
        let (scope, name) = caller.kind();
        let mut open = meant().filter(|own| own.is_open[scope]).peekable();
        if open.peek().is_none() {
            let denial = meant().find_map(|own| caller.route(own.index)?.err());
            let code = denial.map_or(codes::MISSING_PERMISSION, |denial| denial.code());
            return Err((
                StatusCode::FORBIDDEN,
                code,
                format!("This key's scope, `{name}`, cannot use this route."),
            ));
        }
        let has_own_ids = |own: &Use| {
            own.parameters(values).all(|(segment, value)| {
                let id = segment
                    .parameter
                    .as_deref()
                    .and_then(|name| caller.id(name.strip_prefix("key.")?));
                id.is_none_or(|id| value.strip_suffix(&segment.suffix) == Some(id))
            })
        };
        match open.any(has_own_ids) {
            true => Ok(()),
            false => Err((
                StatusCode::NOT_FOUND,
                "not_found",
                "There is no such resource.".to_owned(),
            )),
        }
    }
}

impl Use {
    /// Each of the route's parameters with its value, from the last. A value that could not be read is empty.
    fn parameters<'a>(
        &'a self,
        values: &'a [&str],
    ) -> impl Iterator<Item = (&'a Segment, &'a str)> {
        let segments = self
            .route
            .0
            .route
            .segments
            .iter()
            .rev()
            .filter(|segment| segment.parameter.is_some());
        segments.zip(values.iter().rev().copied().chain(std::iter::repeat("")))
    }
}
