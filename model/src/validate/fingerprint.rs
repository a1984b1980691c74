//! A number that equal values share, for finding repeated items and keys.
//!
//! The hash has a random key, so a caller cannot choose two values that collide. By chance, the
//! largest request has a collision less than once in ten million times, and is then refused.

use std::hash::{BuildHasher, Hasher};

use super::validator::Validator;
use crate::json::{Children, Json, JsonType};
use crate::number::Number;

/// A fingerprint that took fewer steps is computed again, not remembered.
const WORTH_REMEMBERING: usize = 16;

impl Validator<'_> {
    pub(super) fn fingerprint(&mut self, json: Json<'_>) -> u64 {
        if !json.is_container() {
            self.work += 1 + json.text().len() / 64;
            let hasher = &self.memory().hasher;
            return match json.as_number().map(Number::as_handler_reads) {
                Some(Number::Integer(integer)) => hasher.hash_one((0u8, integer)),
                Some(Number::Float(float)) => hasher.hash_one((1u8, float.to_bits())),
                None => match json.as_str() {
                    Some(text) => hasher.hash_one((2u8, text)),
                    None => hasher.hash_one((3u8, json.text())),
                },
            };
        }
        let address = json.text().as_ptr().addr();
        if let Some(&known) = self.memory().fingerprints.get(&address) {
            return known;
        }
        let work_before = self.work;
        self.work += 1;
        let fingerprint = self.container_fingerprint(json);
        if self.work - work_before > WORTH_REMEMBERING {
            self.memory().fingerprints.insert(address, fingerprint);
            self.work = work_before + 1;
        }
        fingerprint
    }

    fn container_fingerprint(&mut self, json: Json<'_>) -> u64 {
        if json.json_type() == JsonType::Array {
            let mut hasher = self.memory().hasher.build_hasher();
            hasher.write_u8(4);
            let mut items = Children::of_array(json);
            while let Some(item) = items.next_value(&self.outline) {
                hasher.write_u64(self.fingerprint(item));
            }
            return hasher.finish();
        }
        // A sum, because the order of an object's members does not matter.
        let (mut members, mut sum) = (Children::of_object(json), 0u64);
        while let Some((key, value)) = members.next_member(&self.outline) {
            let member = (5u8, self.fingerprint(key), self.fingerprint(value));
            sum = sum.wrapping_add(self.memory().hasher.hash_one(member));
        }
        self.memory().hasher.hash_one((6u8, sum))
    }
}
