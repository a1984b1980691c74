//! The keywords of arrays and objects.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use smallvec::SmallVec;

use super::validator::{At, SizeBounds, Validator, is_over};
use super::violation::{self, MAX_VIOLATIONS};
use crate::json::{Children, Json, SERDE_JSON_PREFIX, quote};
use crate::schema::Schema;

/// From this size, a branch is first tried on the object's keys and short values alone.
const LONG_OBJECT: usize = 256;

const ITEMS: [&str; 2] = ["item", "items"];
const PROPERTIES: [&str; 2] = ["property", "properties"];

impl Validator<'_> {
    #[inline(never)]
    pub(super) fn check_array(
        &mut self,
        schema: &Schema,
        bounds: SizeBounds,
        is_unique: bool,
        json: Json<'_>,
        at: At<'_>,
    ) -> bool {
        // Beside a union, the chosen branch walks the items. Any item fits a branch that describes none.
        let walks_items = schema.branches().is_empty() && (at.is_some() || schema.items.is_some());
        if !walks_items && !is_unique && bounds == [None, None] {
            return true;
        }
        let mut fingerprints = Vec::new();
        let (mut items, mut valid, mut length) = (Children::of_array(json), true, 0);
        while let Some(item) = items.next_value(&self.outline) {
            let index = length;
            length += 1;
            self.work += 1;
            if is_over(length, bounds) {
                break;
            }
            let pointer = at.map(|parent| parent.index(index));
            if walks_items {
                valid &= self.value(schema.item_schema(), item, pointer.as_ref());
            }
            if is_unique {
                fingerprints.push(self.fingerprint(item));
            }
            if !valid && self.is_done(at) {
                return false;
            }
        }
        valid &= !is_unique || self.check_unique(fingerprints, json, at);
        self.check_size(length, bounds, ITEMS, at) && valid
    }

    /// Sorting takes far less memory than a table of every item would.
    fn check_unique(&mut self, mut fingerprints: Vec<u64>, json: Json<'_>, at: At<'_>) -> bool {
        fingerprints.sort_unstable();
        let runs = fingerprints.chunk_by(u64::eq).filter(|run| run.len() > 1);
        let mut first_index: HashMap<_, _> = runs
            .take(MAX_VIOLATIONS)
            .map(|run| (run[0], None))
            .collect();
        if first_index.is_empty() {
            return true;
        }
        let mut items = Children::of_array(json);
        for index in 0..fingerprints.len() {
            let Some(item) = items
                .next_value(&self.outline)
                .filter(|_| !self.is_done(at))
            else {
                break;
            };
            let first = first_index
                .get_mut(&self.fingerprint(item))
                .map(|first| *first.get_or_insert(index));
            if let Some(first) = first.filter(|&first| first != index) {
                self.refuse(at.map(|parent| parent.index(index)).as_ref(), || {
                    format!("repeats item {first}; the items must be unique")
                });
            }
        }
        false
    }

    #[inline(never)]
    pub(super) fn check_object(
        &mut self,
        schema: &Schema,
        bounds: SizeBounds,
        json: Json<'_>,
        at: At<'_>,
    ) -> bool {
        if !schema.branches().is_empty() || at.is_none() && !schema.describes_members() {
            return bounds == [None, None] || {
                let length = self.outline.members(json).count();
                self.check_size(length, bounds, PROPERTIES, at)
            };
        }
        if at.is_none() && json.text().len() >= LONG_OBJECT && !self.fits_at_a_glance(schema, json)
        {
            return false;
        }
        let mut present = SmallVec::<[bool; 32]>::from_elem(false, schema.properties.len());
        let mut other_keys: Option<HashSet<u64>> = None;
        let (mut members, mut valid, mut length) = (Children::of_object(json), true, 0);
        while let Some((key, value)) = members.next_member(&self.outline) {
            length += 1;
            if is_over(length, bounds) {
                return self.check_size(length, bounds, PROPERTIES, at);
            }
            let Some(name) = self.text_of(key) else {
                return self.refuse(at, || "has a key with half of a surrogate pair".to_owned());
            };
            // Callers mostly send properties in the order in which they were published.
            let declared = match schema.properties.get_index(length - 1) {
                Some((expected, _)) if *expected == name => Some(length - 1),
                _ => schema.property_index(&name),
            };
            let pointer = at.map(|parent| parent.member(&name, declared.is_some()));
            let pointer = pointer.as_ref();
            let (is_new, member_schema) = match declared {
                Some(index) => (
                    !std::mem::replace(&mut present[index], true),
                    Some(&schema.properties[index]),
                ),
                None => (
                    (other_keys.get_or_insert_default()).insert(self.fingerprint(key)),
                    schema.member_schema(&name),
                ),
            };
            valid &= match member_schema {
                _ if !is_new => {
                    self.refuse(pointer, || "is repeated; send each key once".to_owned())
                }
                _ if name.starts_with(SERDE_JSON_PREFIX) => self.refuse(pointer, || {
                    "is a key that the server's JSON parser reserves".to_owned()
                }),
                Some(member_schema) => self.value(member_schema, value, pointer),
                None => self.refuse(pointer, || violation::unknown_member(schema, &name, at)),
            };
            if !valid && self.is_done(at) {
                return false;
            }
        }
        let mut is_empty = length == 0;
        for ((name, property), _) in
            (schema.properties.iter().zip(&present)).filter(|(_, present)| !**present)
        {
            let pointer = at.map(|parent| parent.member(name, true));
            if property.is_required() {
                let types = self.types;
                valid = self.refuse(pointer.as_ref(), || {
                    format!("is required: send {}", violation::wanted(types, property))
                });
            } else if let (Some(default), Some(_)) = (&property.default, at) {
                let Some(default) =
                    self.with_inner_defaults(property, default.json(), pointer.as_ref())
                else {
                    return false;
                };
                let separator = if std::mem::take(&mut is_empty) {
                    ""
                } else {
                    ","
                };
                let end = json.text().len() - 1;
                if !self.replace(
                    &json.text()[end..end],
                    &[separator, &quote(name), ":", &default],
                ) {
                    return false;
                }
            }
        }
        self.check_size(length, bounds, PROPERTIES, at) && valid
    }

    /// Whether the keys and the short values fit. Most branches fail here, before a long value is read.
    fn fits_at_a_glance(&mut self, schema: &Schema, json: Json<'_>) -> bool {
        let (mut members, mut required_found) = (Children::of_object(json), 0);
        while let Some((key, value)) = members.next_member(&self.outline) {
            let name = key.as_str().unwrap_or_default();
            let Some(member_schema) = schema.member_schema(&name) else {
                return false;
            };
            required_found += usize::from(
                schema
                    .properties
                    .get(&*name)
                    .is_some_and(Schema::is_required),
            );
            let is_short = !value.is_container() && value.text().len() < LONG_OBJECT;
            if is_short && !self.value(member_schema, value, None) {
                return false;
            }
        }
        let required = schema
            .properties
            .values()
            .filter(|property| property.is_required());
        required_found >= required.count()
    }

    /// A default, with the defaults inside it filled too. `None` once it has been refused.
    fn with_inner_defaults<'a>(
        &mut self,
        schema: &Schema,
        default: Json<'a>,
        at: At<'_>,
    ) -> Option<Cow<'a, str>> {
        if !default.is_container() {
            return Some(default.text().into());
        }
        let mut inner = Validator::new(self.types);
        // A default can contain itself. Keep counting the depth, so that its limit stops that.
        inner.depth = self.depth + 8;
        match inner.normalise(schema, default, self.room().unwrap_or(0)) {
            Some(filled) => {
                self.rewrite.needs_second_look |= inner.rewrite.needs_second_look;
                return Some(filled.into_owned().into());
            }
            None if inner.rewrite.is_over_limit => self.refuse_growth(),
            None => self.refuse(at, || "has a default that is not valid".to_owned()),
        };
        None
    }
}
