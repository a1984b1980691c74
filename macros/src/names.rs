//! The arguments of `#[handler]` and `mounted!`: the routes, and the catalog that has them.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Ident, Path, Result, Token, Type, parenthesized, token};

pub struct Names {
    pub routes: Vec<RouteName>,
    catalog: Option<Path>,
}

/// `operation` or `operation::scope`, and then perhaps `(Extractor, …)`.
pub struct RouteName {
    operation: Ident,
    scope: Option<Ident>,
    pub extractors: Option<Vec<Type>>,
}

fn usage(span: Span) -> Error {
    Error::new(
        span,
        "expected an operation's name, as in `send_message`, or with its scope, as in `create_inbox::project`",
    )
}

fn name(input: ParseStream<'_>) -> Result<Ident> {
    input
        .call(Ident::parse_any)
        .map_err(|error| usage(error.span()))
}

fn extractors(input: ParseStream<'_>) -> Result<Vec<Type>> {
    let types;
    parenthesized!(types in input);
    Ok(types
        .parse_terminated(Type::parse, Token![,])?
        .into_iter()
        .collect())
}

impl Parse for Names {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let (mut routes, mut catalog) = (Vec::new(), None);
        while !input.is_empty() {
            let operation = name(input)?;
            if operation == "catalog" && input.parse::<Option<Token![=]>>()?.is_some() {
                catalog = Some(input.call(Path::parse_mod_style)?);
            } else {
                let scope = input
                    .parse::<Option<Token![::]>>()?
                    .map(|_| name(input))
                    .transpose()?;
                let extractors = input
                    .peek(token::Paren)
                    .then(|| extractors(input))
                    .transpose()?;
                routes.push(RouteName {
                    operation,
                    scope,
                    extractors,
                });
            }
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        if routes.is_empty() {
            return Err(usage(Span::call_site()));
        }
        Ok(Self { routes, catalog })
    }
}

impl Names {
    /// The path of the catalog's module.
    pub fn catalog(&self, span: Span) -> TokenStream {
        match &self.catalog {
            Some(path) => quote!(#path),
            None => quote_spanned!(span=> crate::catalog),
        }
    }
}

impl RouteName {
    pub fn span(&self) -> Span {
        self.operation.span()
    }

    /// The name as the catalog spells it.
    pub fn text(&self) -> String {
        let operation = self.operation.unraw();
        match &self.scope {
            Some(scope) => format!("{operation}::{}", scope.unraw()),
            None => operation.to_string(),
        }
    }

    /// The route's trait, within the generated module `operations`.
    pub fn trait_path(&self) -> TokenStream {
        match (exported(&self.operation), self.scope.as_ref().map(exported)) {
            (operation, Some(scope)) => {
                quote_spanned!(self.span()=> __by_scope::#operation::#scope)
            }
            (operation, None) => quote!(#operation),
        }
    }
}

/// The name under which generated code declares `name`. The generator's `handler_ident` has the same rule.
fn exported(name: &Ident) -> Ident {
    let text = name.unraw().to_string();
    match text.as_str() {
        "self" | "super" | "crate" | "diagnostic" | "Self" | "_" => {
            Ident::new(&format!("__{text}"), name.span())
        }
        _ => Ident::new_raw(&text, name.span()),
    }
}
