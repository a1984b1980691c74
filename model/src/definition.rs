//! A checked catalog and its operations.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::is_default;
use crate::job::Job;
use crate::json::Json;
use crate::route::{Fence, Route};
use crate::safeguards::{self, Condition, SameEffect};
use crate::schema::{Place, Schema, Types, sparse};

/// The argument that `idempotency: key` adds, and the header that carries it.
pub const OPERATION_KEY: &str = "operation_key";
pub const IDEMPOTENCY_HEADER: &str = "Idempotency-Key";

crate::keyword_enum! {
    /// Ordered from the least to the most that a call may do.
    #[derive(Default)]
    pub enum Sensitivity {
        Read = "read",
        Write = "write",
        #[default]
        Destructive = "destructive",
    }
}

crate::keyword_enum! {
    #[derive(Default)]
    pub enum Idempotency {
        #[default]
        None = "none",
        Natural = "natural",
        OwnKey = "own_key",
        Key = "key",
    }
}

impl Idempotency {
    /// Whether a call has the argument `operation_key`.
    pub fn takes_key(self) -> bool {
        match self {
            Self::OwnKey | Self::Key => true,
            Self::None | Self::Natural => false,
        }
    }

    /// Whether it is the ledger that makes a key act once.
    pub fn needs_ledger(self) -> bool {
        match self {
            Self::Key => true,
            Self::None | Self::Natural | Self::OwnKey => false,
        }
    }

    /// Whether the API's own handler can be given the same request twice, and has one effect.
    pub fn handler_tolerates_repeat(self) -> bool {
        match self {
            Self::Natural | Self::OwnKey => true,
            Self::None | Self::Key => false,
        }
    }
}

crate::keyword_enum! {
    /// Ordered from the weakest to the strictest.
    #[derive(Default)]
    pub enum Approval {
        #[default]
        None = "none",
        Client = "client",
        Required = "required",
    }
}

impl Approval {
    /// Whether a person is asked, by the ledger or by the client.
    pub fn asks_a_person(self) -> bool {
        match self {
            Self::Client | Self::Required => true,
            Self::None => false,
        }
    }

    /// Whether it is the ledger that asks, in every channel.
    pub fn needs_ledger(self) -> bool {
        match self {
            Self::Required => true,
            Self::None | Self::Client => false,
        }
    }

    /// Whether the server relies on the client's own prompt.
    pub fn is_left_to_client(self) -> bool {
        self.asks_a_person() && !self.needs_ledger()
    }
}

crate::keyword_enum! {
    #[derive(Default)]
    pub enum Encoding {
        #[default]
        Json = "json",
        Form = "form",
        Multipart = "multipart",
        Raw = "raw",
    }
}

impl Encoding {
    pub fn usual_content_type(self) -> &'static str {
        match self {
            Self::Json => "application/json",
            Self::Form => "application/x-www-form-urlencoded",
            Self::Multipart => "multipart/form-data",
            Self::Raw => "application/octet-stream",
        }
    }
}

sparse! {
    /// What the operations of a catalog share.
    pub struct CatalogDefinition {
        pub name: String,
        pub description: Option<String>,
        /// Whether start-up compares what each operation sends with what its handler reads.
        pub check_handlers: bool,
        /// The budget of a search's result. Each operation holds the one that applies to it.
        pub max_result_bytes: Option<u64>,
        /// Each kind of key, with the ids that it carries. Empty without `scopes`.
        pub scopes: IndexMap<String, Vec<String>>,
        pub types: Types,
        pub ceremonies: IndexMap<String, Ceremony>,
    }
}

sparse! {
    pub struct Ceremony {
        pub reason: String,
        pub routes: Vec<Fence>,
    }
}

/// `sensitivity` is always written, though its default is the safe one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct OperationDefinition {
    pub name: String,
    #[serde(skip_serializing_if = "is_default")]
    pub title: Option<String>,
    pub description: String,
    pub sensitivity: Sensitivity,
    #[serde(skip_serializing_if = "is_default")]
    pub external: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub idempotency: Idempotency,
    #[serde(skip_serializing_if = "is_default")]
    pub approval: Approval,
    /// If there are any, only a call that meets one of them needs the approval.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub approval_when: Vec<Condition>,
    #[serde(skip_serializing_if = "is_default")]
    pub same_effect: Option<SameEffect>,
    /// With `listed: false`, it is in no list and no search, and only another tool can call it.
    #[serde(skip_serializing_if = "is_default")]
    pub is_unlisted: bool,
    /// The operations that its handler may send.
    #[serde(skip_serializing_if = "is_default")]
    pub calls: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub job: Option<Box<Job>>,
    /// The tools whose jobs have this one as their status. Only the first is named if they all end alike.
    #[serde(skip_serializing_if = "is_default")]
    pub waits_for: Vec<String>,
    /// Replaces the endpoint's time for a call.
    #[serde(skip_serializing_if = "is_default")]
    pub timeout_seconds: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    pub group: Option<String>,
    /// Further words by which a search finds this tool.
    #[serde(skip_serializing_if = "is_default")]
    pub keywords: Vec<String>,
    /// Present if the tool is deprecated. It says what to use instead, or is empty.
    #[serde(skip_serializing_if = "is_default")]
    pub deprecated: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub encoding: Option<Encoding>,
    #[serde(skip_serializing_if = "is_default")]
    pub content_type: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub redact: Vec<String>,
    /// The response headers that a result's note shows. `None` stands for the usual ones.
    #[serde(skip_serializing_if = "is_default")]
    pub response_headers: Option<Vec<String>>,
    /// The operation's own budget for a result, or else the catalog's.
    #[serde(skip_serializing_if = "is_default")]
    pub max_result_bytes: Option<u64>,
    /// What an agent may see of a successful answer.
    #[serde(skip_serializing_if = "is_default")]
    pub output: Option<Schema>,
    /// What an agent may see of an error, beside the usual members: the operation's own, or else the catalog's.
    #[serde(skip_serializing_if = "is_default")]
    pub error_output: Option<Schema>,
    /// The schema of the argument `include`, which is no part of `input` because it is not sent.
    #[serde(skip_serializing_if = "is_default")]
    pub include: Option<Schema>,
    /// Why the handler check skips this operation.
    #[serde(skip_serializing_if = "is_default")]
    pub unchecked: Option<String>,
    /// The arguments that the handler check skips, as in `filter.owner`, each with its reason.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub unchecked_arguments: IndexMap<String, String>,
    /// Each route once.
    pub rest: Vec<Route>,
    /// For each of `rest`, the scopes that are given it. Empty if each scope is given the one route.
    #[serde(skip_serializing_if = "is_default")]
    pub given_to: Vec<Vec<String>>,
    /// For each of `rest`, the catalog's other routes that a path value could turn it into. Empty if none has any.
    #[serde(skip_serializing_if = "is_default")]
    pub rivals: Vec<Vec<Fence>>,
    /// An object, whose properties are the arguments.
    pub input: Schema,
    /// The entries of `input` that have `fixed` or `from`, and so are no arguments.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub supplied: IndexMap<String, Schema>,
}

