//! Reads from a call's arguments what it does, by its operation's `same_effect`.

use toolroute::__private::definition_of;
use toolroute::Operation;
use toolroute::agent::Proposal;
use toolroute_model::format::Format;
use toolroute_model::json::{Json, quote};
use toolroute_model::mask::mask;
use toolroute_model::rewrite::{Visited, rewrite};
use toolroute_model::validate::validate;

use crate::digest::digest;
use crate::refusal::Refusal;
use crate::store::{Effect, Precedent, milliseconds};
use crate::{Error, Ledger};

impl Ledger {
    /// What stands in the way of `effect` now. It takes no lock, so a start must check again.
    pub(crate) async fn precedent_of(&self, effect: Option<&Effect>) -> Result<Precedent, Error> {
        let (Some(effect), database) = (effect, self.database()) else {
            return Ok(Precedent::None);
        };
        let mut snapshot = database.snapshot().await?;
        (database.limited(effect.precedent(&mut snapshot, database.dialect, None))).await
    }
}

/// The rest of the request may break the catalog's rules. A listed argument may not, or a
/// duplicate could pass in another spelling.
/// `arguments` is called only for an operation that has `same_effect`.
pub(crate) fn effect_of(
    operation: Operation,
    tenant: &str,
    arguments: impl FnOnce() -> Option<String>,
) -> Result<Option<Effect>, Refusal> {
    let (types, definition) = definition_of(operation);
    let Some(same_effect) = &definition.same_effect else {
        return Ok(None);
    };
    let arguments = arguments().ok_or(Refusal::OutsideCatalog)?;
    let mut names: Vec<_> = same_effect.arguments.iter().collect();
    names.sort();
    let mut texts = ["effect", tenant, &definition.name]
        .map(str::to_owned)
        .to_vec();
    let mut is_private = definition.input.private;
    for name in names {
        let schema = (definition.input.properties.get(name)).ok_or(Refusal::OutsideCatalog)?;
        let mut sent = (Json::assume(&arguments).members()).filter(|(key, _)| key.is_text(name));
        let value = match (sent.next(), sent.next(), &schema.default) {
            (Some((_, value)), None, _) => {
                validate(types, schema, value).map_err(|_| Refusal::OutsideCatalog)?
            }
            (None, _, Some(default)) => {
                validate(types, schema, default.json()).map_err(|_| Refusal::OutsideCatalog)?
            }
            (None, ..) if schema.optional => "null".into(),
            _ => return Err(Refusal::OutsideCatalog),
        };
        let value = Json::assume(&value).canonical();
        is_private |= mask(types, schema, Json::assume(&value)) != value;
        let value = rewrite(types, schema, Json::assume(&value), in_one_spelling);
        texts.extend([name.clone(), value]);
    }
    Ok(Some(Effect {
        digest: digest(texts.iter().map(String::as_bytes)),
        milliseconds: milliseconds(same_effect.within()),
        is_private,
    }))
}

/// `None` if the operation is unknown or has no `same_effect`, or if the arguments cannot be read.
pub(crate) fn effect_of_proposal(
    operation: Option<Operation>,
    proposal: &Proposal,
) -> Option<Effect> {
    effect_of(operation?, proposal.principal.tenant(), || {
        proposal.arguments.clone()
    })
    .ok()?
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
