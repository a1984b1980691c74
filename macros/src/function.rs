//! The function under `#[handler]`: its types, and its body with one more statement.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream, Parser};
use syn::{
    Attribute, Error, FnArg, GenericArgument, Ident, Meta, PathArguments, Result, ReturnType,
    Signature, Type, Visibility, parse_quote,
};

/// A parameter's type, with any `#[cfg]` that the parameter has.
pub type Parameter<'a> = (Vec<&'a Attribute>, &'a Type);

/// The body stays as tokens, for rustc to parse.
pub struct Function {
    attributes: Vec<Attribute>,
    visibility: Visibility,
    signature: Signature,
    body: Group,
}

impl Parse for Function {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        Ok(Self {
            attributes: input.call(Attribute::parse_outer)?,
            visibility: input.parse()?,
            signature: input.parse().map_err(|error: Error| {
                Error::new(error.span(), "`#[handler]` goes on an `async fn`")
            })?,
            body: input.parse()?,
        })
    }
}

impl Function {
    pub fn name(&self) -> &Ident {
        &self.signature.ident
    }

    /// Whether it stands in an `impl`. No token says so unless it names `self`, so for an indented
    /// function this reads the line that opens the block around it.
    pub fn is_associated(&self) -> bool {
        let (visibility, signature) = (&self.visibility, &self.signature);
        let opens_an_impl = || {
            let start = quote!(#visibility #signature).into_iter().next()?;
            let start = Some(start.span().unwrap()).filter(|start| start.column() > 1)?;
            let source = std::fs::read_to_string(start.local_file()?).ok()?;
            let lines: Vec<_> = source.lines().take(start.line()).collect();
            let (own, above) = lines.split_last()?;
            let indent = |line: &str| line.len() - line.trim_start().len();
            let is_outer = |line: &&&str| !line.trim().is_empty() && indent(line) < indent(own);
            let opening = above.iter().rfind(is_outer)?.trim();
            Some(opening.split([' ', '<']).next() == Some("impl") && opening.ends_with('{'))
        };
        signature.receiver().is_some()
            || mentions(signature.to_token_stream(), "Self")
            || opens_an_impl() == Some(true)
    }

    /// `None` for a generic function, whose types cannot be named outside it.
    pub fn parameters(&self) -> Option<Vec<Parameter<'_>>> {
        let inputs = &self.signature.inputs;
        let typed = inputs.iter().filter_map(|input| match input {
            FnArg::Typed(typed) => Some(typed),
            FnArg::Receiver(_) => None,
        });
        let is_cfg = |attribute: &&Attribute| attribute.path().is_ident("cfg");
        let parameters =
            typed.map(|typed| (typed.attrs.iter().filter(is_cfg).collect(), &*typed.ty));
        let is_generic = !self.signature.generics.params.is_empty()
            || mentions(inputs.to_token_stream(), "impl");
        (!is_generic).then(|| parameters.collect())
    }

    /// The result's type, if it can be named outside the function.
    pub fn answer(&self) -> Option<Type> {
        let mut answer = match &self.signature.output {
            ReturnType::Default => parse_quote!(()),
            ReturnType::Type(_, answer) => (**answer).clone(),
        };
        name_opaque_types(&mut answer);
        let can_be_named = self.signature.generics.params.is_empty()
            && !matches!(answer, Type::Never(_))
            && !mentions(answer.to_token_stream(), "impl");
        can_be_named.then_some(answer)
    }

    /// What the function allows, for the code that repeats its name and its types.
    pub fn allowed_lints(&self) -> TokenStream {
        let allow = |attribute: &Attribute| match &attribute.meta {
            meta if meta.path().is_ident("deprecated") => Some(quote!(#[allow(deprecated)])),
            Meta::List(list) if list.path.is_ident("allow") || list.path.is_ident("expect") => {
                let lints = &list.tokens;
                Some(quote!(#[allow(#lints)]))
            }
            _ => None,
        };
        self.attributes.iter().filter_map(allow).collect()
    }

    /// The function, with `statement` at the start of its body.
    pub fn starting_with(&self, statement: &TokenStream) -> Result<TokenStream> {
        let Self {
            attributes,
            visibility,
            signature,
            body,
        } = self;
        let insert = |input: ParseStream<'_>| {
            let inner = input.call(Attribute::parse_inner)?;
            let rest: TokenStream = input.parse()?;
            Ok(quote!(#(#inner)* #statement #rest))
        };
        let mut longer = Group::new(Delimiter::Brace, insert.parse2(body.stream())?);
        longer.set_span(body.span());
        Ok(quote!(#(#attributes)* #visibility #signature #longer))
    }
}

fn mentions(tokens: TokenStream, wanted: &str) -> bool {
    tokens.into_iter().any(|tree| match tree {
        TokenTree::Ident(word) => word == wanted,
        TokenTree::Group(group) => mentions(group.stream(), wanted),
        TokenTree::Punct(_) | TokenTree::Literal(_) => false,
    })
}

/// Puts a name in place of each `impl Trait`, so that `Result<Json<T>, impl IntoResponse>` still shows its `T`.
fn name_opaque_types(of: &mut Type) {
    match of {
        Type::ImplTrait(_) => *of = parse_quote!(__runtime::Opaque),
        Type::Group(group) => name_opaque_types(&mut group.elem),
        Type::Tuple(tuple) => tuple.elems.iter_mut().for_each(name_opaque_types),
        Type::Path(path) => {
            for segment in &mut path.path.segments {
                let PathArguments::AngleBracketed(arguments) = &mut segment.arguments else {
                    continue;
                };
                for argument in &mut arguments.args {
                    if let GenericArgument::Type(inner) = argument {
                        name_opaque_types(inner);
                    }
                }
            }
        }
        _ => {}
    }
}
