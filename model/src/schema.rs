//! A checked schema, in the catalog's own terms.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize};

use crate::format::Format;
use crate::is_default;
use crate::json::{JsonType, Literal};
use crate::number::Number;
use crate::pattern::Pattern;

/// The schemas under `types`. The checker guarantees that every name resolves,
/// and that no name reaches itself without passing an object or an array.
pub type Types = IndexMap<String, Schema>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    String,
    Integer,
    Number,
    Boolean,
    Array,
    Object,
    Bytes,
    #[default]
    Any,
    #[serde(untagged)]
    Named(String),
}

impl Kind {
    pub const BUILT_IN: &[&str] = &[
        "string", "integer", "number", "boolean", "array", "object", "bytes", "any",
    ];

    pub fn from_word(word: &str) -> Self {
        match word {
            "string" => Self::String,
            "integer" => Self::Integer,
            "number" => Self::Number,
            "boolean" => Self::Boolean,
            "array" => Self::Array,
            "object" => Self::Object,
            "bytes" => Self::Bytes,
            "any" => Self::Any,
            name => Self::Named(name.to_owned()),
        }
    }

    pub fn as_str(&self) -> &str {
        match self {
            Self::String => "string",
            Self::Integer => "integer",
            Self::Number => "number",
            Self::Boolean => "boolean",
            Self::Array => "array",
            Self::Object => "object",
            Self::Bytes => "bytes",
            Self::Any => "any",
            Self::Named(name) => name,
        }
    }

    /// The JSON type of its values, where there is just one.
    pub fn json_type(&self) -> Option<JsonType> {
        match self {
            Self::String | Self::Bytes => Some(JsonType::String),
            Self::Integer | Self::Number => Some(JsonType::Number),
            Self::Boolean => Some(JsonType::Boolean),
            Self::Array => Some(JsonType::Array),
            Self::Object => Some(JsonType::Object),
            Self::Any | Self::Named(_) => None,
        }
    }
}

crate::keyword_enum! {
    /// Where a top-level argument travels.
    pub enum Place {
        Path = "path",
        Query = "query",
        Header = "header",
        Body = "body",
        Payload = "payload",
    }
}

crate::keyword_enum! {
    #[derive(Default)]
    pub enum Style {
        #[default]
        Form = "form",
        SpaceDelimited = "spaceDelimited",
        PipeDelimited = "pipeDelimited",
        DeepObject = "deepObject",
    }
}

