//! The `rust` of a named type.

use super::Checker;
use crate::written::Spanned;

/// The names that mean the same in every module.
const UNIVERSAL: &str =
    "bool char f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize Box Option String Vec";
const MAX_GENERICS: usize = 8;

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
