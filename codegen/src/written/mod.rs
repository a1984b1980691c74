//! The catalog as written: its keys, their shapes and their positions.
//!
//! These types read the file and, through `schemars`, describe it to editors.
//! Their doc comments are what an editor shows.

#[cfg(feature = "editor-schema")]
mod editor;
mod hints;
mod read;
mod section;

#[cfg(feature = "editor-schema")]
pub use editor::editor_schema;
pub use hints::missing_key;
pub use read::{Field, FromYaml, Map, Spanned};
pub use section::Positions;
use section::{either, section};
use toolroute_model::definition::{Approval, Encoding, Idempotency, Sensitivity};
use toolroute_model::format::Format;
use toolroute_model::number::Number;
use toolroute_model::schema::{Place, Style};

use crate::yaml::Node;

section! {
    /// The operations of a REST API that an AI agent may use.
    pub struct CatalogFile as "a catalog", requires ["version", "name"] {
        /// The format's version: 1.
        "version" version: u64,
        /// The name that `toolroute::catalog!` includes, and the MCP server's name.
        "name" name: String,
        /// Becomes the MCP server's instructions.
        "description" description: String,
        /// With `false`, start-up does not check that each handler reads what its operation sends.
        "check_handlers" check_handlers: bool,
        /// What a model may see of an error beside the usual members, for any operation that does not say.
        "error_output" error_output: SchemaForm,
        /// Cuts a longer result of any operation that has no budget of its own.
        "max_result_bytes" max_result_bytes: u64,
        /// The response headers that a model is shown, for any operation that does not name its own.
        "response_headers" response_headers: Vec<Spanned<String>>,
        /// The kinds of API key, and the ids that each carries.
        "scopes" scopes: Map<Vec<Spanned<String>>>,
        /// Files whose types, operations and ceremonies are part of this catalog. A path starts at this file's folder.
        "include" include: Vec<Spanned<String>>,
        /// Named schemas.
        "types" types: Map<SchemaForm>,
        /// The tools, by name.
        "operations" operations: Map<Operation>,
        /// Routes that can never be tools.
        "ceremonies" ceremonies: Map<Ceremony>,
    }
}

section! {
    /// A file that a catalog's `include` names.
    pub struct IncludedFile as "an included file", requires [] {
        "types" types: Map<SchemaForm>,
        "operations" operations: Map<Operation>,
        "ceremonies" ceremonies: Map<Ceremony>,
    }
}

section! {
    /// One tool, and the REST route that it calls.
    pub struct Operation as "an operation", requires ["description", "sensitivity", "rest"] {
        /// A short name for people.
        "title" title: String,
        /// What the model reads to choose this tool.
        "description" description: String,
        /// `read`, `write`, or `destructive` if it may lose data.
        "sensitivity" sensitivity: Keyword<Sensitivity>,
        /// Whether it reaches outside the API.
        "external" external: bool,
        /// `key` adds the argument `operation_key`, which the ledger honours; with `own_key` the API does. `natural` says that it is safe to repeat.
        "idempotency" idempotency: Keyword<Idempotency>,
        /// `required` makes each call wait for a person; `when` makes only some wait. `client` leaves the asking to the client's own prompt.
        "approval" approval: ApprovalForm,
        /// Makes the ledger refuse a second call with the same effect, whatever its key.
        "same_effect" same_effect: SameEffect,
        /// The arguments by name, or the name of an object type.
        "input" input: Input,
        /// `METHOD /path`, or a route or `deny CODE` for each scope.
        "rest" rest: Rest,
        /// The scopes that may call a single route.
        "only" only: Vec<Spanned<String>>,
        /// How the body is encoded.
        "encoding" encoding: Keyword<Encoding>,
        /// The body's media type, where it is not the encoding's usual one.
        "content_type" content_type: String,
        /// JSON Pointers to remove from the response; `*` stands for each element.
        "redact" redact: Vec<Spanned<String>>,
        /// The schema of a successful answer. An agent sees only the members that it declares.
        "output" output: SchemaForm,
        /// What a model may see of an error, beside `code`, `message`, `error`, `errors`, `violations` and RFC 9457's members.
        "error_output" error_output: SchemaForm,
        /// Cuts a longer result, between the items of its largest array or at the end of its longest text.
        "max_result_bytes" max_result_bytes: u64,
        /// The response headers that a model is shown, in place of the usual five; `[]` for none.
        "response_headers" response_headers: Vec<Spanned<String>>,
        /// With `false`, it is no tool: it is in no list and no search, and only another tool's `calls` can reach it.
        "listed" listed: bool,
        /// The operations that its handler may send through `toolroute::Calls`.
        "calls" calls: Vec<Spanned<String>>,
        /// For work that goes on after the answer: how toolroute finds out that it has ended.
        "job" job: Job,
        /// Replaces the endpoint's time for a call of this tool, as in `5m`.
        "timeout" timeout: String,
        /// A name by which a server can offer some tools only.
        "group" group: String,
        /// Further words by which a search finds this tool. A model does not see them.
        "keywords" keywords: Vec<String>,
        /// Tells the model that the tool is deprecated: `true`, or a sentence that says what to use instead.
        "deprecated" deprecated: Deprecated,
        /// Why this is a tool although it looks like a ceremony or takes a secret.
        "reviewed" reviewed: String,
        /// Exempts the handler, or some arguments, from `check_handlers`, and says why.
        "unchecked" unchecked: Unchecked,
    }
}

