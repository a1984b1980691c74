//! What the import could not carry over, for comments and for the summary.

use indexmap::IndexSet;

use crate::schema::Schema;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Loss {
    /// The properties that lead to the value, joined by dots. Empty for the whole.
    pub at: String,
    pub reason: String,
}

/// The notes on one operation or type.
#[derive(Clone, Default)]
pub struct Notes {
    /// Where the catalog admits more than the specification.
    pub losses: IndexSet<Loss>,
    /// The parameters, media types, responses and members that the catalog has no place for.
    pub omissions: IndexSet<String>,
    pub advice: Vec<String>,
    /// Why it cannot be expressed at all.
    pub fault: Option<String>,
}

impl Notes {
    pub fn loosen(&mut self, at: &str, reason: impl Into<String>) {
        self.losses.insert(Loss {
            at: at.to_owned(),
            reason: reason.into(),
        });
    }

    pub fn omit(&mut self, what: impl Into<String>) {
        self.omissions.insert(what.into());
    }

    pub fn comments(&self) -> Vec<String> {
        let losses = self.losses.iter().map(|loss| match loss.at.as_str() {
            "" => format!("Loosened: {}.", loss.reason),
            at => format!("Loosened `{at}`: {}.", loss.reason),
        });
        let omissions = self
            .omissions
            .iter()
            .map(|what| format!("Left out: {what}."));
        losses
            .chain(omissions)
            .chain(self.advice.iter().cloned())
            .collect()
    }
}

/// The place of `name` inside the value at `at`.
pub fn within(at: &str, name: &str) -> String {
    if at.is_empty() {
        name.to_owned()
    } else {
        format!("{at}.{name}")
    }
}

/// Adds a sentence to a schema's description.
pub fn remark(schema: &mut Schema, sentence: &str) {
    let text = schema.description.get_or_insert_default();
    if text.contains('\n') || sentence.contains('\n') && !text.is_empty() {
        text.push_str("\n\n");
    } else if text.ends_with(|last: char| !".!?:".contains(last)) {
        text.push_str(". ");
    } else if !text.is_empty() {
        text.push(' ');
    }
    text.push_str(sentence);
}
