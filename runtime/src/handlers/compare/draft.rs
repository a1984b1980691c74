//! Writes the catalog's entries from the handlers' types, so that nobody retypes a struct.

use std::collections::{BTreeMap, HashSet};

use toolroute_model::definition::{CatalogDefinition, OPERATION_KEY, OperationDefinition};
use toolroute_model::output::NOTE;
use toolroute_model::schema::{Kind, Place, Schema, Types};
use toolroute_model::yaml::{self, Keys, Yaml, prose};

use super::arguments::{Arguments, has_no_input, path_arguments};
use super::extractor::Extractor;
use crate::generated::operation::Operation;
use crate::handlers::decode::Wanted;
use crate::handlers::derived::{self, Derived, DerivedSchema, Purpose};
use crate::handlers::record::answer::Answer;
use crate::handlers::record::signature::Handler;
use crate::handlers::request::Mounted;

/// An operation that has no `input` but for its path.
struct Bare {
    mounted: Mounted,
    extractors: Vec<Extractor>,
    /// `None` if it has an `output` already.
    answer: Option<Answer>,
}

/// The YAML for each operation that has only a route, and for the types that it then needs.
pub(crate) fn draft(
    catalog: &CatalogDefinition,
    handled: &[(Operation, &Handler)],
) -> Option<String> {
    let bare: Vec<_> = (handled.iter())
        .filter_map(|(operation, handler)| Bare::new(*operation, handler))
        .collect();
    let requests = bare.iter().flat_map(Bare::readers);
    let requests: Vec<_> = requests.filter_map(|own| own.parameter.schema).collect();
    let answers: Vec<_> = bare.iter().filter_map(|own| own.answer?.schema).collect();
    let inputs = read(&requests, Purpose::Input, &catalog.types, HashSet::new());
    let taken = inputs.types.keys().cloned().collect();
    let outputs = read(&answers, Purpose::Output, &catalog.types, taken);

    let mut written = Written::default();
    let (mut request_schemas, mut answer_schemas) = (inputs.schemas.iter(), outputs.schemas.iter());
    for operation in &bare {
        let arguments = operation.readers().map(|extractor| {
            let derived = extractor
                .parameter
                .schema
                .and_then(|_| request_schemas.next());
            let wanted =
                derived.map_or_else(|| extractor.describe(), |own| Wanted::of(own.clone()));
            Arguments::new(&operation.mounted, extractor, wanted, &inputs.types)
        });
        let arguments: Vec<_> = arguments.collect();
        let output = operation.answer.and_then(|answer| match answer.schema {
            Some(_) => answer_schemas
                .next()
                .cloned()
                .filter(|own| can_be_output(own, &outputs.types)),
            None => generated_output(answer, &catalog.types),
        });
        written.add(operation, catalog, &arguments, output);
    }
    written.finish(&catalog.types, [&inputs, &outputs])
}

/// Reads the schemas so that a type has the name of one of the catalog's `own` only if it is the same.
fn read(
    roots: &[DerivedSchema],
    purpose: Purpose,
    own: &Types,
    mut reserved: HashSet<String>,
) -> Derived {
    // The checker fills in the type of listed values, and the reader leaves it out.
    fn comparable(schema: &Schema) -> String {
        fn strip(schema: &mut Schema) {
            if !schema.listed().is_empty() {
                schema.kind = Kind::Any;
            }
            let boxed = schema
                .items
                .iter_mut()
                .chain(&mut schema.additional_properties);
            (schema.properties.values_mut().chain(boxed.map(Box::as_mut)))
                .chain(schema.one_of.iter_mut().chain(&mut schema.any_of))
                .for_each(strip);
        }
        let mut schema = schema.clone();
        strip(&mut schema);
        yaml::schema(&schema).entry("")
    }
    loop {
        let read = derived::read(roots, purpose, &reserved);
        let differs = |(name, schema): &(&String, &Schema)| {
            (own.get(*name)).is_some_and(|own| comparable(own) != comparable(schema))
        };
        let before = reserved.len();
        reserved.extend(
            read.types
                .iter()
                .filter(differs)
                .map(|(name, _)| name.clone()),
        );
        if reserved.len() == before {
            return read;
        }
    }
}

fn can_be_output(schema: &Schema, types: &Types) -> bool {
    let resolved = schema.resolve(types);
    !resolved.says_nothing() && !resolved.properties.contains_key(NOTE)
}

/// The catalog's own name for an answer in generated types, if it has one.
fn generated_output(answer: Answer, types: &Types) -> Option<Schema> {
    let described = answer.generated?();
    let mut is_named = described.types.is_none_or(|own| std::ptr::eq(own, types));
    (described.schema).walk(&mut |inner| is_named &= inner.properties.is_empty());
    Some(described.schema).filter(|schema| is_named && can_be_output(schema, types))
}

