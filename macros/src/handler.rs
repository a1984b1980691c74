//! `#[handler]` and `mounted!`: each implements a route's trait for the state type.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Error, Ident, Path, Result, Signature, Token, Visibility};

pub struct Names {
    routes: Vec<RouteName>,
    catalog: Option<Path>,
}

struct RouteName {
    operation: Ident,
    scope: Option<Ident>,
}

impl Parse for Names {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let usage = |span: Span| {
            Error::new(
                span,
                "expected an operation's name, as in `send_message`, or with its scope, as in `create_inbox::project`",
            )
        };
        let name = || {
            input
                .call(Ident::parse_any)
                .map_err(|error| usage(error.span()))
        };
        let mut names = Self {
            routes: Vec::new(),
            catalog: None,
        };
        while !input.is_empty() {
            let operation = name()?;
            if operation == "catalog" && input.parse::<Option<Token![=]>>()?.is_some() {
                names.catalog = Some(input.call(Path::parse_mod_style)?);
            } else {
                let scope = input
                    .parse::<Option<Token![::]>>()?
                    .map(|_| name())
                    .transpose()?;
                names.routes.push(RouteName { operation, scope });
            }
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        if names.routes.is_empty() {
            Err(usage(Span::call_site()))
        } else {
            Ok(names)
        }
    }
}

/// The generator has the same rule.
fn exported(name: &Ident) -> Ident {
    match name.unraw().to_string() {
        text if matches!(
            text.as_str(),
            "self" | "super" | "crate" | "diagnostic" | "Self" | "_"
        ) =>
        {
            Ident::new(&format!("__{text}"), name.span())
        }
        text => Ident::new_raw(&text, name.span()),
    }
}

impl Names {
    /// For each name, the impl whose `HANDLER` is `handler`.
    fn impls(&self, handler: impl Fn(&str) -> TokenStream) -> TokenStream {
        let one = |RouteName { operation, scope }: &RouteName| {
            let span = operation.span();
            let catalog = self.catalog.as_ref().map_or_else(
                || quote_spanned!(span=> crate::catalog),
                |path| quote!(#path),
            );
            let written = scope.as_ref().map_or(operation.to_string(), |scope| {
                format!("{operation}::{scope}")
            });
            let handler = handler(&written);
            let path = match (exported(operation), scope.as_ref().map(exported)) {
                (operation, Some(scope)) => quote_spanned!(span=> __by_scope::#operation::#scope),
                (operation, None) => quote!(#operation),
            };
            quote_spanned! {span=>
                impl #catalog::operations::#path for #catalog::__state_given_to_the_catalog_macro {
                    const HANDLER: ::toolroute::__private::v1::Handler<Self> = #handler;
                }
            }
        };
        self.routes.iter().map(one).collect()
    }
}

pub fn mounted(names: &Names) -> TokenStream {
    names.impls(|_| quote!(::core::option::Option::None))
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
    let function = &signature.ident;
    Ok(names.impls(|written| {
        let message = format!("`{function}` cannot serve `{written}`, because it is not an axum handler");
        let (request, state) = (Ident::new("request", Span::mixed_site()), Ident::new("state", Span::mixed_site()));
        let call = quote_spanned!(function.span()=> __AxumHandler::serve(#function, #request, #state));
        // A trait of its own, so that rustc's error can name the operation.
        quote! {{
            use ::toolroute::__private::v1 as __runtime;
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
    }))
}
