//! The arguments of `#[handler]`, `mounted!` and `served!`: the routes, and the catalog that has them.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, ExprPath, Ident, Path, Result, Token, Type, parenthesized, token};

pub struct Names {
    pub claims: Vec<Claim>,
    catalog: Option<Path>,
}

/// `operation` or `operation::scope`.
pub struct RouteName {
    pub operation: Ident,
    pub scope: Option<Ident>,
}

/// A route, and then any of `(Extractor, …)`, `-> Answer` and `= function`.
pub struct Claim {
    pub route: RouteName,
    pub extractors: Option<Vec<Type>>,
    pub answer: Option<Type>,
    pub function: Option<ExprPath>,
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
        let (mut claims, mut catalog) = (Vec::new(), None);
        while !input.is_empty() {
            if input.peek2(Token![=]) && name(&input.fork())? == "catalog" {
                name(input)?;
                input.parse::<Token![=]>()?;
                catalog = Some(input.call(Path::parse_mod_style)?);
            } else {
                claims.push(input.parse()?);
            }
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        if claims.is_empty() {
            return Err(usage(Span::call_site()));
        }
        Ok(Self { claims, catalog })
    }
}

impl Names {
    /// The path of the catalog's module.
    pub fn catalog(&self, span: Span) -> TokenStream {
        match &self.catalog {
            Some(path) => quote!(#path),
            None => quote_spanned!(span.resolved_at(Span::call_site())=> crate::catalog),
        }
    }
}

impl Parse for Claim {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        Ok(Self {
            route: input.parse()?,
            extractors: (input.peek(token::Paren).then(|| extractors(input))).transpose()?,
            answer: (input.parse::<Option<Token![->]>>()?.map(|_| input.parse())).transpose()?,
            function: (input.parse::<Option<Token![=]>>()?.map(|_| input.parse())).transpose()?,
        })
    }
}

impl Parse for RouteName {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        Ok(Self {
            operation: name(input)?,
            scope: (input.parse::<Option<Token![::]>>()?.map(|_| name(input))).transpose()?,
        })
    }
}

impl RouteName {
    pub fn span(&self) -> Span {
        self.operation.span()
    }

    pub fn move_to(&mut self, span: Span) {
        (self.scope.iter_mut().chain([&mut self.operation])).for_each(|name| name.set_span(span));
    }

    /// The name as the catalog spells it.
    pub fn text(&self) -> String {
        let operation = self.operation.unraw();
        match &self.scope {
            Some(scope) => format!("{operation}::{}", scope.unraw()),
            None => operation.to_string(),
        }
    }

    /// The route's trait, within the module `operations`.
    pub fn trait_path(&self) -> TokenStream {
        match (declared(&self.operation), self.scope.as_ref().map(declared)) {
            (operation, Some(scope)) => {
                quote_spanned!(self.span()=> __by_scope::#operation::#scope)
            }
            (operation, None) => quote!(#operation),
        }
    }
}

/// The name under which the module `operations` declares `name`.
pub fn declared(name: &Ident) -> Ident {
    let text = name.unraw().to_string();
    match text.as_str() {
        "self" | "super" | "crate" | "diagnostic" | "Self" | "_" => {
            Ident::new(&format!("__{text}"), name.span())
        }
        _ => Ident::new_raw(&text, name.span()),
    }
}