section! {
    /// Approval for some calls only.
    pub struct ConditionalApproval as "`approval`", requires ["when"] {
        /// A schema for each argument, all of which must fit; or a list of such maps, of which one must. An absent or null argument fits.
        "when" when: Conditions,
        /// Leaves the asking to the client's own prompt, as `approval: client` does.
        "client" client: bool,
    }
}

section! {
    /// How to follow the work that an operation starts.
    pub struct Job as "`job`", requires ["status", "done"] {
        /// The `read` operation that tells how the job stands.
        "status" status: String,
        /// A JSON Pointer into the first answer for each argument of `status`. A required one that is left out is taken from this operation's argument of that name.
        "arguments" arguments: Map<Spanned<String>>,
        /// A schema for each of some members of the status, by name or JSON Pointer, all of which must fit; or a list of such maps, of which one must. An absent member does not fit.
        "done" done: Conditions,
        /// The same, for a job that has failed.
        "failed" failed: Conditions,
        /// How long a call waits for the job to end: `25s` by default.
        "wait" wait: String,
    }
}

section! {
    /// What makes two calls one effect.
    pub struct SameEffect as "`same_effect`", requires ["arguments", "within"] {
        /// The arguments that say what the call does. Leave out free text.
        "arguments" arguments: Vec<Spanned<String>>,
        /// How long after a call has completed its duplicates are refused, as in `10m`. The units are `s`, `m`, `h` and `d`.
        "within" within: String,
    }
}

section! {
    /// Routes that need a person, and can never be tools.
    pub struct Ceremony as "a ceremony", requires ["reason", "routes"] {
        /// Why no agent may call them.
        "reason" reason: String,
        /// `METHOD /path`. The method may be `ANY`, and the path may end in `/**`.
        "routes" routes: Vec<Spanned<String>>,
    }
}

section! {
    /// A value's type and constraints, in JSON Schema's keywords.
    pub struct Schema as "a schema", requires [] {
        /// `string`, `integer`, `number`, `boolean`, `array`, `object`, `bytes`, `any` or a name under `types`.
        "type" kind: String,
        /// On a named type: your own Rust type for its values, as in `crate::OrderId` or `uuid::Uuid`.
        "rust" rust: String,
        /// What the model reads about the value.
        "description" description: String,
        /// The property may be left out.
        "optional" optional: bool,
        /// The value may be null.
        "nullable" nullable: bool,
        /// Keeps the value out of `Debug`, logs, error messages and audit records.
        "private" private: bool,
        /// In an `output`: the property is left out unless a call names it in `include`.
        "on_request" on_request: bool,
        /// Filled in, and sent, when the property is left out.
        "default" default: Verbatim,
        /// Valid values, for the model and the test kit.
        "examples" examples: Vec<Verbatim>,
        /// The values that are allowed.
        "enum" values: Vec<Verbatim>,
        /// The one value that is allowed.
        "const" constant: Verbatim,
        /// A format, which is enforced.
        "format" format: Keyword<Format>,
        /// An ECMA-262 regular expression, without lookaround or backreferences.
        "pattern" pattern: String,
        /// The fewest characters.
        "minLength" min_length: u64,
        /// The most characters.
        "maxLength" max_length: u64,
        /// The least value.
        "minimum" minimum: Bound,
        /// The greatest value.
        "maximum" maximum: Bound,
        /// The value must be greater than this.
        "exclusiveMinimum" exclusive_minimum: Bound,
        /// The value must be less than this.
        "exclusiveMaximum" exclusive_maximum: Bound,
        /// The value must be a multiple of this.
        "multipleOf" multiple_of: Bound,
        /// The schema of each element.
        "items" items: SchemaForm,
        /// The fewest elements.
        "minItems" min_items: u64,
        /// The most elements.
        "maxItems" max_items: u64,
        /// No two elements may be equal.
        "uniqueItems" unique_items: bool,
        /// An object's properties. Each is required unless it has `optional` or a `default`.
        "properties" properties: Map<SchemaForm>,
        /// Opens the object to other properties: `true`, or their schema.
        "additionalProperties" additional_properties: Additional,
        /// The fewest properties.
        "minProperties" min_properties: u64,
        /// The most properties.
        "maxProperties" max_properties: u64,
        /// The value must fit exactly one of these.
        "oneOf" one_of: Vec<SchemaForm>,
        /// The value must fit at least one of these.
        "anyOf" any_of: Vec<SchemaForm>,
        /// Where an argument travels.
        "in" place: Keyword<Place>,
        /// An argument's name on the wire.
        "wire" wire: String,
        /// How an array or an object is written in a query or a form, as in OpenAPI.
        "style" style: Keyword<Style>,
        /// Whether each element gets a pair of its own, as in OpenAPI.
        "explode" explode: bool,
        /// A value that is always sent, and is no argument.
        "fixed" fixed: Verbatim,
        /// `key.ID`: an id of the caller's key, which is sent and is no argument.
        "from" from: String,
        /// This value is the media type of that part of a multipart body, and no part itself.
        "contentTypeOf" content_type_of: String,
        /// This value is the file name of that part of a multipart body, and no part itself.
        "filenameOf" filename_of: String,
    }
}

