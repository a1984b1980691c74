//! Makes up a string for a regular expression.

use regex_syntax::hir::{Class, Hir, HirKind};

const MAX_BYTES: usize = 4096;

/// A short string that matches, unless an anchor or a word's edge forbids it. A part that may be
/// left out is written `optional_repeats` times. The parser has limited the tree's depth.
pub(crate) fn witness(tree: &Hir, optional_repeats: u32) -> Option<String> {
    let of = |part| witness(part, optional_repeats);
    match tree.kind() {
        HirKind::Empty | HirKind::Look(_) => Some(String::new()),
        HirKind::Literal(literal) => String::from_utf8(literal.0.to_vec()).ok(),
        HirKind::Class(Class::Bytes(_)) => None,
        HirKind::Class(Class::Unicode(class)) => {
            let has = |wanted: &char| {
                class
                    .iter()
                    .any(|range| (range.start()..=range.end()).contains(wanted))
            };
            let readable = ('a'..='z')
                .chain('A'..='Z')
                .chain('0'..='9')
                .chain('!'..='~')
                .find(has);
            readable
                .or(class.iter().next().map(|range| range.start()))
                .map(String::from)
        }
        HirKind::Repetition(repetition) => match repetition.min.max(optional_repeats) as usize {
            0 => Some(String::new()),
            times => {
                let once = of(&repetition.sub)?;
                (once.len().saturating_mul(times) <= MAX_BYTES).then(|| once.repeat(times))
            }
        },
        HirKind::Capture(group) => of(&group.sub),
        HirKind::Concat(parts) => (parts.iter()).try_fold(String::new(), |start, part| {
            Some(start + &of(part)?).filter(|text| text.len() <= MAX_BYTES)
        }),
        HirKind::Alternation(choices) => choices.iter().find_map(of),
    }
}

#[cfg(test)]
mod tests {
    use crate::pattern::Pattern;

    #[test]
    fn a_pattern_gives_its_shortest_string_and_one_through_its_optional_parts() {
        for (source, expected) in [
            (r"^[A-Z]{3}-\d+$", &["AAA-0", "AAA-0"][..]),
            (r"^(cus|acct)_\w*(\.é)?$", &["cus_", "cus_a.é"]),
            (r"^\<[^a-z]\s$", &["<A\t", "<A\t"]),
            (r"^(x{1000}){1000}$", &[]),
            (r"(", &[]),
        ] {
            assert_eq!(
                Pattern::new(source).witnesses().collect::<Vec<_>>(),
                expected,
                "{source}"
            );
        }
    }
}
