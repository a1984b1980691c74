//! Decides the Rust type of each schema, and names the types that need a name.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use heck::ToShoutySnakeCase;
use indexmap::IndexMap;
use toolroute_model::definition::OPERATION_KEY;
use toolroute_model::format::Format;
use toolroute_model::schema::{Kind, Schema, Types};

use super::declared::{Body, Declaration, Location, Member, Request, Root, Type};
use super::sizes::box_large_members;
use crate::checked::{Catalog, Operation};
use crate::graph::Components;
use crate::names::{self, Namespace};

pub struct Shapes<'a> {
    types: &'a Types,
    rust_types: &'a IndexMap<String, String>,
    type_names: Vec<String>,
    /// Types that hold one another with no `Vec` or map between them, and so need a `Box`.
    inline_cycles: Components,
    /// Each property's type, by named type, for an `input` that names one.
    properties: HashMap<(usize, &'a str), Type>,
    other_properties: HashMap<usize, Type>,
    pub root_names: Namespace,
    pub declared_names: Namespace,
    pub requests: Vec<Request<'a>>,
    pub declarations: Vec<Declaration<'a>>,
    /// The position of each declaration, by its name.
    positions: HashMap<String, usize>,
    largest_structs: HashMap<Root, usize>,
}

fn is_map(schema: &Schema) -> bool {
    schema.properties.is_empty()
        && (schema.additional_properties.is_some() || !schema.describes_members())
}

fn is_choice(schema: &Schema) -> bool {
    schema.kind == Kind::String
        && !schema.values.is_empty()
        && schema.values.iter().all(|value| !value.json().is_null())
}

/// The texts of an `enum` of strings, or of a union of single strings, each with its branch.
fn choices(schema: &Schema) -> Option<Vec<(Cow<'_, str>, Option<&Schema>)>> {
    if schema.branches().is_empty() {
        let texts = schema.values.iter().filter_map(|own| own.json().as_str());
        return is_choice(schema).then(|| texts.map(|text| (text, None)).collect());
    }
    let branches = schema.branches().iter();
    let choices = branches.map(|branch| match branch.listed() {
        [value] if !branch.nullable && branch.branches().is_empty() => {
            Some((value.json().as_str()?, Some(branch)))
        }
        _ => None,
    });
    choices.collect()
}

fn needs_declaration(schema: &Schema) -> bool {
    !schema.branches().is_empty()
        || is_choice(schema)
        || schema.kind == Kind::Object && !is_map(schema)
}

impl<'a> Shapes<'a> {
    pub fn new(catalog: &'a Catalog) -> Self {
        let types = &catalog.definition.types;
        let mut declared_names = Namespace::with(&["Self"]);
        // What a `rust` type holds is its own business, so no cycle leads through one.
        let own = (catalog.rust_types.keys()).filter_map(|name| types.get(name));
        let own: HashSet<_> = own.map(std::ptr::from_ref).collect();
        let is_own = |schema: &Schema| own.contains(&std::ptr::from_ref(schema));
        let mut shapes = Self {
            types,
            rust_types: &catalog.rust_types,
            type_names: declared_names.take_all(types.keys(), names::type_name, ""),
            inline_cycles: Components::new(types, |schema| {
                let inner = schema.properties.values().chain(schema.branches());
                inner.take(if is_own(schema) { 0 } else { usize::MAX })
            }),
            properties: HashMap::new(),
            other_properties: HashMap::new(),
            root_names: Namespace::with(&["Call", "CallKind", "Scope", "Self"]),
            declared_names,
            requests: Vec::new(),
            declarations: Vec::new(),
            positions: HashMap::new(),
            largest_structs: HashMap::new(),
        };
        let alias_cycles = Components::new(types, |schema| {
            let is_alias = !needs_declaration(schema) && !is_own(schema);
            schema.children().filter(move |_| is_alias)
        });
        for (index, schema) in types.values().enumerate() {
            shapes.named(index, schema, alias_cycles.is_recursive(index));
        }
        let operation_names = || {
            catalog
                .operations
                .iter()
                .map(|operation| &operation.definition.name)
        };
        let struct_name = |name: &str| match names::camel(name) {
            name if matches!(name.as_str(), "Call" | "CallKind" | "Scope" | "Self") => {
                name + "Request"
            }
            name => name,
        };
        let structs = shapes
            .root_names
            .take_all(operation_names(), struct_name, "");
        let variants = Namespace::default().take_all(operation_names(), names::variant_name, "");
        let mut constants = Namespace::with(&["CALL_KINDS", "CATALOG", "OPERATIONS"]);
        for ((operation, name), variant) in catalog.operations.iter().zip(structs).zip(variants) {
            let constant = constants.take(&operation.definition.name.to_shouty_snake_case(), "_");
            let fields = shapes.request_fields(operation, &name);
            shapes.requests.push(Request {
                name,
                variant,
                constant,
                fields,
            });
        }
        let names = shapes.declarations.iter().map(|own| own.name.clone());
        shapes.positions = names.zip(0..).collect();
        shapes.largest_structs = box_large_members(
            &mut shapes.declarations,
            &mut shapes.requests,
            &shapes.inline_cycles.order,
        );
        shapes
    }

