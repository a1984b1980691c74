//! Tells a REST caller of a violation by the names and places that it must use.

use toolroute_model::schema::{Kind, Place};
use toolroute_model::validate::Violation;
use toolroute_model::words;

use crate::generated::catalog::{Entry, Mapping};

/// `violation` of the arguments, as one of the request that they were read from.
pub(super) fn on_the_wire(entry: &Entry, mapping: &Mapping, violation: Violation) -> Violation {
    let definition = entry.definition();
    let mut arguments = definition.input.properties.iter().zip(&mapping.plan.places);
    let found = arguments.find_map(|((name, schema), &place)| {
        let inside = (violation.pointer).strip_prefix(&Violation::of_argument(name, "").pointer)?;
        (inside.is_empty() || inside.starts_with('/')).then_some((name, schema, place, inside))
    });
    let Some((name, schema, place, inside)) = found else {
        return violation;
    };
    let is_spread = definition.is_in_pairs(place)
        && schema.spreads_members()
        && schema.resolve(entry.types()).kind == Kind::Object;
    let pointer = match place == Place::Payload || is_spread && !inside.is_empty() {
        true => inside.to_owned(),
        false => Violation::of_argument(schema.wire_name(name), "").pointer + inside,
    };
    match place {
        Place::Body | Place::Payload => Violation::new(pointer, violation.message),
        _ => Violation::new(pointer, format!("in the {place} {}", violation.message)),
    }
}

/// The violation of `name`, which was sent in `place` and is no value's name there.
pub(super) fn stray(entry: &Entry, mapping: &Mapping, place: Place, name: &str) -> Violation {
    let arguments = || (entry.definition().input.properties.iter()).zip(&mapping.plan.places);
    let meant =
        arguments().find(|((own, schema), _)| *own == name || schema.wire_name(own) == name);
    let here: Vec<_> = (arguments().filter(|(_, own)| **own == place))
        .flat_map(
            |((own, schema), _)| match entry.definition().is_in_pairs(place) {
                true => schema.spread(entry.types(), own).names,
                false => vec![schema.wire_name(own)],
            },
        )
        .collect();
    let advice = match (meant, words::closest(name, here.iter().copied())) {
        (Some((_, Place::Payload)), _) => "send it as the whole body".to_owned(),
        (Some(((own, schema), &right)), _) if right != place || schema.wire_name(own) != name => {
            format!("send it as `{}` in the {right}", schema.wire_name(own))
        }
        (_, Some(near)) if near != name => format!("did you mean `{near}`?"),
        _ if here.is_empty() => "nothing does".to_owned(),
        _ => format!("use {}", words::list(&here, "or")),
    };
    Violation::of_argument(name, format!("does not belong in the {place}; {advice}"))
}