/// Declares a struct whose JSON form leaves out what is at its default.
macro_rules! sparse {
    ($(#[$meta:meta])* pub struct $name:ident { $($(#[$inner:meta])* pub $field:ident: $type:ty,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields, rename_all = "camelCase")]
        pub struct $name {
            $($(#[$inner])* #[serde(skip_serializing_if = "is_default")] pub $field: $type,)*
        }
    };
}
pub(crate) use sparse;

sparse! {
    pub struct Schema {
        #[serde(rename = "type")]
        pub kind: Kind,
        pub description: Option<String>,
        pub optional: bool,
        pub nullable: bool,
        pub private: bool,
        /// In an `output`: the property is shown only if the call asks for it.
        pub on_request: bool,
        #[serde(deserialize_with = "present")]
        pub default: Option<Literal>,
        pub examples: Vec<Literal>,
        #[serde(rename = "enum")]
        pub values: Vec<Literal>,
        #[serde(rename = "const", deserialize_with = "present")]
        pub constant: Option<Literal>,

        pub format: Option<Format>,
        pub pattern: Option<Pattern>,
        pub min_length: Option<u64>,
        pub max_length: Option<u64>,

        pub minimum: Option<Number>,
        pub maximum: Option<Number>,
        pub exclusive_minimum: Option<Number>,
        pub exclusive_maximum: Option<Number>,
        pub multiple_of: Option<Number>,

        pub items: Option<Box<Schema>>,
        pub min_items: Option<u64>,
        pub max_items: Option<u64>,
        pub unique_items: bool,

        pub properties: IndexMap<String, Schema>,
        pub additional_properties: Option<Box<Schema>>,
        pub min_properties: Option<u64>,
        pub max_properties: Option<u64>,

        pub one_of: Vec<Schema>,
        pub any_of: Vec<Schema>,

        #[serde(rename = "in")]
        pub place: Option<Place>,
        pub wire: Option<String>,
        pub style: Style,
        pub explode: Option<bool>,
        #[serde(deserialize_with = "present")]
        pub fixed: Option<Literal>,
        /// The id of the caller's key, without `key.`.
        pub from: Option<String>,
        /// The part of a multipart body whose media type this value gives.
        pub content_type_of: Option<String>,
        /// The part of a multipart body whose file name this value gives.
        pub filename_of: Option<String>,

        /// On a named type: published under `$defs`, being recursive or too large to repeat.
        pub shared: bool,
    }
}

/// Keeps `null` as a value, which `Option` would read as absence.
fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Literal>, D::Error> {
    Literal::deserialize(deserializer).map(Some)
}

impl Schema {
    pub fn of(kind: Kind) -> Self {
        Self {
            kind,
            ..Self::default()
        }
    }

    /// The schema that admits every value.
    pub fn any() -> &'static Self {
        static ANY: std::sync::LazyLock<Schema> = std::sync::LazyLock::new(Schema::default);
        &ANY
    }

    /// The named type that this one stands for.
    #[inline]
    pub fn target<'a>(&self, types: &'a Types) -> Option<&'a Schema> {
        match &self.kind {
            Kind::Named(name) => types.get(name),
            _ => None,
        }
    }

    /// This schema, then each named type that it stands for.
    pub fn chain<'a>(&'a self, types: &'a Types) -> impl Iterator<Item = &'a Schema> {
        std::iter::successors(Some(self), |schema| schema.target(types))
    }

    pub fn resolve<'a>(&'a self, types: &'a Types) -> &'a Schema {
        self.chain(types).last().unwrap_or(self)
    }

    pub fn is_nullable(&self, types: &Types) -> bool {
        self.chain(types).any(|schema| schema.nullable)
    }

    pub fn is_private(&self, types: &Types) -> bool {
        self.chain(types).any(|schema| schema.private)
    }

    pub fn is_required(&self) -> bool {
        !self.optional && self.default.is_none()
    }

    /// Whether the property may still be absent once defaults are filled.
    pub fn may_be_absent(&self) -> bool {
        self.optional && self.default.is_none()
    }

    /// The one value of a property that is always there and has a `const`. A generated struct has no field for it.
    pub fn implied<'a>(&'a self, types: &'a Types) -> Option<&'a Literal> {
        let constant = self.resolve(types).constant.as_ref()?;
        (!self.may_be_absent() && !self.is_nullable(types)).then_some(constant)
    }

    pub fn branches(&self) -> &[Schema] {
        if self.one_of.is_empty() {
            &self.any_of
        } else {
            &self.one_of
        }
    }

    /// The schemas that a value may have, with names resolved and unions flattened.
    pub fn alternatives<'a>(&'a self, types: &'a Types) -> Vec<&'a Schema> {
        let schema = self.resolve(types);
        match schema.branches() {
            [] => vec![schema],
            branches => branches
                .iter()
                .flat_map(|branch| branch.alternatives(types))
                .collect(),
        }
    }

    /// Whether it is `any`, with no branches and no listed values.
    pub fn says_nothing(&self) -> bool {
        self.kind == Kind::Any && self.listed().is_empty() && self.branches().is_empty()
    }

    /// The values of `const` or `enum`.
    pub fn listed(&self) -> &[Literal] {
        if self.constant.is_some() {
            self.constant.as_slice()
        } else {
            &self.values
        }
    }

    pub fn item_schema(&self) -> &Schema {
        self.items.as_deref().unwrap_or(Self::any())
    }

    /// Whether the schema says what an object's members are. One that does not
    /// is `any`, or leaves that to its branches or its listed values.
    pub fn describes_members(&self) -> bool {
        self.kind == Kind::Object
            && self.branches().is_empty()
            && (self.listed().is_empty() || !self.properties.is_empty())
    }

    /// The position of a property. For a few, comparing names is cheaper than hashing one.
    #[inline]
    pub fn property_index(&self, name: &str) -> Option<usize> {
        match self.properties.len() {
            ..=16 => self.properties.keys().position(|own| own == name),
            _ => self.properties.get_index_of(name),
        }
    }

    /// The schema of an object's member; `None` where the object is closed to it.
    pub fn member_schema(&self, name: &str) -> Option<&Schema> {
        if !self.describes_members() {
            return Some(Self::any());
        }
        self.properties
            .get(name)
            .or(self.additional_properties.as_deref())
    }

    /// The schemas written inside this one. Generated code counts on this order.
    pub fn children(&self) -> impl Iterator<Item = &Schema> {
        self.properties
            .values()
            .chain(self.additional_properties.as_deref())
            .chain(self.items.as_deref())
            .chain(self.branches())
    }

    /// Calls `visit` for this schema and for each one written inside it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Schema)) {
        visit(self);
        self.children().for_each(|child| child.walk(visit));
    }

    /// Whether `test` holds for this schema, or for one inside it or inside a type that it uses.
    pub fn reaches(&self, types: &Types, test: impl Fn(&Schema) -> bool) -> bool {
        let (mut pending, mut seen_types) = (vec![self], HashSet::new());
        while let Some(schema) = pending.pop() {
            if test(schema) {
                return true;
            }
            pending.extend(schema.children());
            let target = schema.target(types);
            pending.extend(target.filter(|_| seen_types.insert(schema.kind.as_str())));
        }
        false
    }

    /// The named types that it uses directly.
    pub fn references(&self) -> Vec<&str> {
        let mut names = Vec::new();
        self.walk(&mut |inner| {
            if let Kind::Named(name) = &inner.kind {
                names.push(name.as_str());
            }
        });
        names
    }

    pub fn wire_name<'a>(&'a self, name: &'a str) -> &'a str {
        self.wire.as_deref().unwrap_or(name)
    }

    /// OpenAPI's default: only `form` and `deepObject` explode.
    pub fn explodes(&self) -> bool {
        self.explode
            .unwrap_or(matches!(self.style, Style::Form | Style::DeepObject))
    }

    /// The range of the Rust type of an `integer`.
    pub fn integer_range(&self) -> std::ops::RangeInclusive<i128> {
        match self.format {
            Some(Format::Uint64) => 0..=u64::MAX.into(),
            _ => i64::MIN.into()..=i64::MAX.into(),
        }
    }

    /// The integers that the type and the bounds leave.
    pub fn integer_range_within_bounds(&self) -> std::ops::RangeInclusive<i128> {
        let whole = |bound: Number, round: fn(f64) -> f64| match bound {
            Number::Integer(integer) => integer,
            Number::Float(float) => round(float) as i128,
        };
        let lower = [
            self.minimum.map(|bound| whole(bound, f64::ceil)),
            self.exclusive_minimum
                .map(|bound| whole(bound, f64::floor).saturating_add(1)),
        ];
        let upper = [
            self.maximum.map(|bound| whole(bound, f64::floor)),
            self.exclusive_maximum
                .map(|bound| whole(bound, f64::ceil).saturating_sub(1)),
        ];
        let (least, most) = self.integer_range().into_inner();
        lower.into_iter().flatten().fold(least, i128::max)
            ..=upper.into_iter().flatten().fold(most, i128::min)
    }
}