    /// The Rust name of the named type at `index`.
    pub fn type_name(&self, index: usize) -> &str {
        &self.type_names[index]
    }

    pub(super) fn declaration(&self, name: &str) -> &Declaration<'a> {
        &self.declarations[self.positions[name]]
    }

    /// About how many bytes the largest struct of an operation or a named type takes.
    pub fn largest_struct(&self, root: Root) -> usize {
        self.largest_structs.get(&root).copied().unwrap_or(0)
    }

    /// How many wrappers stand around a `rust` type in `of`, if one stands there.
    pub fn wrappers_around_own(&self, of: &Type) -> Option<usize> {
        match of {
            Type::Own(_) => Some(0),
            Type::Wrapped(_, inner) => Some(1 + self.wrappers_around_own(inner)?),
            Type::Declared(name) => match &self.declaration(name).body {
                Body::Alias(target) => self.wrappers_around_own(target),
                _ => None,
            },
            _ => None,
        }
    }

    fn named(&mut self, index: usize, schema: &'a Schema, holds_itself: bool) {
        let name = self.type_names[index].clone();
        let location = Location {
            root: Root::Type(index),
            steps: Vec::new(),
        };
        let written = self.types.get_index(index).map(|(written, _)| written);
        let body = match written.and_then(|written| self.rust_types.get(written)) {
            Some(path) => Body::Alias(Type::Own(path.clone())),
            None if needs_declaration(schema) => {
                return self.declare(schema, name, location, Some(index));
            }
            None => match self.bare(schema, &format!("{name}Item"), &location, None) {
                inner if holds_itself && schema.target(self.types).is_none() => {
                    Body::Newtype(inner)
                }
                inner => Body::Alias(inner),
            },
        };
        self.declarations.push(Declaration {
            name,
            schema,
            location,
            owner: Some(index),
            body,
        });
    }

    fn request_fields(&mut self, operation: &'a Operation, name: &str) -> Vec<Member<'a>> {
        let input = &operation.definition.input;
        let Some(index) = operation
            .input_type
            .as_ref()
            .and_then(|name| self.types.get_index_of(name))
        else {
            let location = Location {
                root: Root::Operation(self.requests.len()),
                steps: Vec::new(),
            };
            return self.fields(input, name, &location, None);
        };
        // The named type has declared what its properties need.
        let of = |(name, property): (&String, &Schema)| match name.as_str() {
            // `same_effect` makes the key optional only in the operation.
            OPERATION_KEY if property.may_be_absent() => Some(Type::String.wrap("Option")),
            OPERATION_KEY => Some(Type::String),
            name => self.properties.get(&(index, name)).cloned(),
        };
        let types = input.properties.iter().map(of).collect();
        members(input, types, self.other_properties.get(&index).cloned())
    }

    /// `owner` is the named type that holds this one inline, if any does.
    fn fields(
        &mut self,
        object: &'a Schema,
        name: &str,
        location: &Location,
        owner: Option<usize>,
    ) -> Vec<Member<'a>> {
        let mut types = Vec::new();
        for (step, (key, property)) in object.properties.iter().enumerate() {
            if property.implied(self.types).is_some() {
                types.push(None);
                continue;
            }
            let bare = self.bare(
                property,
                &format!("{name}{}", names::camel(key)),
                &location.child(step),
                owner,
            );
            let of = match (property.may_be_absent(), property.is_nullable(self.types)) {
                (true, true) => bare.wrap("Maybe"),
                (false, false) => bare,
                _ => bare.wrap("Option"),
            };
            if let (Root::Type(index), []) = (&location.root, &location.steps[..]) {
                self.properties.insert((*index, key), of.clone());
            }
            types.push(Some(of));
        }
        let others = object
            .additional_properties
            .is_some()
            .then(|| self.map(object, &format!("{name}Value"), location));
        members(object, types, others)
    }

    fn map(&mut self, object: &'a Schema, name: &str, location: &Location) -> Type {
        let values = object
            .additional_properties
            .as_deref()
            .unwrap_or(Schema::any());
        let map = self
            .value(values, name, &location.child(object.properties.len()), None)
            .wrap("BTreeMap");
        if let (Root::Type(index), []) = (&location.root, &location.steps[..]) {
            self.other_properties.insert(*index, map.clone());
        }
        map
    }

    fn value(
        &mut self,
        schema: &'a Schema,
        name: &str,
        location: &Location,
        owner: Option<usize>,
    ) -> Type {
        let bare = self.bare(schema, name, location, owner);
        if schema.is_nullable(self.types) {
            bare.wrap("Option")
        } else {
            bare
        }
    }

    /// The type without regard to null. An inline declaration is called `name`.
    fn bare(
        &mut self,
        schema: &'a Schema,
        name: &str,
        location: &Location,
        owner: Option<usize>,
    ) -> Type {
        if needs_declaration(schema) {
            let name = self.declared_names.take(name, "");
            self.declare(schema, name.clone(), location.clone(), owner);
            return Type::Declared(name);
        }
        match &schema.kind {
            Kind::String => Type::String,
            Kind::Integer if schema.format == Some(Format::Uint64) => Type::Primitive("u64"),
            Kind::Integer => Type::Primitive("i64"),
            Kind::Number => Type::Primitive("f64"),
            Kind::Boolean => Type::Primitive("bool"),
            Kind::Bytes => Type::Bytes,
            Kind::Any => Type::Any,
            Kind::Array => self
                .value(schema.item_schema(), name, &location.child(0), None)
                .wrap("Vec"),
            Kind::Object => self.map(schema, name, location),
            Kind::Named(target) => self.types.get_index_of(target).map_or(Type::Any, |index| {
                let declared = Type::Declared(self.type_names[index].clone());
                if owner.is_some_and(|owner| self.inline_cycles.are_joined(owner, index)) {
                    declared.wrap("Box")
                } else {
                    declared
                }
            }),
        }
    }

    fn declare(
        &mut self,
        schema: &'a Schema,
        name: String,
        location: Location,
        owner: Option<usize>,
    ) {
        let body = if let Some(choices) = choices(schema) {
            let texts = choices.iter().map(|(text, _)| text);
            let names = Namespace::default().take_all(texts, names::variant_name, "");
            let variant = |(name, (_, schema))| Member {
                name,
                schema,
                of: None,
            };
            Body::Choice(names.into_iter().zip(choices).map(variant).collect())
        } else if !schema.branches().is_empty() {
            Body::Union(self.variants(schema, &name, &location, owner))
        } else {
            Body::Struct(self.fields(schema, &name, &location, owner))
        };
        self.declarations.push(Declaration {
            name,
            schema,
            location,
            owner,
            body,
        });
    }

    fn variants(
        &mut self,
        union: &'a Schema,
        name: &str,
        location: &Location,
        owner: Option<usize>,
    ) -> Vec<Member<'a>> {
        let mut taken = Namespace::default();
        let variant = |(step, branch): (usize, &'a Schema)| {
            let variant = taken.take(&branch_name(self.types, branch), "");
            let is_one_value = branch.constant.is_some() && !branch.nullable;
            let of = (!is_one_value).then(|| {
                self.value(
                    branch,
                    &format!("{name}{variant}"),
                    &location.child(step),
                    owner,
                )
            });
            Member {
                name: variant,
                schema: Some(branch),
                of,
            }
        };
        union.branches().iter().enumerate().map(variant).collect()
    }
}

