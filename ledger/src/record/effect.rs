//! What a call does, so that another call with the same effect can be recognised.

use std::collections::BTreeMap;

use toolroute::__private::ledger::definition_of;
use toolroute::Operation;
use toolroute::agent::Principal;
use toolroute_model::format::Format;
use toolroute_model::json::{Json, quote};
use toolroute_model::mask::mask;
use toolroute_model::rewrite::{Visited, rewrite};
use toolroute_model::validate::validate;

use super::digest::digest;
use super::state::State;
use super::time::{Timestamp, milliseconds};

/// The ids of the caller's key that a request carries, such as a shop's, by name.
pub(crate) type KeyIds = BTreeMap<String, String>;

#[derive(Clone)]
pub(crate) struct Effect {
    /// Of the arguments that `same_effect` lists, or else of the whole call.
    pub digest: String,
    /// Of the whole call, with its principal. It is empty if the request does not fit the catalog.
    pub call_digest: String,
    pub key_ids: KeyIds,
    /// How long a completed operation refuses its duplicates.
    pub milliseconds: i64,
    /// Whether a private value went into `digest`.
    pub is_private: bool,
}

/// An earlier operation with the same effect, which has run or may have.
#[derive(Clone)]
pub(crate) struct Twin {
    pub id: String,
    pub principal: String,
    pub state: State,
    pub is_same_call: bool,
    pub began: Timestamp,
    /// When it was last judged, or 0.
    pub ended: Timestamp,
    /// Whether it is unsettled, or completed within the time of `same_effect`.
    pub refuses_duplicates: bool,
    /// A person's allowance of one repeat, while it is live and unused.
    pub allowance: Option<Allowance>,
}

impl Twin {
    /// Whether the call must wait for this one's outcome. Any other twin makes it a duplicate.
    pub(crate) fn holds_up_the_call(&self) -> bool {
        self.is_same_call && self.state.is_unsettled()
    }
}

#[derive(Clone)]
pub(crate) struct Allowance {
    pub person: String,
    #[cfg_attr(not(feature = "console"), expect(dead_code))]
    pub until: Timestamp,
}

impl Effect {
    /// The effect of a tool without `same_effect`. It holds up only the same call, and only until it is settled.
    pub(crate) fn of_call(call_digest: &str) -> Self {
        Self {
            digest: call_digest.to_owned(),
            call_digest: call_digest.to_owned(),
            key_ids: KeyIds::new(),
            milliseconds: 0,
            is_private: false,
        }
    }

    /// The effect by the tool's `same_effect`. `None` if it has none, or if a listed argument breaks
    /// the catalog's rules: a duplicate could then pass in another spelling.
    pub(crate) fn listed(tool: Operation, tenant: &str, arguments: Json<'_>) -> Option<Self> {
        let (types, definition) = definition_of(tool);
        let same_effect = definition.same_effect.as_ref()?;
        let mut names: Vec<_> = same_effect.arguments.iter().collect();
        names.sort();
        let mut texts = ["effect", tenant, &definition.name]
            .map(str::to_owned)
            .to_vec();
        let mut is_private = definition.input.private;
        for name in names {
            let schema = definition.input.properties.get(name)?;
            let mut sent = arguments.members().filter(|(key, _)| key.is_text(name));
            let value = match (sent.next(), sent.next(), &schema.default) {
                (Some((_, value)), None, _) => validate(types, schema, value).ok()?,
                (None, _, Some(default)) => validate(types, schema, default.json()).ok()?,
                (None, ..) if schema.optional => "null".into(),
                _ => return None,
            };
            let value = Json::assume(&value).canonical();
            is_private |= mask(types, schema, Json::assume(&value)) != value;
            texts.extend([
                name.clone(),
                rewrite(types, schema, Json::assume(&value), in_one_spelling),
            ]);
        }
        Some(Self {
            digest: digest(texts.iter().map(String::as_bytes)),
            milliseconds: milliseconds(same_effect.within()),
            is_private,
            ..Self::of_call("")
        })
    }

    /// Two shops can each have an order 1. A call that names no shop may mean either.
    pub(crate) fn may_concern(&self, others: &KeyIds) -> bool {
        let is_same = |(name, id): (&String, &String)| {
            others
                .get(name)
                .is_none_or(|other| plain_id(other) == plain_id(id))
        };
        self.key_ids.iter().all(is_same)
    }
}

/// The digests by which an approver's card finds other calls like its own, whoever made them. They
/// decide nothing, and are deleted with the payloads.
pub(crate) struct Likeness {
    /// Of the arguments that `same_effect` lists, or else of the whole call.
    pub exact: String,
    /// The same, unless that holds a private value. Then it is of the caller and what the audit shows.
    pub visible: String,
}

impl Likeness {
    /// `arguments` and `request` are as a [`Proposal`](toolroute::agent::Proposal) has them.
    pub(crate) fn of(
        tool: Operation,
        caller: &Principal,
        arguments: &str,
        request: &str,
        key_ids: &KeyIds,
    ) -> Self {
        let ((types, definition), arguments) = (definition_of(tool), Json::assume(arguments));
        let of = |parts: [&str; 3]| {
            let names = ["likeness", caller.tenant(), tool.name()];
            digest(names.into_iter().chain(parts).map(str::as_bytes))
        };
        let whole = arguments.canonical();
        let masked = mask(types, &definition.input, Json::assume(&whole));
        let (exact, is_private) = match Effect::listed(tool, caller.tenant(), arguments) {
            Some(effect) => {
                let ids: Vec<_> = key_ids.values().map(|id| plain_id(id)).collect();
                (
                    of(["effect", &effect.digest, &ids.join("\n")]),
                    effect.is_private,
                )
            }
            // A request has a digest in the place of an opaque body, and of a private value that the catalog supplies.
            None => (
                of(["call", &whole, request]),
                masked != whole || request.contains(r#""digest":"#),
            ),
        };
        let visible = match is_private {
            true => of(["masked", caller.id(), &masked]),
            false => exact.clone(),
        };
        Self { exact, visible }
    }

    /// A call that waits keeps its private values anyway. Of any other, nothing may confirm a guess at one.
    pub(crate) fn into_stored(self, needs_grant: bool) -> String {
        if needs_grant {
            self.exact
        } else {
            self.visible
        }
    }
}

/// One spelling for all that a handler may read as the same number or UUID.
fn plain_id(id: &str) -> String {
    let digits = id
        .trim_start_matches("urn:uuid:")
        .replace(['-', '{', '}'], "");
    match id.parse::<i128>() {
        _ if digits.len() == 32 && digits.bytes().all(|byte| byte.is_ascii_hexdigit()) => {
            digits.to_ascii_lowercase()
        }
        Ok(number) => number.to_string(),
        Err(_) => id.to_owned(),
    }
}

/// One spelling for all that mean the same in the value's format. Stored digests rest on it.
fn in_one_spelling(value: Visited<'_>) -> Option<String> {
    let text = value.json.as_str()?;
    let mut formats = value.fitting.iter().filter_map(|schema| schema.format);
    let spelling = match formats.find(|format| format.admits(&text))? {
        Format::Uuid | Format::Email => text.to_ascii_lowercase(),
        Format::DateTime => (text.parse::<jiff::Timestamp>().ok()?.as_nanosecond()).to_string(),
        Format::Uri | Format::Date | Format::Uint64 => return None,
    };
    Some(quote(&spelling))
}
