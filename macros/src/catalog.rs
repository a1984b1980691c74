//! `catalog!`: includes generated code, and ties it to the state type.
//!
//! A generated file's `route_table!` hands its table of routes to a macro that is defined here. That
//! one serves the routes, or keeps the table for the crate that will.

use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Error, Ident, LitStr, Path, Result, Token, Type, Visibility};

const USAGE: &str = "write `catalog!(pub mod catalog = \"NAME\", state = AppState)`, with the catalog's `name`, \
                     or `catalog!(pub mod catalog, file = \"PATH\", state = AppState)`; either may end in `authenticate = \"GET /me\"`";

pub struct Catalog {
    /// `$crate`, since the user may have renamed the dependency.
    library: TokenTree,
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
    /// The module of a catalog in another crate.
    Module(Path),
}

impl Parse for Catalog {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let usage = |error: Error| Error::new(error.span(), format!("{error}; {USAGE}"));
        let library = input.parse()?;
        let attributes = input.call(Attribute::parse_outer)?;
        let visibility = input.parse()?;
        input.parse::<Token![mod]>().map_err(usage)?;
        let module: Ident = input.parse().map_err(usage)?;
        let (mut source, mut state, mut authenticate) = (None, None, None);
        let mut is_separated = input.parse::<Option<Token![=]>>()?.is_some();
        if is_separated && !input.peek2(Token![=]) {
            source = Some(match input.parse()? {
                Some(name) => Source::Built(name),
                None => Source::Module(input.call(Path::parse_mod_style).map_err(usage)?),
            });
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
            library,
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
            library,
            attributes,
            visibility,
            module,
            ..
        } = self;
        // The aliases stand outside the module, where the user's paths resolve.
        let alias = |of| format_ident!("__{of}_of_{}", module.unraw(), span = Span::call_site());
        let (state_alias, source_alias) = (alias("state"), alias("source"));
        let mut outer = TokenStream::new();
        let routes = match &self.state {
            Some(state) => {
                outer.extend(quote!(type #state_alias = #state;));
                let authenticate = &self.authenticate;
                quote! {
                    type __State = super::#state_alias;
                    #[doc(hidden)]
                    pub use #library::__handler;
                    macro_rules! routes {
                        ($($table:tt)*) => {
                            self::toolroute::__private::v1::serving! { #module #authenticate; $($table)* }
                        };
                    }
                }
            }
            None => self.without_state(),
        };
        let items = match &self.source {
            Source::File(path) => quote!(::core::include!(#path); route_table!(routes);),
            Source::Built(name) => {
                let variable = format!("TOOLROUTE_CATALOG_{}", name.value());
                let missing = format!(
                    "no catalog named `{}` was built: call `toolroute_codegen::build(\"catalog.yaml\")` in build.rs, \
                     and check that this is the catalog's `name`",
                    name.value()
                );
                let path = quote_spanned!(name.span()=> ::core::env!(#variable, #missing));
                // Without the file, its missing table would be a second error.
                let table = std::env::var_os(variable).map(|_| quote!(route_table!(routes);));
                quote!(::core::include!(#path); #table)
            }
            Source::Module(path) => {
                outer.extend(quote!(use #path as #source_alias;));
                quote! {
                    mod __source {
                        pub use super::super::#source_alias::*;
                        // This hides the other module's macro, whose name this module needs.
                        use #library::__handler;
                    }
                    pub use self::__source::*;
                    super::#source_alias::__routes_of_a_pub_catalog_without_state!(routes);
                }
            }
        };
        quote! {
            #outer

            #(#attributes)*
            #[doc = "Generated by toolroute from the catalog."]
            // Only these lints reach into another crate's macro. A group could hold one that the user forbids.
            #[allow(clippy::derive_partial_eq_without_eq, clippy::exhaustive_enums, clippy::exhaustive_structs)]
            #[allow(clippy::pub_underscore_fields, clippy::pub_use)]
            #visibility mod #module {
                use #library::__private::toolroute;
                #routes
                #items
            }
        }
    }

    /// Only a macro can hand the table to another crate, and an exported macro needs a name that is
    /// unique in its crate.
    fn without_state(&self) -> TokenStream {
        let library = &self.library;
        let span = self.module.span().unwrap();
        let source = match &self.source {
            Source::Built(text) | Source::File(text) => text.value(),
            Source::Module(path) => path.to_token_stream().to_string(),
        };
        let mut hasher = DefaultHasher::new();
        (span.file(), span.line(), span.column(), source).hash(&mut hasher);
        let name = format_ident!("__toolroute_routes_{:x}", hasher.finish());
        let export = matches!(self.visibility, Visibility::Public(_)).then(|| {
            quote! {
                #[doc(hidden)]
                #[macro_export]
                macro_rules! #name {
                    ($serve:ident) => { $serve! { $($table)* } };
                }
                #[doc(hidden)]
                pub use #name as __routes_of_a_pub_catalog_without_state;
            }
        });
        quote! {
            #[doc(hidden)]
            pub use #library::__handler_without_state as __handler;
            macro_rules! routes {
                ($($table:tt)*) => { #export };
            }
        }
    }
}
