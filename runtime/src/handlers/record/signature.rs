//! A route's handler: where it is, what it takes and what it returns.

use super::answer::Answer;
use super::parameter::Parameter;
use crate::generated::operation::Route;

/// A handler as the macros write it down.
#[derive(Clone, Copy)]
pub struct Signature {
    /// The function's name or path, or `mounted!`.
    pub name: &'static str,
    /// How the macro names the route: `operation`, or `operation::scope`.
    pub route_name: &'static str,
    /// Where the macro stands.
    pub module: &'static str,
    pub file: &'static str,
    pub line: u32,
    /// Whether the function has `#[handler]`, and so says when it is entered.
    pub is_marked: bool,
    pub parameters: Option<&'static [Parameter]>,
    pub answer: Option<Answer>,
    /// For a function that is known by its path. A type that is written down comes first.
    pub of_function: Option<fn() -> FunctionTypes>,
}

impl Signature {
    pub const NONE: Self = Self {
        name: "",
        route_name: "",
        module: "",
        file: "",
        line: 0,
        is_marked: false,
        parameters: None,
        answer: None,
        of_function: None,
    };

    pub const fn without_types(self) -> Self {
        Self {
            parameters: None,
            answer: None,
            of_function: None,
            ..self
        }
    }
}

pub struct FunctionTypes {
    parameters: Vec<Parameter>,
    answer: Answer,
}

impl FunctionTypes {
    /// `slots` has `()` for each parameter that the function lacks.
    pub fn new(slots: [Parameter; 16], last_leaves_body: bool, answer: Answer) -> Self {
        let mut parameters = Vec::from(slots);
        parameters.retain(|parameter| parameter.type_name.full() != "()");
        if let Some(last) = parameters.last_mut() {
            *last = last.with(last_leaves_body, last.schema);
        }
        Self { parameters, answer }
    }
}

/// A handler as the check sees it.
pub(crate) struct Handler {
    pub route: Route,
    pub signature: Signature,
    /// `None` where nothing names them.
    pub parameters: Option<Vec<Parameter>>,
    pub answer: Option<Answer>,
    /// The module of the generated types, and the struct in it that `Input` reads on this route.
    pub input: (&'static str, &'static str),
}

impl Handler {
    pub(super) fn new(
        route: Route,
        input: (&'static str, &'static str),
        signature: &Signature,
    ) -> Self {
        let inferred = signature.of_function.map(|types| types());
        let (parameters, answer) = inferred.map(|own| (own.parameters, own.answer)).unzip();
        let parameters = signature.parameters.map(Vec::from).or(parameters);
        Self {
            route,
            signature: *signature,
            parameters: parameters.map(|all| all.into_iter().map(Parameter::recognised).collect()),
            answer: signature.answer.or(answer),
            input,
        }
    }

    /// Operations whose routes have one method and shape share a handler.
    pub fn key(route: Route) -> (toolroute_model::route::Method, String) {
        (route.0.route.method, route.0.route.shape())
    }

    /// Its name and its place, as in "`show` at src/orders.rs:12".
    pub fn place(&self) -> String {
        let Signature {
            name, file, line, ..
        } = self.signature;
        format!("`{name}` at {file}:{line}")
    }

    /// The crate in which an `impl` for one of its types would stand.
    pub fn crate_name(&self) -> &'static str {
        self.signature.module.split("::").next().unwrap_or_default()
    }
}
