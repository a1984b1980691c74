//! The keywords of arrays and objects.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use smallvec::SmallVec;

use super::{At, Validator, violation};
use crate::json::Json;
use crate::schema::Schema;

impl Validator<'_> {
    pub(super) fn array(&mut self, schema: &Schema, json: Json<'_>, at: At<'_>) -> bool {
        // Beside a union, the chosen branch walks the elements.
        let item_schema = schema.branches().is_empty().then(|| schema.item_schema());
        let mut first_seen: HashMap<Cow<'_, str>, usize> = HashMap::new();
        let (mut valid, mut length) = (true, 0);
        for (index, item) in json.items().enumerate() {
            length += 1;
            let pointer = at.map(|parent| parent.index(index));
            if let Some(item_schema) = item_schema {
                valid &= self.value(item_schema, item, pointer.as_ref());
            }
            if schema.unique_items {
                let first = *first_seen.entry(item.canonical()).or_insert(index);
                if first != index {
                    valid = self.refuse(pointer.as_ref(), || {
                        format!("repeats item {first}; the items must be unique")
                    });
                }
            }
            if !valid && self.is_done(at) {
                return false;
            }
        }
        self.size(
            length,
            [schema.min_items, schema.max_items],
            ["item", "items"],
            at,
        ) && valid
    }

    pub(super) fn object(&mut self, schema: &Schema, json: Json<'_>, at: At<'_>) -> bool {
        let bounds = [schema.min_properties, schema.max_properties];
        let units = ["property", "properties"];
        if !schema.branches().is_empty() {
            return bounds == [None, None] || self.size(json.members().count(), bounds, units, at);
        }
        let mut present = SmallVec::<[bool; 32]>::from_elem(false, schema.properties.len());
        let mut others: HashSet<Cow<'_, str>> = HashSet::new();
        let (mut valid, mut length) = (true, 0);
        for (key, value) in json.members() {
            length += 1;
            let Some(name) = key.as_str() else {
                return self.refuse(at, || "has a key with half of a surrogate pair".to_owned());
            };
            let declared = schema.property_index(&name);
            let pointer = at.map(|parent| parent.member(&name, declared.is_some()));
            let pointer = pointer.as_ref();
            let (is_new, member_schema) = match declared {
                Some(index) => (
                    !std::mem::replace(&mut present[index], true),
                    Some(&schema.properties[index]),
                ),
                None => (others.insert(name.clone()), schema.member_schema(&name)),
            };
            valid &= match member_schema {
                _ if !is_new => {
                    self.refuse(pointer, || "is repeated; send each key once".to_owned())
                }
                Some(member_schema) => self.value(member_schema, value, pointer),
                None => self.refuse(pointer, || violation::unknown_member(schema, &name, at)),
            };
            if !valid && self.is_done(at) {
                return false;
            }
        }
        let absent = schema
            .properties
            .iter()
            .zip(present)
            .filter(|(_, present)| !present);
        let mut is_empty = length == 0;
        for ((name, property), _) in absent {
            let pointer = at.map(|parent| parent.member(name, true));
            if property.is_required() {
                let types = self.types;
                valid = self.refuse(pointer.as_ref(), || {
                    format!("is required: send {}", violation::wanted(types, property))
                });
            } else if let (Some(default), Some(_)) = (&property.default, at) {
                let Some(default) = self.filled(property, default.json()) else {
                    return self.refuse(pointer.as_ref(), || {
                        "has a default that is not valid".to_owned()
                    });
                };
                let separator = if std::mem::take(&mut is_empty) {
                    ""
                } else {
                    ","
                };
                let end = json.text().len() - 1;
                self.replace(
                    &json.text()[end..end],
                    [separator, &crate::json::quote(name), ":", &default].concat(),
                );
            }
        }
        self.size(length, bounds, units, at) && valid
    }

    /// A default, with the defaults inside it filled too.
    fn filled<'a>(&self, schema: &Schema, default: Json<'a>) -> Option<Cow<'a, str>> {
        if !default.is_container() {
            return Some(default.text().into());
        }
        // Counting on from here ends a default that holds itself.
        Validator {
            steps: self.steps + 8,
            ..Validator::new(self.types)
        }
        .run(schema, default)
        .ok()
    }
}
