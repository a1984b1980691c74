//! One difference between two catalogs, and what it means.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use toolroute_model::visible;

/// For one value and one kind of change. A type that is used twice at each level doubles its findings.
const MAX_FINDINGS: usize = 200;

/// What a change does to callers and to agents. Each is a list of the JSON report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    /// A call that worked may now fail, or do something else.
    Breaking,
    /// An agent may reach or see something that it could not.
    Widening,
    Harmless,
}

/// What kind of change a finding is. Code decides by this, and never by the message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Change {
    /// A value that the old schema admitted is refused.
    Narrowed,
    /// Such a value may be refused, and the comparison cannot tell.
    MaybeNarrowed,
    NullRefused,
    NewRequiredProperty,
    NewPropertyWithDefault,
    /// What is sent for a property that the caller leaves out has changed.
    Default,
    /// A value that the old schema refused is admitted.
    Loosened,
    NullAdmitted,
    /// Text that a model reads has changed.
    Wording,
    /// A model reads text at a place that had none to compare it with.
    NewText,
    /// Any other change, of which only the effect matters.
    Other(Effect),
}

impl Change {
    pub fn effect(self) -> Effect {
        match self {
            Self::Narrowed
            | Self::MaybeNarrowed
            | Self::NullRefused
            | Self::NewRequiredProperty
            | Self::NewPropertyWithDefault
            | Self::Default => Effect::Breaking,
            Self::Loosened | Self::NullAdmitted | Self::Wording | Self::NewText => Effect::Harmless,
            Self::Other(effect) => effect,
        }
    }

    /// Whether the new schema certainly refuses a value that the old one let through.
    pub fn refuses_a_value(self) -> bool {
        matches!(
            self,
            Self::Narrowed | Self::NullRefused | Self::NewRequiredProperty
        )
    }

    /// Whether a caller can send a value that it could not.
    pub fn admits_more(self) -> bool {
        matches!(
            self,
            Self::Loosened
                | Self::NullAdmitted
                | Self::NewRequiredProperty
                | Self::NewPropertyWithDefault
        )
    }
}

impl From<Effect> for Change {
    fn from(effect: Effect) -> Self {
        Self::Other(effect)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Finding {
    /// The tool, scope or ceremony.
    pub subject: String,
    /// The path to the value inside the tool's arguments, such as `to[].name`.
    pub argument: String,
    pub message: String,
    pub change: Change,
    /// Whether it admits more on a tool that is not `read`.
    pub lets_an_agent_do_more: bool,
    /// The text that a model read before the change, and the text that it reads now.
    pub texts: [Option<String>; 2],
}

impl Finding {
    pub fn json(&self) -> Value {
        let mut entry = json!({ "subject": self.subject, "message": self.message });
        if !self.argument.is_empty() {
            entry["argument"] = json!(self.argument);
        }
        entry
    }

    /// The finding as one line that is safe to print.
    pub fn line(&self) -> String {
        visible::inline(&match self.argument.as_str() {
            "" => format!("{}: {}", self.subject, self.message),
            argument => format!("{}, `{argument}`: {}", self.subject, self.message),
        })
    }
}

#[derive(Clone, Default)]
pub struct Findings(pub Vec<Finding>);

impl Findings {
    pub fn one(change: impl Into<Change>, message: impl Into<String>) -> Self {
        let mut findings = Self::default();
        findings.add(change, message);
        findings
    }

    pub fn add(&mut self, change: impl Into<Change>, message: impl Into<String>) {
        self.add_with_texts(change, message, [None, None]);
    }

    pub fn add_with_texts(
        &mut self,
        change: impl Into<Change>,
        message: impl Into<String>,
        texts: [Option<&String>; 2],
    ) {
        self.0.push(Finding {
            subject: String::new(),
            argument: String::new(),
            message: message.into(),
            change: change.into(),
            lets_an_agent_do_more: false,
            texts: texts.map(Option::<&String>::cloned),
        });
    }

    /// Adds a finding if the two differ.
    pub fn changed<T: PartialEq>(&mut self, change: impl Into<Change>, what: &str, old: T, new: T) {
        let change = change.into();
        let advice = match change.effect() {
            Effect::Harmless => "",
            Effect::Breaking | Effect::Widening => ", review it",
        };
        if old != new {
            self.add(change, format!("{what} changed{advice}"));
        }
    }

    /// Adds a finding that shows both texts, if they differ.
    pub fn reworded(&mut self, what: &str, old: Option<&String>, new: Option<&String>) {
        if old != new {
            self.add_with_texts(Change::Wording, format!("{what} changed"), [old, new]);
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

    /// Adds the findings on one tool, scope or ceremony.
    pub fn about(&mut self, subject: &str, inner: Findings) {
        self.0.extend(inner.0.into_iter().map(|finding| Finding {
            subject: subject.to_owned(),
            ..finding
        }));
    }

    pub fn count(&self, test: impl Fn(Change) -> bool) -> usize {
        self.0.iter().filter(|finding| test(finding.change)).count()
    }

    /// Drops repeats, and all but the first findings of each kind, so that no kind is lost.
    pub fn trimmed(mut self) -> Self {
        let mut seen = HashSet::new();
        let mut counts = HashMap::new();
        self.0.retain(|finding| {
            let count = counts.entry(finding.change).or_insert(0);
            let is_kept = *count < MAX_FINDINGS && seen.insert(finding.clone());
            *count += usize::from(is_kept);
            is_kept
        });
        self
    }
}
