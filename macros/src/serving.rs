//! `serving!`: makes `router`, `tools` and `check_handlers` of a generated file's table of routes.
//!
//! Each route gets a trait, which `#[handler]` implements for `Handled`. The tables of handlers name
//! each trait, so rustc reports a route without a handler in the words written here.
//!
//! A catalog that can authenticate callers is meant to be served, and each missing handler is reported
//! once, at `catalog!`. Any other may be declared with only some of its handlers. Its tables are then
//! bounded by the traits, and the error comes at a call of one of the three functions.

use std::collections::BTreeMap;

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Ident, LitBool, LitStr, Result, Token};

use crate::names::{RouteName, declared};

pub struct Serving {
    /// The catalog's module, as the user has named it.
    module: Ident,
    /// The path in `authenticate = "GET PATH"`.
    authenticate: Option<LitStr>,
    catalog: LitStr,
    checks_handlers: bool,
    /// Whether some route is not open to every caller.
    checks_scopes: bool,
    rows: Punctuated<Row, Token![;]>,
}

/// `"GET /orders/{id}" GET_ORDER GetOrder: get_order, other::scope`.
struct Row {
    route: LitStr,
    constant: Ident,
    /// The struct that `Input` reads. `None` for a body that it cannot read.
    request: Option<Ident>,
    /// The first one declares the trait.
    names: Punctuated<RouteName, Token![,]>,
}

impl Parse for Serving {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let (module, authenticate) = (input.parse()?, input.parse()?);
        input.parse::<Token![;]>()?;
        let catalog = input.parse()?;
        let flag = || -> Result<bool> {
            input.parse::<Ident>()?;
            input.parse::<Token![=]>()?;
            let flag = input.parse::<LitBool>()?;
            input.parse::<Token![;]>().map(|_| flag.value)
        };
        let (checks_handlers, checks_scopes) = (flag()?, flag()?);
        let mut rows = Punctuated::<Row, _>::parse_terminated(input)?;
        for name in rows.iter_mut().flat_map(|row| &mut row.names) {
            name.move_to(shown_at(&module));
        }
        Ok(Self {
            module,
            authenticate,
            catalog,
            checks_handlers,
            checks_scopes,
            rows,
        })
    }
}

impl Parse for Row {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let (route, constant, request) = (input.parse()?, input.parse()?, input.parse()?);
        input.parse::<Token![:]>()?;
        Ok(Self {
            route,
            constant,
            request,
            names: Punctuated::parse_separated_nonempty(input)?,
        })
    }
}

impl Row {
    fn route_trait(&self, module: &Ident) -> TokenStream {
        let here = shown_at(module);
        let first = &self.names[0];
        let (written, name) = (first.text(), first.scope.as_ref());
        let name = declared(name.unwrap_or(&first.operation));
        let message = format!("`{written}` has no handler");
        let label = format!("nothing serves `{}`", self.route.value());
        let label = label.replace('{', "{{").replace('}', "}}");
        let mut function = written.replace("::", "_");
        if syn::parse_str::<Ident>(&function).is_err() || function == "gen" {
            function.push('_');
        }
        let parameter = match &self.request {
            Some(request) => format!("input: toolroute::Input<{module}::{request}>"),
            None => "request: axum::extract::Request".to_owned(),
        };
        let note = format!(
            "mark its handler, or name it in `toolroute::mounted!` or `toolroute::served!`:\n\
             #[toolroute::handler({written})]\n\
             async fn {function}({parameter}) -> axum::response::Response {{{{ todo!() }}}}"
        );
        let items = trait_items(here, &self.route.value());
        quote_spanned! {here=>
            #[diagnostic::on_unimplemented(message = #message, label = #label, note = #note)]
            pub trait #name { #items }
            #[diagnostic::do_not_recommend]
            impl #name for __runtime::Excused {}
        }
    }
}

/// rustc quotes the source of each item that an error mentions. The module's name is shorter than the table.
fn shown_at(module: &Ident) -> Span {
    module.span().resolved_at(Span::call_site())
}

