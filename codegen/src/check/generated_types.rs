//! The generated types that would not compile, or not fit on a stack.

use toolroute_model::schema::Schema;

use crate::checked::Catalog;
use crate::diagnostic::Diagnostics;
use crate::graph::Components;
use crate::shapes::{Root, Shapes, too_deep};
use crate::written::CatalogFile;

/// A debug build holds several copies of a request on a stack of 2 MiB.
const MAX_STRUCT_BYTES: usize = 64 << 10;
/// A caller can nest a type that holds itself a hundred times.
const MAX_RECURSIVE_BYTES: usize = 6 << 10;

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
