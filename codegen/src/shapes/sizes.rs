//! Keeps structs small enough for the stack.
//!
//! An `Option` is as large as its value, so types that each hold several of the next grow
//! exponentially, whatever a call sends.

use std::collections::HashMap;

use super::declared::{Body, Declaration, Member, Request, Root, Type};

/// A struct that would be larger has a `Box` around each struct and union in it. Users' code names
/// these types, so a change to this limit or to an estimate below breaks it.
const MAX_INLINE_BYTES: usize = 4 << 10;
/// The size of a `String`, a `Vec` or a map.
const HANDLE_BYTES: usize = 24;
/// A guess for a `serde_json::Value` or a `rust` type.
const OTHER_BYTES: usize = 32;

/// About how many bytes each declared type takes.
#[derive(Default)]
struct Sizes {
    aliases: HashMap<String, Type>,
    known: HashMap<String, usize>,
}

impl Sizes {
    fn of(&self, of: &Type) -> usize {
        match of {
            Type::Primitive("bool") => 1,
            Type::Primitive(_) | Type::Wrapped("Box", _) => 8,
            Type::Wrapped("Option" | "Maybe", inner) => match **inner {
                Type::Primitive("i64" | "u64" | "f64") => 16,
                _ => self.of(inner),
            },
            Type::String | Type::Bytes | Type::Wrapped(..) => HANDLE_BYTES,
            Type::Any | Type::Own(_) => OTHER_BYTES,
            Type::Declared(name) => match self.aliases.get(name) {
                Some(target) => self.of(target),
                None => self.known.get(name).copied().unwrap_or(HANDLE_BYTES),
            },
        }
    }

    fn each(&self, members: &[Member<'_>]) -> Vec<usize> {
        let types = members.iter().flat_map(|member| &member.of);
        types.map(|of| self.of(of)).collect()
    }

    /// Adds the boxes that a struct needs, and gives its size with them.
    fn fit(&self, fields: &mut [Member<'_>]) -> usize {
        if self.each(fields).iter().sum::<usize>() > MAX_INLINE_BYTES {
            for field in fields.iter_mut().flat_map(|field| &mut field.of) {
                let value = match field {
                    Type::Wrapped("Option" | "Maybe", inner) => inner,
                    _ => field,
                };
                if self.of(value) > OTHER_BYTES {
                    *value = value.clone().wrap("Box");
                }
            }
        }
        self.each(fields).iter().sum()
    }
}

/// Adds the boxes, and gives the size of the largest struct of each operation and named type.
///
/// `order` has each named type after those that it holds inline.
pub(super) fn box_large_members(
    declarations: &mut [Declaration<'_>],
    requests: &mut [Request<'_>],
    order: &[usize],
) -> HashMap<Root, usize> {
    let mut sizes = Sizes::default();
    for declaration in &*declarations {
        if let Body::Alias(of) = &declaration.body {
            sizes.aliases.insert(declaration.name.clone(), of.clone());
        }
    }
    // The sort is stable, and a declaration already comes after those that are written inside it.
    let ranks: HashMap<_, _> = order.iter().zip(0..).collect();
    let mut sorted: Vec<_> = declarations.iter_mut().collect();
    sorted.sort_by_key(|own| own.owner.map_or(usize::MAX, |owner| ranks[&owner]));
    let mut largest = HashMap::new();
    for declaration in sorted {
        let size = match &mut declaration.body {
            Body::Struct(fields) => sizes.fit(fields),
            Body::Union(variants) => sizes.each(variants).into_iter().max().unwrap_or(1),
            Body::Choice(_) => 1,
            Body::Alias(_) | Body::Newtype(_) => continue,
        };
        sizes.known.insert(declaration.name.clone(), size);
        let most = largest.entry(declaration.location.root).or_default();
        *most = size.max(*most);
    }
    for (index, request) in requests.iter_mut().enumerate() {
        let most = largest.entry(Root::Operation(index)).or_default();
        *most = sizes.fit(&mut request.fields).max(*most);
    }
    largest
}