/// Whether a REST request to `route` depends on its caller's scope. `is_open` is from [`OperationDefinition::open_to`].
pub fn needs_scope_check(route: &Route, is_open: &[bool]) -> bool {
    is_open.contains(&false) || route.parameters().any(|name| name.starts_with("key."))
}

impl OperationDefinition {
    /// Everything that is sent: the arguments, then the supplied values.
    pub fn values(&self) -> impl Iterator<Item = (&String, &Schema)> + Clone {
        self.input.properties.iter().chain(&self.supplied)
    }

    /// The value at `index` of [`Self::values`].
    pub fn value(&self, index: usize) -> Option<(&String, &Schema)> {
        match index.checked_sub(self.input.properties.len()) {
            None => self.input.properties.get_index(index),
            Some(index) => self.supplied.get_index(index),
        }
    }

    /// The schemas by which the API's answers are shaped.
    pub fn answers(&self) -> impl Iterator<Item = &Schema> {
        self.output.iter().chain(&self.error_output)
    }

    /// For each scope, whether its keys may send a REST request to the route at `position` of `rest`.
    /// They may if they are given it, or if a narrower scope is and they are not denied the operation.
    pub fn open_to(&self, catalog: &CatalogDefinition, position: usize) -> Vec<bool> {
        let Some(given) = self.given_to.get(position) else {
            return vec![true; catalog.scopes.len()];
        };
        let is_open = |(name, ids): (&String, &Vec<String>)| {
            let is_narrower = |other: &Vec<String>| {
                other.len() > ids.len() && ids.iter().all(|id| other.contains(id))
            };
            let is_denied = !self.given_to.iter().flatten().any(|other| other == name);
            given.contains(name)
                || !is_denied
                    && given
                        .iter()
                        .filter_map(|other| catalog.scopes.get(other))
                        .any(is_narrower)
        };
        catalog.scopes.iter().map(is_open).collect()
    }

    /// The schema of the tool's successful result. A job's result is its last status.
    pub fn result_schema(&self) -> Option<&Schema> {
        self.job
            .as_ref()
            .map_or(&self.output, |job| &job.output)
            .as_ref()
    }

    /// The catalog's keys that hold only behind the ledger's layer.
    pub fn ledger_rules(&self) -> impl Iterator<Item = &'static str> + use<> {
        let rules = [
            (self.approval.needs_ledger(), "approval"),
            (self.same_effect.is_some(), "same_effect"),
            (self.idempotency.needs_ledger(), "idempotency: key"),
        ];
        (rules.into_iter()).filter_map(|(has_it, rule)| has_it.then_some(rule))
    }

    /// The arguments whose values decide whether a call needs approval, or is a duplicate.
    pub fn safeguarded_arguments(&self) -> impl Iterator<Item = &str> {
        let in_conditions = self.approval_when.iter().flat_map(Condition::keys);
        let in_effect = self.same_effect.iter().flat_map(|same| &same.arguments);
        in_conditions.chain(in_effect).map(String::as_str)
    }

    /// Whether a client may send a call again without asking anyone. With `same_effect` a call
    /// needs no key, and acts again once `within` has passed.
    pub fn is_hinted_idempotent(&self) -> bool {
        let has_one_effect = match self.idempotency {
            Idempotency::None => false,
            Idempotency::Natural | Idempotency::OwnKey => true,
            Idempotency::Key => self.same_effect.is_none(),
        };
        has_one_effect || self.sensitivity == Sensitivity::Read
    }

    /// Whether a call with these valid arguments, defaults included, needs approval.
    pub fn needs_approval_for(&self, arguments: Json<'_>) -> bool {
        let is_met = |condition| safeguards::is_met(condition, arguments);
        self.approval.asks_a_person()
            && (self.approval_when.is_empty() || self.approval_when.iter().any(is_met))
    }

    pub fn body_encoding(&self) -> Encoding {
        self.encoding.unwrap_or_default()
    }

    /// Whether values in `place` are written as `name=value` pairs.
    pub fn is_in_pairs(&self, place: Place) -> bool {
        place == Place::Query
            || matches!(place, Place::Body | Place::Payload)
                && self.body_encoding() == Encoding::Form
    }

    pub fn body_content_type(&self) -> &str {
        self.content_type
            .as_deref()
            .unwrap_or(self.body_encoding().usual_content_type())
    }
}
