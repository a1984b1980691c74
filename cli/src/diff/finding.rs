//! One difference between two catalogs, and what it means.

use serde::Serialize;

/// In the order of the report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    /// A call that worked may now fail, or do something else.
    Breaking,
    /// An agent may do or see something that it could not.
    Widening,
    Harmless,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Finding {
    /// The tool, scope or ceremony.
    pub subject: String,
    /// The way to the value inside the tool's arguments, such as `to[].name`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub argument: String,
    pub message: String,
    #[serde(skip)]
    pub effect: Effect,
}

#[derive(Clone, Default)]
pub struct Findings(pub Vec<Finding>);

impl Findings {
    pub fn add(&mut self, effect: Effect, message: impl Into<String>) {
        self.0.push(Finding {
            subject: String::new(),
            argument: String::new(),
            message: message.into(),
            effect,
        });
    }

    /// Adds a finding if the two differ.
    pub fn changed<T: PartialEq>(&mut self, effect: Effect, what: &str, old: T, new: T) {
        let advice = if effect == Effect::Harmless {
            ""
        } else {
            ", review it"
        };
        if old != new {
            self.add(effect, format!("{what} changed{advice}"));
        }
    }

    /// Adds the findings on the part of a value that `step` leads to.
    pub fn within(&mut self, step: &str, inner: Findings) {
        self.0.extend(inner.0.into_iter().map(|mut finding| {
            let joins = !finding.argument.is_empty() && !finding.argument.starts_with('[');
            finding.argument = [step, if joins { "." } else { "" }, &finding.argument].concat();
            finding
        }));
    }

    pub fn about(&mut self, subject: &str, inner: Findings) {
        self.0.extend(inner.0.into_iter().map(|finding| Finding {
            subject: subject.to_owned(),
            ..finding
        }));
    }

    pub fn one(effect: Effect, message: impl Into<String>) -> Self {
        let mut findings = Self::default();
        findings.add(effect, message);
        findings
    }

    pub fn with(&self, effect: Effect) -> impl Iterator<Item = &Finding> {
        self.0
            .iter()
            .filter(move |finding| finding.effect == effect)
    }
}
