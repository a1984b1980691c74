//! Copies a value beside its schema, and replaces some of its parts.

use crate::json::{Json, JsonType, Outline, quote};
use crate::schema::{Schema, Types};

/// One value, at any depth of the whole.
pub struct Visited<'a> {
    pub json: Json<'a>,
    /// What each branch of the unions above it declares for it. It is empty if no schema knows it.
    pub declared: &'a [&'a Schema],
    /// Those schemas, or their branches, that take a value of its JSON type.
    pub fitting: &'a [&'a Schema],
}

/// `replace` gives the JSON text that stands in for a value, or `None` to keep the value and visit
/// its parts. This recurses, so limit the nesting first.
pub fn rewrite(
    types: &Types,
    schema: &Schema,
    json: Json<'_>,
    replace: impl Fn(Visited<'_>) -> Option<String>,
) -> String {
    let mut rewriter = Rewriter {
        types,
        outline: &Outline::new(json),
        replace: &replace,
        out: String::with_capacity(json.text().len()),
    };
    rewriter.write(&[schema], json);
    rewriter.out
}

struct Rewriter<'a> {
    types: &'a Types,
    outline: &'a Outline,
    replace: &'a dyn Fn(Visited<'_>) -> Option<String>,
    out: String,
}

impl Rewriter<'_> {
    fn write(&mut self, declared: &[&Schema], json: Json<'_>) {
        let fitting = &fitting(self.types, declared, json);
        let visited = Visited {
            json,
            declared,
            fitting,
        };
        if let Some(replacement) = (self.replace)(visited) {
            return self.out.push_str(&replacement);
        }
        let comma = |index| if index == 0 { "" } else { "," };
        match json.json_type() {
            JsonType::Array => {
                let schemas: Vec<_> = fitting.iter().map(|schema| schema.item_schema()).collect();
                self.out.push('[');
                for (index, item) in self.outline.items(json).enumerate() {
                    self.out.push_str(comma(index));
                    self.write(&schemas, item);
                }
                self.out.push(']');
            }
            JsonType::Object => {
                self.out.push('{');
                for (index, (key, value)) in self.outline.members(json).enumerate() {
                    let name = key.as_str().unwrap_or_default();
                    let schemas: Vec<_> = (fitting.iter())
                        .filter_map(|schema| schema.member_schema(&name))
                        .collect();
                    self.out.extend([comma(index), &quote(&name), ":"]);
                    self.write(&schemas, value);
                }
                self.out.push('}');
            }
            _ => self.out.push_str(json.text()),
        }
    }
}

fn fitting<'a>(types: &'a Types, declared: &[&'a Schema], json: Json<'_>) -> Vec<&'a Schema> {
    let mut fitting: Vec<&Schema> = (declared.iter())
        .flat_map(|schema| schema.alternatives(types))
        .filter(|schema| {
            json.is_null() || (schema.kind.json_type()).is_none_or(|own| own == json.json_type())
        })
        .collect();
    fitting.sort_unstable_by_key(|schema| std::ptr::from_ref(*schema));
    fitting.dedup_by_key(|schema| std::ptr::from_ref(*schema));
    fitting
}