either! {
    /// A type's name, or a schema.
    pub enum SchemaForm { Word(Spanned<String>), Keys(Box<Schema>) }
}

either! {
    /// The name of an object type, or the arguments by name.
    pub enum Input { Type(String), Arguments(Map<SchemaForm>) }
}

either! {
    /// One route, or a route or `deny CODE` for each scope.
    pub enum Rest { Single(String), PerScope(Map<Spanned<String>>) }
}

either! {
    /// The reason for exempting the whole handler, or a reason for each exempted argument.
    pub enum Unchecked { Handler(String), Arguments(Map<Spanned<String>>) }
}

either! {
    /// `required`, `client`, `none`, or the conditions under which a call needs approval.
    pub enum ApprovalForm { Word(Keyword<Approval>), Conditional(ConditionalApproval) }
}

impl ApprovalForm {
    /// Who asks the person, if a call needs approval.
    pub fn word(&self) -> Approval {
        match self {
            Self::Word(word) => word.0,
            Self::Conditional(approval) if approval.client.is_true() => Approval::Client,
            Self::Conditional(_) => Approval::Required,
        }
    }
}

/// A schema for each of some arguments, or a list of such maps.
#[cfg_attr(
    feature = "editor-schema",
    derive(schemars::JsonSchema),
    schemars(untagged, inline)
)]
pub enum Conditions {
    One(Map<Schema>),
    Any(Vec<Map<Schema>>),
}

impl Conditions {
    /// The maps, of which a call must fit one.
    pub fn maps(&self) -> &[Map<Schema>] {
        match self {
            Self::One(map) => std::slice::from_ref(map),
            Self::Any(maps) => maps,
        }
    }
}

impl FromYaml for Conditions {
    fn from_yaml(node: &Node, diagnostics: &mut crate::diagnostic::Diagnostics) -> Option<Self> {
        match node.value {
            crate::yaml::Value::Sequence(_) => Vec::from_yaml(node, diagnostics).map(Self::Any),
            _ => Map::from_yaml(node, diagnostics).map(Self::One),
        }
    }
}

/// Whether an object has other properties, or their schema.
#[cfg_attr(
    feature = "editor-schema",
    derive(schemars::JsonSchema),
    schemars(untagged, inline)
)]
pub enum Additional {
    Flag(bool),
    Schema(SchemaForm),
}

/// Whether a tool is deprecated, or what to use instead.
#[cfg_attr(
    feature = "editor-schema",
    derive(schemars::JsonSchema),
    schemars(untagged, inline)
)]
pub enum Deprecated {
    Flag(bool),
    Advice(String),
}

impl Deprecated {
    /// `None` if the tool is not deprecated, and empty if there is no advice.
    pub fn advice(&self) -> Option<String> {
        match self {
            Self::Flag(is_deprecated) => is_deprecated.then(String::new),
            Self::Advice(advice) => Some(advice.trim().to_owned()),
        }
    }
}

impl FromYaml for Deprecated {
    fn from_yaml(node: &Node, diagnostics: &mut crate::diagnostic::Diagnostics) -> Option<Self> {
        // Whoever writes `no` does not mean it as advice.
        let flags = ["", "true", "false", "yes", "no", "on", "off"];
        match node.scalar() {
            Some(crate::yaml::Scalar::Text(text)) if !flags.contains(&&*text.to_lowercase()) => {
                Some(Self::Advice(text.to_owned()))
            }
            _ => bool::from_yaml(node, diagnostics).map(Self::Flag),
        }
    }
}

/// One of the words of a model enum.
#[derive(Clone, Copy)]
pub struct Keyword<T>(pub T);

impl SchemaForm {
    /// The schema's keys, unless it is a bare word.
    pub fn keys(&self) -> Option<&Schema> {
        match self {
            Self::Word(_) => None,
            Self::Keys(schema) => Some(schema),
        }
    }
}

/// A number that constrains another.
pub struct Bound(pub Number);

/// A value of any type, which is read once its schema is known.
pub struct Verbatim(pub Node);

impl std::ops::Deref for Verbatim {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.0
    }
}
