//! `#[handler]`, `mounted!` and `served!`: each implements a route's trait.
//!
//! The trait's `SIGNATURE` lists the handler's types, and rustc tells which extractor each is. Only
//! `SERVE` names a marked function, and only `catalog::router` reads that. So rustc still warns of
//! a handler that no router mounts.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, ExprPath, Ident, Result, Type};

use crate::function::{Function, Parameter};
use crate::names::{Claim, Names};

/// The most parameters that axum lets a handler have.
const MAX_PARAMETERS: usize = 16;

/// What is known of one route's handler.
struct Handler<'a> {
    claim: &'a Claim,
    /// The function that has the attribute.
    marked: Option<&'a Function>,
    /// The function that `catalog::router` mounts.
    served: Option<&'a dyn ToTokens>,
}

pub fn mounted(names: &Names) -> TokenStream {
    let handlers = names.claims.iter().map(Handler::of);
    handlers.map(|handler| handler.expand(names)).collect()
}

pub fn served(names: &Names) -> Result<TokenStream> {
    let expand = |claim: &Claim| {
        let function = claim.function.as_ref().ok_or_else(|| {
            let example = format!("`{} = orders::show`", claim.route.text());
            let message = format!("name the function that serves it, as in {example}");
            Error::new(claim.route.span(), message)
        })?;
        let handler = Handler {
            served: Some(function),
            ..Handler::of(claim)
        };
        Ok(handler.expand(names))
    };
    names.claims.iter().map(expand).collect()
}

