//! Rust types and their declarations, as data.

use toolroute_model::schema::Schema;

#[derive(Clone)]
pub enum Type {
    /// `i64`, `u64`, `f64` or `bool`.
    Primitive(&'static str),
    String,
    Bytes,
    Any,
    /// A type of the `types` module.
    Declared(String),
    /// The `rust` of a named type.
    Own(String),
    /// `Vec`, `Option`, `Box`, `Maybe` or `BTreeMap`, around another type.
    Wrapped(&'static str, Box<Type>),
}

impl Type {
    pub(super) fn wrap(self, wrapper: &'static str) -> Self {
        Self::Wrapped(wrapper, self.into())
    }
}

/// A field or a variant.
#[derive(Clone)]
pub struct Member<'a> {
    pub name: String,
    /// `None` for an open object's map, and for a value of `enum`.
    pub schema: Option<&'a Schema>,
    /// `None` for a variant that stands for one value.
    pub of: Option<Type>,
}

pub enum Body<'a> {
    /// An open object's last field holds its other properties.
    Struct(Vec<Member<'a>>),
    /// An enum of strings.
    Choice(Vec<Member<'a>>),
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

impl Location {
    pub(super) fn child(&self, step: usize) -> Self {
        Self {
            root: self.root,
            steps: [&self.steps[..], &[step]].concat(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Root {
    /// An index of the catalog's operations.
    Operation(usize),
    /// An index of the catalog's types.
    Type(usize),
}

pub struct Declaration<'a> {
    pub name: String,
    pub schema: &'a Schema,
    pub location: Location,
    /// The named type that holds this one with no `Vec` or map between them, or that this is.
    pub owner: Option<usize>,
    pub body: Body<'a>,
}

pub struct Request<'a> {
    pub name: String,
    pub variant: String,
    /// The static that holds the operation's definition.
    pub constant: String,
    pub fields: Vec<Member<'a>>,
}