fn trait_items(here: Span, route: &str) -> TokenStream {
    quote_spanned! {here=>
        const ROUTE: &::core::primitive::str = #route;
        const SIGNATURE: __runtime::Signature = __runtime::Signature::NONE;
        const SERVE: __runtime::Serve<__State> = None;
    }
}

impl Serving {
    pub fn expand(&self) -> TokenStream {
        let (catalog, here) = (&self.catalog, shown_at(&self.module));
        let (operations, tables) = (self.operations(), self.tables());
        let checked_catalog = match self.checks_handlers {
            true => quote!(Some(#catalog)),
            false => quote!(None),
        };
        let (authenticates, authentication) = match &self.authenticate {
            Some(path) => {
                let only_scope = quote_spanned!(path.span()=> Scope::Any);
                let by_route = quote!({
                    use runtime::WithoutVariantAny as _;
                    drop(state);
                    runtime::Authentication::by_route(#path, #only_scope)
                });
                (None, by_route)
            }
            None => (
                Some(quote_spanned!(here=> for<'a> Scope: runtime::Authenticates<State>,)),
                quote!(<Scope as runtime::Authenticates<State>>::authentication(
                    state
                )),
            ),
        };
        let (knows_scopes, scopes) = match self.checks_scopes && self.authenticate.is_none() {
            true => (
                authenticates.clone(),
                quote!(Some((
                    &RULES,
                    <Scope as runtime::Authenticates<State>>::extract
                ))),
            ),
            false => (None, quote!(None)),
        };
        let export = self.checks_handlers.then(|| quote!(check_handlers));
        // rustc takes what a binary exports for used, and would not warn of a handler that nothing mounts.
        let only_here = std::env::var_os("CARGO_BIN_NAME").map(|_| quote!((crate)));
        quote_spanned! {here=>
            pub #only_here use self::__serving::{router, tools, #export};

            // A glob gives way to the struct of an operation that has this name.
            pub use self::__serving::extractors::*;

            pub(crate) mod __serving {
                pub use super::toolroute::__private::v1 as runtime;
                use super::{OPERATIONS, Scope, routes, toolroute};

                pub(crate) type State = super::__State;
                pub const CHECKED_CATALOG: Option<&str> = #checked_catalog;

                #operations
                #tables

                static RULES: runtime::ScopeRules = runtime::ScopeRules::new(&TABLE);

                pub mod extractors {
                    /// Refuses a REST request whose caller's scope the catalog does not give this route.
                    ///
                    /// `router()` has this check. For a router of your own, add
                    /// `.route_layer(axum::middleware::from_extractor_with_state::<catalog::InScope, _>(state))`.
                    #[derive(Clone, Copy, Debug)]
                    pub struct InScope;
                }

                impl<S: Send + Sync> runtime::axum::extract::FromRequestParts<S> for extractors::InScope
                where
                    Scope: runtime::Authenticates<S>,
                {
                    type Rejection = runtime::axum::response::Response;

                    async fn from_request_parts(
                        parts: &mut runtime::axum::http::request::Parts,
                        state: &S,
                    ) -> ::core::result::Result<Self, Self::Rejection> {
                        RULES.check(parts, state, <Scope as runtime::Authenticates<S>>::extract).await.map(|()| Self)
                    }
                }

                impl toolroute::handlers::ReadsLike for extractors::InScope {
                    type Extractor = ();
                }

                /// A router with each handler on its route, but for those in `mounted!`. Add your layers and your state.
                ///
                /// It holds REST callers to the catalog's scopes.
                pub fn router() -> runtime::axum::Router<State>
                where
                    for<'a> Scope: Handlers,
                    #knows_scopes
                {
                    runtime::router(&TABLE, <Scope as Handlers>::SERVE, #scopes)
                }

                /// The tools of `api`, which is your router with all its layers. Await the builder.
                pub fn tools(api: runtime::axum::Router, state: State) -> toolroute::ToolsBuilder
                where
                    for<'a> Scope: Handlers,
                    #authenticates
                {
                    runtime::tools(&TABLE, <Scope as Handlers>::SIGNATURES, api, #authentication)
                }

                /// Compares each operation with its handler, as start-up does.
                /// It needs no state, so it makes a test of one line: `catalog::check_handlers().unwrap()`.
                pub fn check_handlers() -> Result<toolroute::handlers::Checked, toolroute::handlers::Mismatches>
                where
                    for<'a> Scope: Handlers,
                {
                    runtime::check_handlers(&TABLE, <Scope as Handlers>::SIGNATURES)
                }
            }
        }
    }

    fn tables(&self) -> TokenStream {
        let here = shown_at(&self.module);
        let traits: Vec<_> = (self.rows.iter())
            .map(|row| row.names[0].trait_path())
            .collect();
        let rows = self.rows.iter().map(|row| {
            let constant = &row.constant;
            let request = row.request.as_ref().map(Ident::to_string);
            let request = request.unwrap_or_default();
            quote!((routes::#constant, #request))
        });
        let authenticates = match self.authenticate {
            Some(_) => quote!(true),
            None => quote!(HAS_EXTRACTOR),
        };
        let only_one_way = self.authenticate.as_ref().map(|path| {
            let message = "`Scope` has an extractor, which `authenticate` would leave unused; remove one of the two";
            quote_spanned!(path.span()=> const _: () = ::core::assert!(!HAS_EXTRACTOR, #message);)
        });
        // Without the check, none of its code is compiled for the handlers' types.
        let trimmed = (!self.checks_handlers).then(|| quote!(.without_types()));
        quote_spanned! {here=>
            // For a missing handler both lists give one error at one place, so rustc prints it once.
            use runtime::Handled;

            static TABLE: runtime::Table = runtime::Table {
                catalog: super::__CATALOG,
                operations: &OPERATIONS,
                scope: ::core::any::type_name::<Scope>,
                routes: &[#(#rows),*],
            };

            const HAS_EXTRACTOR: bool = {
                use runtime::Fallback as _;
                runtime::Inspect::<Scope, State>::LEAVES_BODY
            };
            #only_one_way

            type Bounded = <runtime::IsServed<{ #authenticates }> as runtime::Bounds>::Bounded;

            pub trait Handlers {
                const SIGNATURES: &[runtime::Signature];
                const SERVE: &[runtime::Serve<State>];
            }

            impl Handlers for Scope
            where
                for<'a> Bounded: #(operations::#traits +)*
            {
                const SIGNATURES: &[runtime::Signature] = &[#(<Handled as operations::#traits>::SIGNATURE #trimmed),*];
                const SERVE: &[runtime::Serve<State>] = &[#(<Handled as operations::#traits>::SERVE),*];
            }
        }
    }

    /// A trait for each route, under each name that `#[handler]` takes for it.
    fn operations(&self) -> TokenStream {
        let (mut single, here) = (Vec::new(), shown_at(&self.module));
        let mut scoped: BTreeMap<String, (&RouteName, Vec<TokenStream>)> = BTreeMap::new();
        for row in &self.rows {
            let first = row.names[0].trait_path();
            for (index, route) in row.names.iter().enumerate() {
                let name = declared(route.scope.as_ref().unwrap_or(&route.operation));
                let item = match (index, &route.scope) {
                    (0, _) => row.route_trait(&self.module),
                    (_, Some(_)) => quote_spanned!(here=> pub use super::super::#first as #name;),
                    (_, None) => quote_spanned!(here=> pub use self::#first as #name;),
                };
                match route.scope {
                    Some(_) => {
                        let operation = scoped.entry(route.operation.to_string());
                        operation.or_insert((route, Vec::new())).1.push(item);
                    }
                    None => single.push(item),
                }
            }
        }
        let mut modules = Vec::new();
        for (route, items) in scoped.into_values() {
            let (name, text) = (declared(&route.operation), route.text());
            // A handler that leaves the scope out implements this trait, and is told what to add.
            let lacking = trait_items(here, text.find("::").map_or("", |start| &text[start..]));
            single.push(quote_spanned!(here=> pub trait #name { #lacking }));
            modules.push(quote_spanned! {here=>
                pub mod #name {
                    use super::super::{__State, __runtime};
                    #(#items)*
                }
            });
        }
        quote_spanned! {here=>
            pub mod operations {
                use super::{State as __State, runtime as __runtime};
                #(#single)*
                pub mod __by_scope { #(#modules)* }
            }
        }
    }
}
