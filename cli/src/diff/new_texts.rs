//! Text that a model now reads in a tool's schemas, and that has no old text to stand beside.
//!
//! The comparison of schemas shows a description only where it pairs two values. A new argument
//! or a new branch of a union can carry an instruction as well.

use std::collections::HashSet;

use toolroute_model::schema::{Kind, Schema};

use super::finding::{Change, Findings};
use super::results::Side;

/// Call this last: it passes over each text that `findings` already shows.
pub fn compare(old: Side<'_>, new: Side<'_>, findings: &mut Findings) {
    let shown = (findings.0.iter()).filter_map(|finding| finding.texts[1].clone());
    let mut known: HashSet<_> = shown.collect();
    known.extend(texts(old).into_iter().map(|(_, text)| text));
    for (path, text) in texts(new) {
        if known.insert(text.clone()) {
            let mut found = Findings::default();
            found.add_with_texts(Change::NewText, "has new text", [None, Some(&text)]);
            findings.within(&path, found);
        }
    }
}

/// Each description and each list of examples, with its path. A named type counts where it is first met.
fn texts((operation, types): Side<'_>) -> Vec<(String, String)> {
    let output = (operation.output.iter()).map(|output| ("output".to_owned(), output));
    let mut pending: Vec<(String, &Schema)> = output.collect();
    pending.push((String::new(), &operation.input));
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    while let Some((path, schema)) = pending.pop() {
        let texts = schema.description.clone().into_iter();
        found.extend((texts.chain(examples(schema))).map(|text| (path.clone(), text)));
        let named = match &schema.kind {
            Kind::Named(name) if seen.insert(name) => types.get(name),
            _ => None,
        };
        let member = |name: &str| match path.is_empty() {
            true => name.to_owned(),
            false => format!("{path}.{name}"),
        };
        let inner = (named.into_iter().chain(schema.branches()))
            .map(|own| (path.clone(), own))
            .chain((schema.properties.iter()).map(|(name, own)| (member(name), own)))
            .chain((schema.additional_properties.as_deref()).map(|own| (member("*"), own)))
            .chain((schema.items.as_deref()).map(|own| (format!("{path}[]"), own)));
        pending.extend(inner.rev());
    }
    found
}

/// A schema's `examples`, one on each line.
pub fn examples(schema: &Schema) -> Option<String> {
    let lines: Vec<_> = schema.examples.iter().map(|own| own.text()).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}
