//! The body that a tool sends, beside the one that the specification wants.

use toolroute_model::definition::{Encoding, OperationDefinition};
use toolroute_model::part::PartDetail;
use toolroute_model::plan::Plan;
use toolroute_model::schema::{Kind, Place, Schema};
use toolroute_model::words;

use super::fields::{Field, Sides};
use crate::diff::Change::{self, Narrowed};
use crate::diff::Findings;
use crate::import::{Request, may_be, media};

fn payload(fields: &[Field]) -> Option<&Field> {
    fields.iter().find(|field| field.place == Place::Payload)
}

/// The schema of the whole body, however it is split into fields.
fn whole(fields: &[Field], others: Option<&Schema>) -> Schema {
    if let Some(payload) = payload(fields) {
        return payload.schema.clone();
    }
    // A part's media type or file name is no member of the body.
    let members = (fields.iter()).filter(|field| {
        field.place == Place::Body && PartDetail::given_by(&field.schema).is_none()
    });
    Schema {
        properties: members
            .map(|field| (field.wire.clone(), field.schema.clone()))
            .collect(),
        additional_properties: others.cloned().map(Box::new),
        ..Schema::of(Kind::Object)
    }
}

pub fn compare(
    sides: Sides<'_>,
    (operation, plan, sent): (&OperationDefinition, &Plan, &[Field]),
    (request, wanted): (&Request, &[Field]),
) -> Findings {
    let (offered, media_type) = (&request.body.media_types, operation.body_content_type());
    let is_wanted_whole = payload(wanted).is_some();
    let wanted_body = whole(wanted, None);
    let needs_a_body = match is_wanted_whole {
        true => wanted_body.is_required(),
        false => wanted_body.properties.values().any(Schema::is_required),
    };
    // Where a property is required, the finding that names it says more.
    if !plan.has_body && (is_wanted_whole || !needs_a_body) {
        return match request.body.is_required {
            true => Findings::one(Change::NewRequiredProperty, "a body is now required"),
            false => Findings::default(),
        };
    }
    if plan.has_body
        && !offered.is_empty()
        && !offered.iter().any(|own| media::covers(own, media_type))
    {
        let message = format!(
            "the body went from `{media_type}` to {}",
            words::list(offered, "or")
        );
        return Findings::one(Narrowed, message);
    }
    let others = operation.input.additional_properties.as_deref();
    let others = others.filter(|_| plan.usual_place == Place::Body);
    if operation.body_encoding() != Encoding::Json && payload(sent).is_none() && !is_wanted_whole {
        let mut findings = sides.compare_place(Place::Body, (sent, others), wanted, &[]);
        for field in sent
            .iter()
            .filter(|own| request.body.as_json.contains(&own.wire))
        {
            if field.place == Place::Body && may_be(&field.schema, sides.catalog, &[Kind::Object]) {
                let message = "is wanted as JSON text, which `type: any` sends";
                findings.within(&field.name, Findings::one(Narrowed, message));
            }
        }
        return findings;
    }
    let sent_body = whole(sent, others);
    let mut inner = sides.compare(&sent_body, &wanted_body);
    if needs_a_body && sent_body.may_be_absent() {
        inner.add(Narrowed, "is now required");
    }
    // The API made the ids of a key itself, so they are taken to fit wherever they have a place.
    let objects = wanted_body.alternatives(sides.specification);
    for id in sent.iter().filter(|field| field.schema.from.is_some()) {
        if objects
            .iter()
            .any(|object| object.member_schema(&id.wire).is_some())
        {
            inner.0.retain(|finding| finding.argument != id.wire);
        }
    }
    let Some(payload) = payload(sent) else {
        return inner;
    };
    let mut findings = Findings::default();
    findings.within(&payload.name, inner);
    findings
}