impl Bare {
    fn new(operation: Operation, handler: &Handler) -> Option<Self> {
        let mounted = Mounted::new(operation, operation.routes().next()?, None);
        let definition = operation.0.definition();
        let parameters = handler.parameters.iter().flatten();
        (has_no_input(&mounted) && definition.unchecked.is_none()).then(|| Self {
            extractors: parameters
                .filter_map(|&own| Extractor::new(own, &mounted))
                .collect(),
            answer: handler.answer.filter(|_| definition.output.is_none()),
            mounted,
        })
    }

    /// The extractors of the query and the body.
    fn readers(&self) -> impl Iterator<Item = &Extractor> {
        self.extractors
            .iter()
            .filter(|own| own.place != Place::Path)
    }
}

#[derive(Default)]
struct Written {
    operations: Vec<String>,
    /// The named types that they use directly.
    names: Vec<String>,
}

impl Written {
    fn add(
        &mut self,
        operation: &Bare,
        catalog: &CatalogDefinition,
        arguments: &[Arguments],
        output: Option<Schema>,
    ) {
        let definition = operation.mounted.operation.0.definition();
        let encoding = arguments.iter().find_map(|own| own.encoding);
        let added = arguments.iter().flat_map(|own| own.entries.iter().cloned());
        let added: Vec<_> = added.collect();
        if added.is_empty() && encoding.is_none() && output.is_none() {
            return;
        }
        let mut input = Schema::of(Kind::Object);
        input.properties = path_arguments(&operation.mounted, &operation.extractors)
            .into_iter()
            .chain(added)
            .collect();
        input.properties.shift_remove(OPERATION_KEY);
        for schema in [&input].into_iter().chain(&output) {
            self.names
                .extend(schema.references().into_iter().map(str::to_owned));
        }
        let is_whole = has_no_other_key(definition, catalog);
        let mut keys = Keys::default();
        keys.add(
            "description",
            is_whole.then(|| prose(&definition.description)),
        );
        keys.add(
            "sensitivity",
            is_whole.then(|| Yaml::text(definition.sensitivity)),
        );
        keys.add("encoding", encoding.map(Yaml::text));
        keys.add("input", yaml::properties(&input));
        keys.add("output", output.as_ref().map(yaml::schema));
        keys.add(
            "rest",
            definition.rest.first().filter(|_| is_whole).map(Yaml::text),
        );
        let mut comments = Vec::new();
        if !is_whole {
            comments.push("Keep this operation's other keys.".to_owned());
        }
        if arguments.iter().any(|own| own.is_partial) {
            comments.push(
                "`Deserialize` does not show all fields. Derive `JsonSchema`, or add the others."
                    .to_owned(),
            );
        }
        self.operations
            .push(entry(&comments, &definition.name, &Yaml::Block(keys.0)));
    }

    fn finish(mut self, known: &Types, read: [&Derived; 2]) -> Option<String> {
        let mut types = BTreeMap::new();
        while let Some(name) = self.names.pop() {
            let found = read
                .iter()
                .find_map(|own| Some((own, own.types.get_full(&name)?)));
            if let Some((derived, (index, _, schema))) = found
                && !known.contains_key(&name)
                && !types.contains_key(&name)
            {
                self.names
                    .extend(schema.references().into_iter().map(str::to_owned));
                types.insert(
                    name.clone(),
                    entry(&derived.comments[index], &name, &yaml::schema(schema)),
                );
            }
        }
        let mut text = String::new();
        if !types.is_empty() {
            text = format!(
                "types:\n{}\n",
                Vec::from_iter(types.into_values()).join("\n")
            );
        }
        (!self.operations.is_empty()).then(|| text + "operations:\n" + &self.operations.join("\n"))
    }
}

/// Whether the entry can be written whole. Who may call an operation is not in its definition, so with `scopes` none can.
fn has_no_other_key(definition: &OperationDefinition, catalog: &CatalogDefinition) -> bool {
    let bare = OperationDefinition {
        name: definition.name.clone(),
        description: definition.description.clone(),
        sensitivity: definition.sensitivity,
        rest: definition.rest.clone(),
        input: definition.input.clone(),
        supplied: definition.supplied.clone(),
        ..OperationDefinition::default()
    };
    catalog.scopes.is_empty() && *definition == bare
}

fn entry(comments: &[String], name: &str, value: &Yaml) -> String {
    let mut text = String::new();
    value.write_commented(comments, name, &mut text);
    text
}
