//! The names of tools, and of the arguments in their paths.

use std::collections::HashMap;

use heck::ToSnakeCase;
use toolroute_model::json_schema::names::{Taken, argument, ascii, shortened};

/// The name of a tool with this `operationId`, as a person would write it: `floating_ips_get`, `delete_issue`.
pub fn tool(id: &str) -> Option<String> {
    let name = snake(&with_plain_acronyms(id))?;
    Some(name.strip_suffix("_handler").unwrap_or(&name).to_owned())
}

/// The name of the argument for a path's parameter. It has no dot, since `{key.id}` means an id of the key.
pub fn path_argument(wire: &str) -> String {
    let joined = wire.contains('{').then(|| snake(wire)).flatten();
    joined.unwrap_or_else(|| argument(&wire.replace('.', "_")))
}

/// `IPs` as `Ips`, `IPv6` as `Ipv6` and `OAuth` as `Oauth`, so that each stays one word.
fn with_plain_acronyms(id: &str) -> String {
    let mut letters: Vec<char> = id.replace("OAuth", "Oauth").chars().collect();
    for end in 2..letters.len() {
        let next = letters.get(end + 1);
        let is_ending = letters[end] == 's' && !next.is_some_and(char::is_ascii_lowercase)
            || letters[end] == 'v' && next.is_some_and(char::is_ascii_digit);
        if is_ending {
            let capitals = letters[..end]
                .iter()
                .rev()
                .take_while(|own| own.is_ascii_uppercase());
            let start = end - capitals.count().saturating_sub(1);
            letters[start..end]
                .iter_mut()
                .for_each(char::make_ascii_lowercase);
        }
    }
    letters.into_iter().collect()
}

/// A name for a tool or a catalog; `None` if `text` has no letter or digit to give.
pub fn snake(text: &str) -> Option<String> {
    let name = ascii(text).to_snake_case();
    let prefix = if name.chars().next()?.is_ascii_digit() {
        "n"
    } else {
        ""
    };
    Some(shortened(format!("{prefix}{name}")))
}

/// Gives each owner the first of its candidates that no other owner wants, so that
/// the order of the owners decides nothing.
pub fn distinct<const N: usize>(candidates: &[[Option<String>; N]]) -> Vec<String> {
    let mut taken = Taken::default();
    let mut names: Vec<Option<String>> = vec![None; candidates.len()];
    for round in 0..N {
        let waiting: Vec<_> = (candidates.iter().enumerate())
            .filter(|(index, _)| names[*index].is_none())
            .filter_map(|(index, own)| Some((index, own[round].as_deref()?)))
            .collect();
        let mut demand: HashMap<&str, usize> = HashMap::new();
        for (_, name) in &waiting {
            *demand.entry(name).or_default() += 1;
        }
        for (index, name) in waiting {
            if round == N - 1 {
                names[index] = Some(taken.take(name));
            } else if demand[name] == 1 && taken.claim(name) {
                names[index] = Some(name.to_owned());
            }
        }
    }
    names.into_iter().map(Option::unwrap_or_default).collect()
}
