//! The macros of `toolroute`, which documents them. They read no files.

// Documented where they are re-exported, so that the examples can run.
#![allow(missing_docs)]

mod catalog;
mod handler;
mod names;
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
    let impls = syn::parse::<names::Names>(arguments)
        .and_then(|names| handler::handler(&names, item.clone().into()))
        .unwrap_or_else(syn::Error::into_compile_error);
    // The function stays even after an error, so that its callers still resolve.
    item.into_iter().chain(TokenStream::from(impls)).collect()
}

#[proc_macro]
pub fn mounted(input: TokenStream) -> TokenStream {
    handler::mounted(&parse_macro_input!(input as names::Names)).into()
}

#[proc_macro]
pub fn generated_by(input: TokenStream) -> TokenStream {
    let error = version::check(&parse_macro_input!(input as syn::LitStr)).err();
    error.map_or_else(TokenStream::new, |error| error.into_compile_error().into())
}
