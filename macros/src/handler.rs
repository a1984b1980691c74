//! `#[handler]` and `mounted!`: each implements a route's trait for the state type.
//!
//! The trait's one constant says how to call the handler and which extractors it takes.
//! The macros only list the types. rustc tells which extractor each is.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Error, FnArg, Ident, Result, Signature, Type, Visibility};

use crate::names::{Names, RouteName};

/// A parameter's type, with any `#[cfg]` that the parameter has.
type Parameter<'a> = (Vec<&'a Attribute>, &'a Type);

pub fn mounted(names: &Names) -> TokenStream {
    let impls = (names.routes.iter()).map(|route| route_impl(names, route, None));
    impls.collect()
}

/// A function's signature. Its body is rustc's to parse.
struct Head(Signature);

impl Parse for Head {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        input.call(Attribute::parse_outer)?;
        input.parse::<Visibility>()?;
        let signature = input.parse().map_err(|error: Error| {
            Error::new(error.span(), "`#[handler]` goes on an `async fn`")
        })?;
        input.parse::<TokenTree>()?;
        Ok(Self(signature))
    }
}

pub fn handler(names: &Names, item: TokenStream) -> Result<TokenStream> {
    let Head(signature) = syn::parse2(item)?;
    if let Some(receiver) = signature.receiver() {
        return Err(Error::new_spanned(
            receiver,
            "a handler is a free function; take the state with `State(state)` in place of `self`",
        ));
    }
    let impls = (names.routes.iter()).map(|route| route_impl(names, route, Some(&signature)));
    Ok(impls.collect())
}

/// `None` for a generic function, whose types cannot be named outside it.
fn parameters(function: &Signature) -> Option<Vec<Parameter<'_>>> {
    let typed = function.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(typed) => Some(typed),
        FnArg::Receiver(_) => None,
    });
    let is_cfg = |attribute: &&Attribute| attribute.path().is_ident("cfg");
    let parameters = typed.map(|typed| (typed.attrs.iter().filter(is_cfg).collect(), &*typed.ty));
    let is_generic =
        !function.generics.params.is_empty() || mentions_impl(function.inputs.to_token_stream());
    (!is_generic).then(|| parameters.collect())
}

fn mentions_impl(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|tree| match tree {
        TokenTree::Ident(word) => word == "impl",
        TokenTree::Group(group) => mentions_impl(group.stream()),
        TokenTree::Punct(_) | TokenTree::Literal(_) => false,
    })
}

fn route_impl(names: &Names, route: &RouteName, function: Option<&Signature>) -> TokenStream {
    let span = route.span();
    let (catalog, trait_path) = (names.catalog(span), route.trait_path());
    let state = quote_spanned!(span=> #catalog::__state_given_to_the_catalog_macro);
    let name = function.map_or("mounted!".to_owned(), |function| function.ident.to_string());
    let serve = match function {
        Some(function) => serve(&function.ident, &route.text()),
        None => quote!(::core::option::Option::None),
    };
    let parameters = match &route.extractors {
        Some(types) => Some(types.iter().map(|named| (Vec::new(), named)).collect()),
        None => function.and_then(parameters),
    };
    let parameters = match parameters {
        Some(parameters) => inspect(&parameters, &catalog, &state, &name, route),
        None => quote!(::core::option::Option::None),
    };
    let handler = quote! {{
        use ::toolroute::__private::v1 as __runtime;
        __runtime::Handler::<Self> {
            serve: #serve,
            signature: __runtime::Signature {
                name: #name,
                file: ::core::file!(),
                line: ::core::line!(),
                parameters: #parameters,
            },
        }
    }};
    quote_spanned! {span=>
        impl #catalog::operations::#trait_path for #state {
            const HANDLER: ::toolroute::__private::v1::Handler<Self> = #handler;
        }
    }
}

/// The list of parameters for the handler check, and the compile error for a misplaced `Input`.
fn inspect(
    parameters: &[Parameter<'_>],
    catalog: &TokenStream,
    state: &TokenStream,
    name: &str,
    route: &RouteName,
) -> TokenStream {
    let listed = parameters.iter().enumerate().map(|(index, (cfgs, of))| {
        // Only the last parameter can read the body.
        let body = (index + 1 == parameters.len())
            .then(|| quote!(.leaving_body(__runtime::Inspect::<#of, #state>::LEAVES_BODY)));
        quote!(#(#cfgs)* __runtime::Inspect::<#of>::PARAMETER #body)
    });
    let (served, message) = (route.text(), Ident::new("__message", Span::mixed_site()));
    let fail = quote_spanned!(route.span()=> ::core::panic!("{}", #message.as_str()));
    quote! {{
        use __runtime::{Fallback as _, NotChecked as _};
        const __PARAMETERS: &[__runtime::Parameter] = &[#(#listed),*];
        const _: () = {
            if let ::core::option::Option::Some(#message) =
                __runtime::misplaced_input(#catalog::Scope::__CHECKED_CATALOG, #name, #served, __PARAMETERS)
            {
                #fail
            }
        };
        match #catalog::Scope::__CHECKED_CATALOG {
            ::core::option::Option::Some(_) => ::core::option::Option::Some(__PARAMETERS),
            ::core::option::Option::None => ::core::option::Option::None,
        }
    }}
}

/// A function pointer that calls `function` as axum would.
fn serve(function: &Ident, served: &str) -> TokenStream {
    let message =
        format!("`{function}` cannot serve `{served}`, because it is not an axum handler");
    let request = Ident::new("request", Span::mixed_site());
    let state = Ident::new("state", Span::mixed_site());
    let call = quote_spanned!(function.span()=> __AxumHandler::serve(#function, #request, #state));
    // Each handler has a trait of its own, so that rustc's error can name the operation.
    quote! {{
        #[diagnostic::on_unimplemented(
            message = #message,
            label = "not an axum handler",
            note = "make it an `async fn` whose arguments are extractors, with the one that reads the body last, and whose result is `IntoResponse`",
            note = "`State<T>` needs the catalog's state, or a part of it through `FromRef`; for a router with a state of its own, use `toolroute::mounted!`",
            note = "`#[axum::debug_handler]` on the function says which part is wrong"
        )]
        trait __AxumHandler<T, S>: __runtime::Sized {
            fn serve(self, _: __runtime::Request, _: S) -> __runtime::Serving;
        }
        #[diagnostic::do_not_recommend]
        impl<H: __runtime::AxumHandler<T, S, Future = __runtime::Serving>, T, S> __AxumHandler<T, S> for H {
            fn serve(self, #request: __runtime::Request, #state: S) -> __runtime::Serving {
                __runtime::AxumHandler::call(self, #request, #state)
            }
        }
        ::core::option::Option::Some(|#request, #state| #call)
    }}
}
