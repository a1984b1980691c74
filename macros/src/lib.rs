//! The macros of `toolroute`, which documents them.

// Documented where they are re-exported, so that the examples can run.
#![allow(missing_docs)]

mod catalog;
mod function;
mod generated;
mod handler;
mod names;
mod serving;
mod version;

use proc_macro::TokenStream;
use syn::parse_macro_input;

#[proc_macro]
pub fn catalog(input: TokenStream) -> TokenStream {
    parse_macro_input!(input as catalog::Catalog)
        .expand()
        .into()
}

#[proc_macro_attribute]
pub fn handler(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let expanded = syn::parse::<names::Names>(arguments)
        .and_then(|names| handler::marked(&names, item.clone().into()));
    match expanded {
        Ok(expanded) => expanded.into(),
        // The function stays even after an error, so that its callers still resolve.
        Err(error) => TokenStream::from_iter([item, error.into_compile_error().into()]),
    }
}

#[proc_macro]
pub fn mounted(input: TokenStream) -> TokenStream {
    handler::mounted(&parse_macro_input!(input as names::Names)).into()
}

#[proc_macro]
pub fn served(input: TokenStream) -> TokenStream {
    handler::served(&parse_macro_input!(input as names::Names))
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

#[proc_macro]
pub fn serving(input: TokenStream) -> TokenStream {
    parse_macro_input!(input as serving::Serving)
        .expand()
        .into()
}

#[proc_macro]
pub fn generated(input: TokenStream) -> TokenStream {
    generated::as_macro_output(input, proc_macro::Span::call_site())
}

#[proc_macro]
pub fn generated_by(input: TokenStream) -> TokenStream {
    let error = version::check(&parse_macro_input!(input as syn::LitStr)).err();
    // A file of another release may lack the table, which would be a second error.
    let refusal = error
        .map(syn::Error::into_compile_error)
        .map(|error| quote::quote!(#error macro_rules! route_table { ($serve:ident) => {}; }));
    refusal.unwrap_or_default().into()
}
