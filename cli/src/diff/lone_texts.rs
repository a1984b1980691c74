//! Text that a model reads in a tool's schemas, and that has no other text to stand beside.
//!
//! The comparison of schemas shows a description only where it pairs two values. A new argument
//! or a new branch of a union can carry an instruction as well, and a branch can lose one.

use std::collections::HashSet;

use toolroute_model::definition::OperationDefinition;
use toolroute_model::schema::{Kind, Schema, Types};

use super::finding::{Effect, Findings};

/// Call this last: it passes over each text that `findings` already shows.
pub fn compare(tools: [&OperationDefinition; 2], types: [&Types; 2], findings: &mut Findings) {
    let shown = (findings.0.iter()).flat_map(|finding| finding.texts.clone().into_iter().flatten());
    let mut shown: HashSet<_> = shown.collect();
    let [had, has] = [0, 1].map(|side| texts(tools[side], types[side]));
    // The text of what was removed goes with it.
    let lost = if findings.count(|own| own.is(Effect::Breaking)) == 0 {
        &had[..]
    } else {
        &[]
    };
    for (side, own, others, message) in [
        (1, &has[..], &had, "has new text"),
        (0, lost, &has, "lost text"),
    ] {
        let others: HashSet<_> = others.iter().map(|(_, text)| text).collect();
        for (path, text) in own {
            if !others.contains(text) && shown.insert(text.clone()) {
                let texts = [0, 1].map(|own| (own == side).then_some(text));
                findings.within(
                    path,
                    Findings::one(Effect::Wording, message).with_texts(texts),
                );
            }
        }
    }
}

/// Each description and each list of examples, with its path. A named type counts where it is first met.
fn texts(operation: &OperationDefinition, types: &Types) -> Vec<(String, String)> {
    let output = (operation.output.iter()).map(|output| ("output".to_owned(), output));
    let errors = (operation.error_output.iter()).map(|errors| ("error_output".to_owned(), errors));
    let mut pending: Vec<(String, &Schema)> = output.chain(errors).collect();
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
