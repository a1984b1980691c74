//! `catalog!`: includes generated code, and ties it to the state type.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Error, Ident, LitStr, Result, Token, Type, Visibility};

const USAGE: &str = "write `catalog!(pub mod catalog = \"NAME\", state = AppState)`, with the catalog's `name`, \
                     or `catalog!(pub mod catalog, file = \"PATH\", state = AppState)`; either may end in `authenticate = \"GET /me\"`";

pub struct Catalog {
    attributes: Vec<Attribute>,
    visibility: Visibility,
    module: Ident,
    source: Source,
    state: Option<Type>,
    /// The path in `authenticate = "GET PATH"`.
    authenticate: Option<LitStr>,
}

enum Source {
    Built(LitStr),
    File(LitStr),
}

impl Parse for Catalog {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let usage = |error: Error| Error::new(error.span(), format!("{error}; {USAGE}"));
        let attributes = input.call(Attribute::parse_outer)?;
        let visibility = input.parse()?;
        input.parse::<Token![mod]>().map_err(usage)?;
        let module: Ident = input.parse().map_err(usage)?;
        let (mut source, mut state, mut authenticate) = (None, None, None);
        let mut is_separated = input.parse::<Option<Token![=]>>()?.is_some();
        if is_separated && !input.peek(Ident) {
            source = Some(Source::Built(input.parse().map_err(usage)?));
            is_separated = false;
        }
        while !input.is_empty() {
            if !std::mem::take(&mut is_separated) {
                input.parse::<Token![,]>().map_err(usage)?;
            }
            let Some(key) = input.parse::<Option<Ident>>()? else {
                break;
            };
            input.parse::<Token![=]>().map_err(usage)?;
            match key.to_string().as_str() {
                "file" if source.is_none() => source = Some(Source::File(input.parse()?)),
                "state" if state.is_none() => state = Some(input.parse()?),
                "authenticate" if authenticate.is_none() => {
                    authenticate = Some(authenticating_path(&input.parse()?)?)
                }
                _ => return Err(usage(Error::new(key.span(), format!("unexpected `{key}`")))),
            }
        }
        let source =
            source.ok_or_else(|| usage(Error::new(module.span(), "no catalog is named")))?;
        if let (Some(route), None) = (&authenticate, &state) {
            let message = "`authenticate` needs `state = …` too; write `state = ()` for a router without state";
            return Err(Error::new(route.span(), message));
        }
        Ok(Self {
            authenticate,
            attributes,
            visibility,
            module,
            source,
            state,
        })
    }
}

/// The path of `"GET /me"`.
fn authenticating_path(route: &LitStr) -> Result<LitStr> {
    match route.value().trim().strip_prefix("GET ").map(str::trim) {
        Some(path) if path.starts_with('/') && !path.contains(['{', '?', '#', ' ']) => {
            Ok(LitStr::new(path, route.span()))
        }
        _ => Err(Error::new(
            route.span(),
            "`authenticate` takes a GET route without parameters or a query, as in `authenticate = \"GET /me\"`",
        )),
    }
}

impl Catalog {
    pub fn expand(&self) -> TokenStream {
        let Self {
            attributes,
            visibility,
            module,
            ..
        } = self;
        let path = match &self.source {
            Source::File(path) => quote!(#path),
            Source::Built(name) => {
                let variable = format!("TOOLROUTE_CATALOG_{}", name.value());
                let missing = format!(
                    "no catalog named `{}` was built: call `toolroute_codegen::build(\"catalog.yaml\")` in build.rs, \
                     and check that this is the catalog's `name`",
                    name.value()
                );
                quote::quote_spanned!(name.span()=> ::core::env!(#variable, #missing))
            }
        };
        // The alias stands outside the module, where the user's path resolves.
        let alias = format_ident!("__ToolrouteState_{}", module.unraw());
        let outer = self.state.as_ref().map(|state| {
            quote! {
                #[allow(non_camel_case_types)]
                type #alias = #state;
            }
        });
        let serving = self.state.as_ref().map(|_| {
            quote! {
                pub use self::serving::{router, tools};
                // Named for the error that a handler gets when it is missing.
                pub(crate) type __state_given_to_the_catalog_macro = super::#alias;
                impl ::toolroute::__private::v1::ServedWith<super::#alias> for Scope {}
            }
        });
        let authentication = self.authenticate.as_ref().map(|path| {
            let only_scope = quote::quote_spanned!(path.span()=> Scope::Any);
            quote! {
                impl ::toolroute::__private::v1::Authenticates<super::#alias> for Scope {
                    fn authentication(_: super::#alias) -> ::toolroute::__private::v1::Authentication {
                        use ::toolroute::__private::v1::WithoutVariantAny as _;
                        ::toolroute::__private::v1::Authentication::by_route(#path, #only_scope)
                    }
                }
            }
        });
        quote! {
            #outer

            #(#attributes)*
            #[doc = "Generated by toolroute from the catalog."]
            // No one can act on a lint in generated code, whose names the catalog chose.
            #[allow(dead_code, missing_copy_implementations, missing_docs, non_camel_case_types, non_snake_case)]
            #[allow(private_interfaces, unreachable_pub, unused_imports, unused_qualifications, unused_variables)]
            #[allow(clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction, rustdoc::all)]
            #visibility mod #module {
                ::core::include!(#path);
                #serving
                #authentication
            }
        }
    }
}
