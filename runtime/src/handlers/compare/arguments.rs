//! The arguments that a handler's extractors ask for.

use toolroute_model::definition::{Encoding, OPERATION_KEY};
use toolroute_model::schema::{Kind, Place, Schema, Types};
use toolroute_model::{plan, yaml};

use super::extractor::Extractor;
use super::report::Note;
use crate::handlers::decode::{Node, Step, Wanted};
use crate::handlers::record::parameter::{IfAbsent, Source};
use crate::handlers::request::{Mounted, SAMPLE_ID};

/// Whether the operation declares nothing but what its path and its operation key oblige it to.
pub(super) fn has_no_input(mounted: &Mounted) -> bool {
    let definition = mounted.operation.0.definition();
    let mut values = definition.values().zip(&mounted.route.0.plan.places);
    definition.input.additional_properties.is_none()
        && values.all(|((name, _), &place)| place == Place::Path || name == OPERATION_KEY)
}

/// The entries of `input` for one extractor.
pub(super) struct Arguments {
    pub entries: Vec<(String, Schema)>,
    /// The `encoding` that the operation must state for them, if it must.
    pub encoding: Option<Encoding>,
    /// Whether the type has optional fields that could not be found.
    pub is_partial: bool,
}

impl Arguments {
    /// As far as the type's `Deserialize` shows them.
    pub fn of(mounted: &Mounted, extractor: &Extractor) -> Self {
        Self::new(mounted, extractor, extractor.describe(), &Types::new())
    }

    pub fn new(mounted: &Mounted, extractor: &Extractor, wanted: Wanted, types: &Types) -> Self {
        let (whole, plan) = (wanted.schema.resolve(types), &mounted.route.0.plan);
        let is_json = extractor.typed.source == Source::Json;
        let mut entries = Vec::new();
        if whole.describes_members() && whole.additional_properties.is_none() {
            for (name, mut schema) in whole.properties.clone() {
                schema.place = (extractor.place != plan.usual_place).then_some(extractor.place);
                // Outside JSON, null is sent as nothing.
                schema.nullable &= is_json;
                entries.push(as_argument(mounted, extractor.place, name, schema));
            }
        } else if extractor.place == Place::Body {
            let payload = Schema {
                place: Some(Place::Payload),
                ..wanted.schema.clone()
            };
            let (name, _) = as_argument(mounted, Place::Body, "body".to_owned(), Schema::default());
            entries.push((name, payload));
        }
        Self {
            encoding: match extractor.typed.source {
                _ if extractor.place != Place::Body => None,
                Source::Form => Some(Encoding::Form),
                _ => entries.is_empty().then_some(Encoding::Json),
            },
            entries,
            is_partial: wanted.is_partial,
        }
    }

    pub fn has_required(&self) -> bool {
        self.entries.iter().any(|(_, schema)| schema.is_required())
    }

    pub fn lines(&self) -> String {
        let lines = self
            .entries
            .iter()
            .map(|(name, schema)| yaml::schema(schema).entry(name));
        Vec::from_iter(lines).join("\n")
    }
}

/// An argument's name is more restricted than a field's, and the path may have taken it.
fn as_argument(
    mounted: &Mounted,
    place: Place,
    field: String,
    mut schema: Schema,
) -> (String, Schema) {
    let is_plain = |character: char| character.is_ascii_alphanumeric() || "_.-".contains(character);
    let mut name = field.replace(|character| !is_plain(character), "_");
    let declared = &mounted.operation.0.definition().input.properties;
    if name == OPERATION_KEY || declared.contains_key(&name) && has_no_input(mounted) {
        name = format!("{place}_{name}");
    }
    schema.wire = (name != field).then_some(field);
    (name, schema)
}

/// The operation's own entries. One of the path that is only a type's word gets the handler's type.
pub(super) fn path_arguments(mounted: &Mounted, extractors: &[Extractor]) -> Vec<(String, Schema)> {
    let values = mounted.operation.0.definition().values();
    let mut entries: Vec<_> = values
        .map(|(name, own)| (name.clone(), own.clone()))
        .collect();
    let Some(extractor) = extractors.iter().find(|own| own.place == Place::Path) else {
        return entries;
    };
    let names = mounted.parameters.iter();
    let mut tree = Node::from_path(
        names
            .clone()
            .map(|name| (name.clone(), SAMPLE_ID.to_owned())),
    );
    for (name, source) in names.zip(mounted.route.0.plan.sources.iter().flatten()) {
        let wanted = (extractor.typed.decoder).describe(&mut tree, &[Step::Member(name.clone())]);
        if let plan::Source::Value(index) = source
            && let (_, written) = &mut entries[*index]
            && *written == Schema::of(written.kind.clone())
            && wanted.is_found
            && wanted.schema.kind != Kind::Any
        {
            *written = Schema {
                optional: false,
                ..wanted.schema
            };
        }
    }
    entries
}

/// The finding for an operation without `input`, if its calls fail without one.
pub(super) fn missing_input(mounted: &Mounted, extractors: &[Extractor]) -> Option<Note> {
    let needs_some = |extractor: &Extractor| {
        let lacks_body = extractor.place == Place::Body && !mounted.route.0.plan.has_body;
        match extractor.typed.if_absent {
            _ if extractor.place == Place::Path => false,
            IfAbsent::Refused if lacks_body => true,
            IfAbsent::Refused | IfAbsent::Error => Arguments::of(mounted, extractor).has_required(),
            IfAbsent::Accepted => false,
        }
    };
    let problem = "the handler needs arguments that the catalog does not give it, so every call would be refused";
    (has_no_input(mounted) && extractors.iter().any(needs_some))
        .then(|| Note::mismatch("", problem).help("paste the block at the end of this report"))
}
