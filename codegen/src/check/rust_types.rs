//! The Rust side of a catalog: each `rust` type, and the types that would not compile or fit on a stack.

use toolroute_model::schema::Schema;

use super::Checker;
use crate::checked::Catalog;
use crate::diagnostic::Diagnostics;
use crate::graph::Components;
use crate::shapes::{Root, Shapes, too_deep};
use crate::written::{CatalogFile, Spanned};

/// The names that mean the same in every module.
const UNIVERSAL: &str =
    "bool char f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize Box Option String Vec";
const MAX_GENERICS: usize = 8;

/// A debug build holds several copies of a request on a stack of 2 MiB.
const MAX_STRUCT_BYTES: usize = 64 << 10;
/// A caller can nest a type that holds itself a hundred times.
const MAX_RECURSIVE_BYTES: usize = 6 << 10;

impl Checker<'_> {
    pub(super) fn rust_type(&mut self, name: &str, written: &Spanned<String>) {
        let text = written.value.trim();
        let is_plain =
            |character: char| character.is_ascii_alphanumeric() || "_:<>, ".contains(character);
        let parts = || text.split(['<', '>', ',']).map(str::trim);
        let is_path = text.chars().all(is_plain)
            && text.matches('<').count() <= MAX_GENERICS
            && parts().all(|part| !part.contains(' '))
            && syn::parse_str::<syn::TypePath>(text).is_ok_and(|path| path.qself.is_none());
        let is_relative = |part: &&str| match part.split_once("::") {
            Some((first, _)) => ["self", "super", "Self"].contains(&first),
            None => {
                part.starts_with(|first: char| !first.is_ascii_digit())
                    && !UNIVERSAL.split(' ').any(|known| known == *part)
            }
        };
        let (rule, help) = match parts().find(is_relative) {
            _ if !is_path => (
                "`rust` is the path of a type".to_owned(),
                "write one such as `crate::OrderId` or `uuid::Uuid`; for any other type, name an alias".to_owned(),
            ),
            Some(part) => (
                format!("generated code has a module of its own, where `{part}` means nothing"),
                format!(
                    "start the path with `crate` or with a dependency, as in `crate::{}`",
                    part.rsplit(':').next().unwrap_or(part)
                ),
            ),
            None => return drop(self.rust_types.insert(name.to_owned(), text.to_owned())),
        };
        self.diagnostics.error(written.span, rule, help);
    }
}

/// Call it only for a catalog that has passed every other check.
pub(super) fn check_generated_types(
    file: &CatalogFile,
    catalog: &Catalog,
    diagnostics: &mut Diagnostics,
) {
    let shapes = Shapes::new(catalog);
    let graph = Components::new(&catalog.definition.types, Schema::children);
    let mut refuse = |root: Root, rule: &str, help: &str| {
        let name = match root {
            Root::Type(index) => &file.types.entries()[index].0,
            Root::Operation(index) => &file.operations.entries()[index].0,
        };
        diagnostics.subject = Some(name.value.clone());
        diagnostics.error(name.span, format!("`{}` {rule}", name.value), help);
    };
    for root in too_deep(&shapes, &graph.order) {
        let rule = "holds objects and arrays in a longer row than rustc can follow";
        refuse(root, rule, "end it sooner with `any`");
    }
    let types = (0..catalog.definition.types.len()).map(Root::Type);
    for root in types.chain((0..catalog.operations.len()).map(Root::Operation)) {
        let limit = match root {
            Root::Type(index) if graph.is_recursive(index) => MAX_RECURSIVE_BYTES,
            _ => MAX_STRUCT_BYTES,
        };
        if shapes.largest_struct(root) > limit {
            let rule = format!(
                "has so many properties in one object that its struct would pass the limit of {} KiB",
                limit >> 10
            );
            refuse(root, &rule, "group them in inner objects, or use a map");
        }
    }
}
