//! Decides the Rust type of each schema, and names the types that need a name.

use std::collections::HashMap;

use heck::ToShoutySnakeCase;
use toolroute_model::definition::OPERATION_KEY;
use toolroute_model::format::Format;
use toolroute_model::schema::{Kind, Schema, Types};

use crate::checked::{Catalog, Operation};
use crate::graph::Components;
use crate::names::{self, Namespace};

#[derive(Clone)]
pub enum Type {
    /// `i64`, `u64`, `f64` or `bool`.
    Primitive(&'static str),
    String,
    Bytes,
    Any,
    /// A type of the `types` module.
    Declared(String),
    /// `Vec`, `Option`, `Box`, `Maybe` or `BTreeMap`, around another type.
    Wrapped(&'static str, Box<Type>),
}

#[derive(Clone)]
pub struct Member<'a> {
    pub name: String,
    pub description: Option<&'a str>,
    /// `None` for a variant that stands for one value.
    pub of: Option<Type>,
}

pub enum Body<'a> {
    /// The second part holds an open object's other properties.
    Struct(Vec<Member<'a>>, Option<Member<'a>>),
    /// An `enum` of strings.
    Choice(Vec<String>),
    Union(Vec<Member<'a>>),
    Alias(Type),
    /// An alias that holds itself, which Rust allows only to a struct.
    Newtype(Type),
}

/// Where a type's schema is, for the runtime to find it again.
#[derive(Clone)]
pub struct Location {
    pub root: Root,
    /// Indices of [`Schema::children`].
    pub steps: Vec<usize>,
}

#[derive(Clone)]
pub enum Root {
    /// The name of the operation's static.
    Operation(String),
    /// An index of the catalog's types.
    Type(usize),
}

pub struct Declaration<'a> {
    pub name: String,
    pub description: Option<&'a str>,
    pub location: Location,
    pub body: Body<'a>,
}

pub struct Request<'a> {
    pub name: String,
    pub variant: String,
    /// The static that holds the operation's definition.
    pub constant: String,
    pub fields: Vec<Member<'a>>,
    pub others: Option<Member<'a>>,
}

pub struct Shapes<'a> {
    types: &'a Types,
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
}

impl Location {
    fn child(&self, step: usize) -> Self {
        Self {
            root: self.root.clone(),
            steps: [&self.steps[..], &[step]].concat(),
        }
    }
}

impl Type {
    fn wrap(self, wrapper: &'static str) -> Self {
        Self::Wrapped(wrapper, self.into())
    }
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

fn needs_declaration(schema: &Schema) -> bool {
    !schema.branches().is_empty()
        || is_choice(schema)
        || schema.kind == Kind::Object && !is_map(schema)
}

impl<'a> Shapes<'a> {
    pub fn new(catalog: &'a Catalog) -> Self {
        let types = &catalog.definition.types;
        let mut declared_names = Namespace::with(&["Self"]);
        let mut shapes = Self {
            types,
            type_names: declared_names.take_all(types.keys(), names::type_name, ""),
            inline_cycles: Components::new(types, |schema| {
                schema.properties.values().chain(schema.branches())
            }),
            properties: HashMap::new(),
            other_properties: HashMap::new(),
            root_names: Namespace::with(&["Call", "CallKind", "Scope", "Self"]),
            declared_names,
            requests: Vec::new(),
            declarations: Vec::new(),
        };
        let alias_cycles = Components::new(types, |schema| {
            schema
                .children()
                .filter(move |_| !needs_declaration(schema))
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
        let mut constants = Namespace::with(&["CATALOG", "OPERATIONS"]);
        for ((operation, name), variant) in catalog.operations.iter().zip(structs).zip(variants) {
            let constant = constants.take(&operation.definition.name.to_shouty_snake_case(), "_");
            let (fields, others) = shapes.request_fields(operation, &name, &constant);
            shapes.requests.push(Request {
                name,
                variant,
                constant,
                fields,
                others,
            });
        }
        shapes
    }

    fn named(&mut self, index: usize, schema: &'a Schema, holds_itself: bool) {
        let name = self.type_names[index].clone();
        let location = Location {
            root: Root::Type(index),
            steps: Vec::new(),
        };
        if needs_declaration(schema) {
            return self.declare(schema, name, location, Some(index));
        }
        let inner = self.bare(schema, &format!("{name}Item"), &location, None);
        let body = if holds_itself && schema.target(self.types).is_none() {
            Body::Newtype(inner)
        } else {
            Body::Alias(inner)
        };
        self.declarations.push(Declaration {
            name,
            description: schema.description.as_deref(),
            location,
            body,
        });
    }

    fn request_fields(
        &mut self,
        operation: &'a Operation,
        name: &str,
        constant: &str,
    ) -> (Vec<Member<'a>>, Option<Member<'a>>) {
        let input = &operation.definition.input;
        let Some(index) = operation
            .input_type
            .as_ref()
            .and_then(|name| self.types.get_index_of(name))
        else {
            let location = Location {
                root: Root::Operation(constant.to_owned()),
                steps: Vec::new(),
            };
            return self.fields(input, name, &location, None);
        };
        // The named type has declared what its properties need.
        let of = |name: &str| {
            self.properties
                .get(&(index, name))
                .cloned()
                .or((name == OPERATION_KEY).then_some(Type::String))
        };
        let types = input.properties.keys().map(|name| of(name)).collect();
        members(input, types, self.other_properties.get(&index).cloned())
    }

    /// `owner` is the named type that holds this one inline, if any does.
    fn fields(
        &mut self,
        object: &'a Schema,
        name: &str,
        location: &Location,
        owner: Option<usize>,
    ) -> (Vec<Member<'a>>, Option<Member<'a>>) {
        let mut types = Vec::new();
        for (step, (key, property)) in object.properties.iter().enumerate() {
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
        let body = if !schema.branches().is_empty() {
            Body::Union(self.variants(schema, &name, &location, owner))
        } else if is_choice(schema) {
            let values = schema
                .values
                .iter()
                .filter_map(|value| value.json().as_str());
            Body::Choice(Namespace::default().take_all(values, names::variant_name, ""))
        } else {
            let (fields, others) = self.fields(schema, &name, &location, owner);
            Body::Struct(fields, others)
        };
        self.declarations.push(Declaration {
            name,
            description: schema.description.as_deref(),
            location,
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
                description: branch.description.as_deref(),
                of,
            }
        };
        union.branches().iter().enumerate().map(variant).collect()
    }
}

fn members<'a>(
    object: &'a Schema,
    types: Vec<Option<Type>>,
    others: Option<Type>,
) -> (Vec<Member<'a>>, Option<Member<'a>>) {
    let mut taken = Namespace::default();
    let names = taken.take_all(object.properties.keys(), names::field_name, "_");
    let fields = names.into_iter().zip(object.properties.values()).zip(types);
    let others = others.map(|map| Member {
        name: taken.take("additional_properties", "_"),
        description: Some("The properties that the schema does not name."),
        of: Some(map),
    });
    (
        fields
            .map(|((name, property), of)| Member {
                name,
                description: property.description.as_deref(),
                of,
            })
            .collect(),
        others,
    )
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
