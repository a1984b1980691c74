//! What each tool's results reveal, in a short notation for `REVIEW.md`.

use indexmap::IndexSet;
use toolroute_model::schema::{Kind, Schema, Types};

pub(super) const LEGEND: &str = "\
`[…]` is a list, `?` marks a member that is shown only on request, `*` stands for members of any name, and `any` for a
value that is kept whole. An error's usual members are `code`, `message`, `error`, `errors`, `violations` and those
of RFC 9457. The usual headers are `Link`, `Location`, `ETag`, `X-Total-Count` and `Content-Range`, unless they hold a
URL on another host.";

/// Writes schemas, and collects the named types that they use.
pub(super) struct Notation<'a> {
    types: &'a Types,
    named: IndexSet<&'a str>,
}

impl<'a> Notation<'a> {
    pub fn new(types: &'a Types) -> Self {
        Self {
            types,
            named: IndexSet::new(),
        }
    }

    /// A scalar is written as nothing, because its name says all that a reviewer needs.
    pub fn write(&mut self, schema: &'a Schema) -> String {
        match &schema.kind {
            Kind::Named(name) if has_parts(schema.resolve(self.types)) => {
                self.named.insert(name);
                name.clone()
            }
            _ if !schema.branches().is_empty() => {
                let branches: IndexSet<_> = (schema.branches().iter())
                    .map(|branch| self.write(branch))
                    .collect();
                Vec::from_iter(branches.into_iter().filter(|branch| !branch.is_empty()))
                    .join(" or ")
            }
            Kind::Array => format!("[{}]", self.write(schema.item_schema())),
            Kind::Object => {
                let declared =
                    (schema.properties.iter()).map(|(name, property)| (name.as_str(), property));
                let others = schema
                    .additional_properties
                    .as_deref()
                    .map(|others| ("*", others));
                let member = |(name, member): (&str, &'a Schema)| {
                    let (mark, inside) =
                        (if member.on_request { "?" } else { "" }, self.write(member));
                    format!(
                        "{name}{mark}{}{inside}",
                        if inside.is_empty() { "" } else { ": " }
                    )
                };
                format!(
                    "{{{}}}",
                    Vec::from_iter(declared.chain(others).map(member)).join(", ")
                )
            }
            Kind::Any if schema.listed().is_empty() => "any".to_owned(),
            _ => String::new(),
        }
    }

    /// Each named type that has been used, or that those use, with its notation.
    pub fn named_types(mut self) -> Vec<(&'a str, String)> {
        let mut written = Vec::new();
        while let Some(&name) = self.named.get_index(written.len()) {
            written.push((name, self.write(&self.types[name])));
        }
        written
    }
}

fn has_parts(schema: &Schema) -> bool {
    matches!(schema.kind, Kind::Array | Kind::Object)
        || schema.kind == Kind::Any && schema.listed().is_empty()
}
