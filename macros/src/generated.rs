//! `generated!`: passes a generated file's items on as a macro's output.
//!
//! No one can act on a lint in generated code, and rustc reports almost none in the output of another
//! crate's macro. An `#[allow]` would not do, because it is an error in a crate that forbids the lint.

use proc_macro::{Group, Span, TokenStream, TokenTree};

/// Each token keeps its place in the file, so an editor still finds definitions there.
pub fn as_macro_output(tokens: TokenStream, call: Span) -> TokenStream {
    let mark = |mut tree: TokenTree| {
        let span = tree.span().resolved_at(call);
        if let TokenTree::Group(group) = &tree {
            tree = Group::new(group.delimiter(), as_macro_output(group.stream(), call)).into();
        }
        tree.set_span(span);
        tree
    };
    tokens.into_iter().map(mark).collect()
}