/// `types` has `None` for a property that gets no field.
fn members(object: &Schema, types: Vec<Option<Type>>, others: Option<Type>) -> Vec<Member<'_>> {
    let mut taken = Namespace::default();
    let names = taken.take_all(object.properties.keys(), names::field_name, "_");
    let fields = names.into_iter().zip(object.properties.values()).zip(types);
    let fields = fields.map(|((name, property), of)| Member {
        name,
        schema: Some(property),
        of,
    });
    let others = others.map(|map| Member {
        name: taken.take("additional_properties", "_"),
        schema: None,
        of: Some(map),
    });
    (fields.filter(|field| field.of.is_some()).chain(others)).collect()
}

/// A branch is named after its type, its `const`, or the `const` of one of its properties.
fn branch_name(types: &Types, branch: &Schema) -> String {
    let tag = |schema: &Schema| match schema.listed() {
        [value] if !value.json().is_container() => Some(names::variant_name(
            &value.json().as_str().unwrap_or(value.text().into()),
        )),
        _ => None,
    };
    match &branch.kind {
        Kind::Named(name) => names::type_name(name),
        _ if !branch.branches().is_empty() => "Union".to_owned(),
        kind => (tag(branch).or_else(|| {
            branch
                .properties
                .values()
                .find_map(|property| tag(property.resolve(types)))
        }))
        .unwrap_or_else(|| names::camel(kind.as_str())),
    }
}