pub fn marked(names: &Names, item: TokenStream) -> Result<TokenStream> {
    let function: Function = syn::parse2(item.clone())?;
    let name = function.name();
    if let Some(other) = (names.claims.iter()).find_map(|claim| claim.function.as_ref()) {
        let message = "`#[handler]` marks the function below it; to name another, use `toolroute::mounted!` or `toolroute::served!`";
        return Err(Error::new_spanned(other, message));
    }
    if function.is_associated() {
        return Ok(TokenStream::from_iter([item, in_an_impl(names, name)]));
    }
    let catalog = names.catalog(names.claims[0].route.span());
    let text = name.to_string();
    let mut expanded = function.starting_with(&quote!(#catalog::__handler!(entered #text);))?;
    expanded.extend(names.claims.iter().map(|claim| {
        let handler = Handler {
            claim,
            marked: Some(&function),
            served: Some(name),
        };
        handler.expand(names)
    }));
    Ok(expanded)
}

/// The error, and a claim on each route so that it is the only one. An `impl` can hold only named constants.
fn in_an_impl(names: &Names, function: &Ident) -> TokenStream {
    let route = &names.claims[0].route;
    let message = format!(
        "`#[handler]` cannot stand in an `impl`; remove it, and write `toolroute::served!({} = TheType::{function});` outside, for a function without `self`",
        route.text()
    );
    let error = Error::new(route.span(), message).into_compile_error();
    let (constant, claims) = (format_ident!("__toolroute_{function}"), mounted(names));
    quote! {
        #error
        #[allow(non_local_definitions, non_upper_case_globals)]
        const #constant: () = { #claims };
    }
}

impl<'a> Handler<'a> {
    fn of(claim: &'a Claim) -> Self {
        Self {
            claim,
            marked: None,
            served: None,
        }
    }

    fn name(&self) -> String {
        match (self.marked, &self.claim.function) {
            (Some(function), _) => function.name().to_string(),
            (None, Some(path)) => text_of(path),
            (None, None) => "mounted!".to_owned(),
        }
    }

    /// The catalog's own `__handler!` stands around the impl. Where the module is missing or serves
    /// nothing, rustc then has one thing to say.
    fn expand(&self, names: &Names) -> TokenStream {
        let route = &self.claim.route;
        let (catalog, trait_path) = (names.catalog(route.span()), route.trait_path());
        let (name, served) = (self.name(), route.text());
        let lints = self.marked.map(Function::allowed_lints);
        let is_marked = self.marked.is_some();
        let parameters = optional(self.parameters().map(|listed| parameters(&listed)));
        let written = self.claim.answer.clone();
        let answer = optional(written.or_else(|| self.marked?.answer()).map(answer));
        let of_function = optional(self.claim.function.as_ref().map(types_of));
        let serve = optional(self.served.map(serve));
        let header = quote_spanned!(route.span()=> impl __serving::operations::#trait_path for __runtime::Handled);
        let own = quote_spanned!(route.span()=> <__runtime::Handled as __serving::operations::#trait_path>);
        let check = quote_spanned! {route.span()=>
            __runtime::refuse_wrong_route(__serving::CHECKED_CATALOG, #own::ROUTE, #own::SIGNATURE)
        };
        quote! {
            #catalog::__handler! {
                #lints
                const _: () = {
                    use #catalog::__serving::{self, runtime::{self as __runtime, AnyHandler as _, Fallback as _}};
                    #header {
                        const SIGNATURE: __runtime::Signature = __runtime::Signature {
                            name: #name,
                            route_name: #served,
                            module: ::core::module_path!(),
                            file: ::core::file!(),
                            line: ::core::line!(),
                            is_marked: #is_marked,
                            parameters: #parameters,
                            answer: #answer,
                            of_function: #of_function,
                        };
                        const SERVE: __runtime::Serve<__serving::State> = #serve;
                    }
                    #check
                };
            }
        }
    }

    fn parameters(&self) -> Option<Vec<Parameter<'a>>> {
        match &self.claim.extractors {
            Some(types) => Some(types.iter().map(|named| (Vec::new(), named)).collect()),
            None => self.marked?.parameters(),
        }
    }
}

fn text_of(path: &ExprPath) -> String {
    path.to_token_stream().to_string().replace(' ', "")
}

fn optional(value: Option<TokenStream>) -> TokenStream {
    match value {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    }
}

fn parameters(parameters: &[Parameter<'_>]) -> TokenStream {
    let listed = parameters.iter().enumerate().map(|(index, (cfgs, of))| {
        // Only the last parameter can read the body.
        let leaves_body = match index + 1 == parameters.len() {
            true => quote!(__runtime::Inspect::<#of, __serving::State>::LEAVES_BODY),
            false => quote!(true),
        };
        quote! {
            #(#cfgs)*
            __runtime::Inspect::<#of>::PARAMETER.with(#leaves_body, __runtime::Inspect::<#of>::READ_SCHEMA)
        }
    });
    quote!(&[#(#listed),*])
}

fn answer(of: Type) -> TokenStream {
    quote! {
        __runtime::Inspect::<#of>::ANSWER
            .with(__runtime::Inspect::<#of>::GENERATED, __runtime::Inspect::<#of>::ANSWER_SCHEMA)
    }
}

/// The same questions, asked of a function that is known only by its path. They are method calls,
/// because no type can be written for what rustc infers.
fn types_of(function: &ExprPath) -> TokenStream {
    let slots: Vec<_> = (0..MAX_PARAMETERS)
        .map(|index| Ident::new(&format!("slot{index}"), Span::mixed_site()))
        .collect();
    let [last, answer] = ["last", "answer"].map(|name| Ident::new(name, Span::mixed_site()));
    let at_function = function.span().resolved_at(Span::call_site());
    let inspect =
        quote_spanned!(at_function=> __runtime::inspect::<__serving::State, _, _>(#function));
    quote! {
        || {
            let ((#(#slots),*), #last, #answer) = #inspect;
            __runtime::FunctionTypes::new(
                [#(#slots.parameter().with(true, #slots.read_schema())),*],
                #last.leaves_body(),
                #answer.answer().with(#answer.generated(), #answer.answer_schema()),
            )
        }
    }
}

/// A function pointer that calls `function` as axum would.
fn serve(function: &dyn ToTokens) -> TokenStream {
    let [request, state] = ["request", "state"].map(|name| Ident::new(name, Span::mixed_site()));
    let at_function = function.span().resolved_at(Span::call_site());
    quote_spanned!(at_function=> |#request, #state| __runtime::Served(#function, ::core::marker::PhantomData::<(_, __serving::State)>).serve(#request, #state))
}
