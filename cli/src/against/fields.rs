//! Values that travel as named text: in a path, a query, a header or a form.

use toolroute_model::definition::IDEMPOTENCY_HEADER;
use toolroute_model::json::{self, Json, Literal};
use toolroute_model::part::PartDetail;
use toolroute_model::schema::{Kind, Place, Schema, Types};
use toolroute_model::validate::Validator;
use toolroute_model::words;

use crate::diff::Change::{self, MaybeNarrowed, Narrowed};
use crate::diff::{Comparison, Findings};
use crate::import::may_be;
use crate::overlap::refused;

/// One value of a request, as the catalog sends it or as the specification wants it.
#[derive(Clone)]
pub struct Field {
    /// What a finding calls it.
    pub name: String,
    pub wire: String,
    pub place: Place,
    /// A `fixed` value is a `const` here.
    pub schema: Schema,
}

impl Field {
    pub fn new(name: &str, wire: &str, place: Place, schema: &Schema) -> Self {
        let mut schema = schema.clone();
        schema.constant = schema.fixed.take().or(schema.constant);
        Self {
            name: name.to_owned(),
            // A part's details are paired by their part, since their own names are not sent.
            wire: match PartDetail::given_by(&schema) {
                Some((detail, part)) => format!("the {} of {part}", detail.noun()),
                None => wire.to_owned(),
            },
            place,
            schema,
        }
    }

    fn has_name(&self, wire: &str) -> bool {
        self.wire == wire || self.place == Place::Header && self.wire.eq_ignore_ascii_case(wire)
    }
}

/// The named types of the two sides.
#[derive(Clone, Copy)]
pub struct Sides<'t> {
    pub catalog: &'t Types,
    pub specification: &'t Types,
}

/// The fields in `place`, with an exploded object as its members. Also whether any other name may come.
fn spread(fields: &[Field], place: Place, types: &Types) -> (Vec<Field>, bool) {
    let (mut spread, mut is_open) = (Vec::new(), false);
    for field in fields.iter().filter(|field| field.place == place) {
        let object = field.schema.resolve(types);
        if place != Place::Query || !object.describes_members() || !field.schema.spreads_members() {
            spread.push(field.clone());
            continue;
        }
        is_open |= object.additional_properties.is_some();
        spread.extend(object.properties.iter().map(|(name, schema)| {
            let mut member = Field::new(&format!("{}.{name}", field.name), name, place, schema);
            if field.schema.may_be_absent() {
                (member.schema.optional, member.schema.default) = (true, None);
            }
            member
        }));
    }
    (spread, is_open)
}

impl Sides<'_> {
    pub fn compare(self, sent: &Schema, wanted: &Schema) -> Findings {
        Comparison::new(self.catalog, self.specification).value(sent, wanted)
    }

    /// Pairs the fields of one place by name. `others` is the schema of an open `input`'s other members.
    pub fn compare_place(
        self,
        place: Place,
        (sent, others): (&[Field], Option<&Schema>),
        wanted: &[Field],
        left_out: &[String],
    ) -> Findings {
        let (sent, sends_others) = spread(sent, place, self.catalog);
        let (wanted, takes_others) = spread(wanted, place, self.specification);
        let mut findings = Findings::default();
        if (sends_others || others.is_some()) && !takes_others {
            findings.add(
                Narrowed,
                format!("the {place} no longer admits undeclared names"),
            );
        }
        for field in &sent {
            let Some(partner) = wanted.iter().find(|own| own.has_name(&field.wire)) else {
                // Middleware reads the operation key, so a specification seldom lists it.
                let is_excused = takes_others
                    || PartDetail::given_by(&field.schema).is_some()
                    || place == Place::Header && field.has_name(IDEMPOTENCY_HEADER)
                    || left_out.iter().any(|name| field.has_name(name));
                if !is_excused {
                    let near = words::closest(&field.wire, wanted.iter().map(|own| &own.wire));
                    let advice = near.map(|near| format!("; the nearest is `{near}`"));
                    let message =
                        format!("was removed from the {place}{}", advice.unwrap_or_default());
                    findings.within(&field.name, Findings::one(Narrowed, message));
                }
                continue;
            };
            let mut inner = self.compare_text(field, partner);
            // Outside JSON, null is sent as absent.
            let may_be_absent =
                field.schema.may_be_absent() || field.schema.is_nullable(self.catalog);
            if partner.schema.is_required() && may_be_absent {
                inner.add(Narrowed, "is now required");
            }
            findings.within(&field.name, inner);
        }
        for field in wanted.iter().filter(|field| field.schema.is_required()) {
            if !sent.iter().any(|own| own.has_name(&field.wire)) {
                let message = format!("is new in the {place}, and required");
                findings.within(
                    &field.name,
                    Findings::one(Change::NewRequiredProperty, message),
                );
            }
        }
        findings
    }

    /// Compares two values as text, where `7` is a string too, and one value is a list of one.
    pub fn compare_text(self, sent: &Field, wanted: &Field) -> Findings {
        let (sent, mut wanted) = (&sent.schema, &wanted.schema);
        let containers = [Kind::Array, Kind::Object];
        let is_container = may_be(sent, self.catalog, &containers);
        let (resolved, list) = (
            sent.resolve(self.catalog),
            wanted.resolve(self.specification),
        );
        if sent.from.is_some() {
            // The API made the id itself, so it is taken to fit.
            return Findings::default();
        } else if list.kind == Kind::Array
            && list.min_items <= Some(1)
            && !is_container
            && resolved.kind != Kind::Array
        {
            wanted = list.item_schema();
        }
        if !resolved.listed().is_empty() {
            let lost = refused(resolved.listed(), wanted, self.specification).into_iter();
            let lost: Vec<_> = lost
                .filter(|value| !self.fits_as_text(value, wanted))
                .collect();
            let message = format!(
                "no longer admits {}",
                words::list(lost.iter().map(|own| own.text()), "and")
            );
            return if lost.is_empty() {
                Findings::default()
            } else {
                Findings::one(Narrowed, message)
            };
        }
        let text = wanted.resolve(self.specification);
        if text.kind == Kind::String
            && matches!(resolved.kind, Kind::Integer | Kind::Number | Kind::Boolean)
        {
            let mut rules = self.compare(&Schema::of(Kind::String), text);
            rules.0.retain(|rule| rule.change.refuses_a_value());
            let is_certain = text.format.is_some();
            for rule in &mut rules.0 {
                rule.change = if is_certain { Narrowed } else { MaybeNarrowed };
            }
            return rules;
        }
        let mut findings = self.compare(sent, wanted);
        (findings.0).retain(|own| own.change != Change::NullRefused || !own.argument.is_empty());
        if is_container && (sent.style, sent.explodes()) != (wanted.style, wanted.explodes()) {
            let message = format!(
                "is now sent with `style: {}` and `explode: {}`",
                wanted.style,
                wanted.explodes()
            );
            findings.add(Narrowed, message);
        }
        findings
    }

    /// Whether `value` fits when it is read the other way: `"7"` as a number, or `7` as a string.
    fn fits_as_text(self, value: &Literal, wanted: &Schema) -> bool {
        let other = match value.json().as_str() {
            Some(text) => text.into_owned(),
            None => json::quote(value.text()),
        };
        value.json().is_null()
            || Json::parse(&other)
                .is_ok_and(|other| Validator::new(self.specification).fits(wanted, other))
    }
}
