//! Where an `output` disagrees with the schema of the answer.
//!
//! An `output` is an allow-list, so the answer may have further members, branches and listed
//! values. What counts is a declared member that never comes, and a value that shaping would leave out.

use std::collections::HashMap;
use std::rc::Rc;

use crate::json::{Json, JsonType};
use crate::number::Number;
use crate::schema::{Kind, Schema, Types};
use crate::tags::{Tags, tags_of};
use crate::validate::{Validator, is_among};
use crate::words;

/// Types that hold one another can be paired in very many ways, so the comparison has an end.
const MAX_PAIRS: usize = 200_000;
const MAX_DEPTH: usize = 64;
const MAX_DISAGREEMENTS: usize = 64;

#[derive(Clone, PartialEq)]
pub struct Disagreement {
    /// As in `output`, `output.title` or `output[].owner.id`.
    pub path: String,
    /// The rest of a sentence that starts with the path.
    pub problem: String,
    /// What to change in the `output`. `None` where the answer's schema says too little to judge it.
    pub fix: Option<String>,
}

/// Compares `output` with an answer that has any one of the schemas `answers`.
pub fn compare(
    (output, types): (&Schema, &Types),
    (answers, answer_types): (&[&Schema], &Types),
) -> Vec<Disagreement> {
    let mut comparison = Comparison {
        types,
        answer_types,
        known: HashMap::new(),
        depth: 0,
    };
    let mut found = Found::default();
    found.within("output", &comparison.value(output, answers));
    found.0
}

/// Each path starts at the value that was compared.
#[derive(Default)]
struct Found(Vec<Disagreement>);

impl Found {
    fn add(&mut self, path: &str, problem: impl Into<String>, fix: Option<&str>) {
        let disagreement = Disagreement {
            path: path.to_owned(),
            problem: problem.into(),
            fix: fix.map(str::to_owned),
        };
        if self.0.len() < MAX_DISAGREEMENTS && !self.0.contains(&disagreement) {
            self.0.push(disagreement);
        }
    }

    fn within(&mut self, step: &str, inner: &Self) {
        for Disagreement { path, problem, fix } in &inner.0 {
            self.add(&format!("{step}{path}"), problem, fix.as_deref());
        }
    }

    /// What is certain weighs more than any amount that cannot be judged.
    fn weight(&self) -> (usize, usize) {
        let certain = self.0.iter().filter(|own| own.fix.is_some());
        (certain.count(), self.0.len())
    }
}

const RETYPE: Option<&str> = Some("give it the answer's type");
const NULLABLE: Option<&str> = Some("add `nullable: true`");
const UNKNOWN: &str = "may be any value in the answer";

struct Comparison<'t> {
    types: &'t Types,
    answer_types: &'t Types,
    /// By the addresses of the schemas. A pair that is still being compared counts as agreeing.
    known: HashMap<Vec<usize>, Rc<Found>>,
    depth: usize,
}

impl Comparison<'_> {
    fn value(&mut self, declared: &Schema, answers: &[&Schema]) -> Found {
        let mut found = self.besides_null(declared, answers);
        if self.loses_null(declared, answers) {
            found.add("", "may be null in the answer", NULLABLE);
        }
        found
    }

    fn loses_null(&self, declared: &Schema, answers: &[&Schema]) -> bool {
        let is_null = |answer: &&Schema| {
            Validator::new(self.answer_types).fits(answer, Json::NULL)
                && !(answer.alternatives(self.answer_types).into_iter()).any(Schema::says_nothing)
        };
        answers.iter().any(is_null) && !Validator::new(self.types).fits(declared, Json::NULL)
    }

    fn besides_null(&mut self, declared: &Schema, answers: &[&Schema]) -> Found {
        let branches = declared.alternatives(self.types);
        let mut answers: Vec<_> = (answers.iter())
            .flat_map(|answer| answer.alternatives(self.answer_types))
            .filter(|answer| !is_only_null(answer))
            .collect();
        let mut seen = std::collections::HashSet::new();
        answers.retain(|answer| seen.insert(address(answer)));
        let mut found = Found::default();
        if branches.iter().copied().any(Schema::says_nothing) {
            return found;
        } else if answers.iter().copied().any(Schema::says_nothing) {
            found.add("", UNKNOWN, None);
            return found;
        }
        let is_kept = |answer: &Schema| branches.iter().any(|branch| keeps(branch, answer));
        if let Some(other) = answers.iter().find(|answer| !is_kept(answer)) {
            found.add("", self.other_type(&branches, other), RETYPE);
        }
        let mut objects = answers.clone();
        objects.retain(|answer| answer.kind == Kind::Object);
        let tags = Tags::find(&objects, self.answer_types);
        for branch in branches.iter().filter(|branch| !is_only_null(branch)) {
            let tagged = (tags.as_ref()).and_then(|tags| tags.sharing(branch, self.types));
            let partners: Vec<_> = match tagged {
                Some(tagged) if !tagged.is_empty() || branches.len() > 1 => {
                    tagged.into_iter().map(|index| objects[index]).collect()
                }
                _ => (answers.iter().copied().filter(|own| keeps(branch, own))).collect(),
            };
            if branches.len() == 1 {
                found.within("", &self.alternative(branch, &partners));
            } else if partners.is_empty() {
                let tag = tags.as_ref().map(|tags| tags.property);
                let problem = format!(
                    "has a branch {}, and the answer has none",
                    self.name(branch, tag)
                );
                found.add("", problem, Some("remove that branch"));
            } else {
                found.within("", &self.branch(branch, &partners));
            }
        }
        found
    }

    /// A branch may stand for all its partners together, or for the one that it is most like.
    fn branch(&mut self, branch: &Schema, partners: &[&Schema]) -> Rc<Found> {
        let mut best = self.alternative(branch, partners);
        for partner in partners.iter().filter(|_| partners.len() > 1) {
            if best.0.is_empty() {
                break;
            }
            let found = self.alternative(branch, &[partner]);
            if found.weight() < best.weight() {
                best = found;
            }
        }
        best
    }

    /// Compares schemas that are of one type, and no unions.
    fn alternative(&mut self, declared: &Schema, answers: &[&Schema]) -> Rc<Found> {
        let key: Vec<_> = ([&declared].into_iter().chain(answers))
            .map(|schema| address(schema))
            .collect();
        if let Some(known) = self.known.get(&key) {
            return Rc::clone(known);
        }
        let mut found = Found::default();
        if self.depth == MAX_DEPTH || self.known.len() >= MAX_PAIRS {
            found.add("", "is too large or too deep to compare", None);
            return Rc::new(found);
        }
        self.known.insert(key.clone(), Rc::default());
        self.depth += 1;
        match declared.kind {
            _ if answers.is_empty() => {}
            _ if !declared.listed().is_empty() => other_values(declared, answers, &mut found),
            Kind::Array => {
                let items: Vec<_> = answers.iter().map(|own| own.item_schema()).collect();
                found.within("[]", &self.value(declared.item_schema(), &items));
            }
            Kind::Object => self.object(declared, answers, &mut found),
            _ => {}
        }
        self.depth -= 1;
        let found = Rc::new(found);
        self.known.insert(key, Rc::clone(&found));
        found
    }

    fn object(&mut self, declared: &Schema, answers: &[&Schema], found: &mut Found) {
        for (name, member) in &declared.properties {
            let inner = self.member(name, member, declared, answers);
            found.within(&format!(".{name}"), &inner);
        }
        let Some(others) = declared.additional_properties.as_deref() else {
            return;
        };
        let undeclared = answers.iter().flat_map(|answer| {
            let properties = answer.properties.iter();
            let properties =
                properties.filter(|(name, _)| !declared.properties.contains_key(*name));
            (properties.map(|(_, schema)| schema)).chain(answer.additional_properties.as_deref())
        });
        found.within(".*", &self.value(others, &Vec::from_iter(undeclared)));
    }

    fn member(
        &mut self,
        name: &str,
        member: &Schema,
        object: &Schema,
        answers: &[&Schema],
    ) -> Found {
        let sources: Vec<_> = (answers.iter())
            .filter_map(|answer| answer.properties.get(name))
            .collect();
        if sources.is_empty() {
            let mut found = Found::default();
            match answers
                .iter()
                .any(|answer| answer.member_schema(name).is_some())
            {
                true => found.add(
                    "",
                    "is not named by the answer, which may have any member",
                    None,
                ),
                false => {
                    let (hint, fix) = self.whereabouts(name, member, object, answers);
                    found.add("", format!("is not in the answer{hint}"), Some(&fix));
                }
            }
            return found;
        }
        let mut found = self.besides_null(member, &sources);
        // schemars and utoipa call an `Option` nullable even if it is left out whenever it is `None`.
        let mut stated = sources.clone();
        stated.retain(|source| member.is_required() || !source.may_be_absent());
        if self.loses_null(member, &stated) {
            found.add("", "may be null in the answer", NULLABLE);
        }
        // utoipa calls no `Option` required, and many specifications call nothing so.
        let may_lack = |answer: &&Schema| match answer.properties.get(name) {
            Some(own) => {
                own.may_be_absent()
                    && !Validator::new(self.answer_types).fits(own, Json::NULL)
                    && answer.properties.values().any(Schema::is_required)
            }
            None => true,
        };
        if member.is_required() && answers.iter().any(may_lack) {
            found.add(
                "",
                "may be absent from the answer",
                Some("add `optional: true`"),
            );
        }
        found
    }

    /// Where a member that the answer lacks has probably gone, and the fix.
    fn whereabouts(
        &self,
        name: &str,
        member: &Schema,
        object: &Schema,
        answers: &[&Schema],
    ) -> (String, String) {
        let undeclared = || {
            let all = answers.iter().flat_map(|answer| &answer.properties);
            all.filter(|(own, _)| !object.properties.contains_key(*own))
        };
        let holds_it = |schema: &Schema| {
            schema
                .resolve(self.answer_types)
                .properties
                .contains_key(name)
        };
        let inner = &member.resolve(self.types).properties;
        let is_outside = |inner: &String| undeclared().any(|(own, _)| own == inner);
        if let Some(near) = words::closest(name, undeclared().map(|(own, _)| own)) {
            (
                format!(", whose nearest member is `{near}`"),
                format!("rename it to `{near}`"),
            )
        } else if let Some((holder, _)) = undeclared().find(|(_, schema)| holds_it(schema)) {
            (
                format!(", which has it inside `{holder}`"),
                format!("move it into an object `{holder}`"),
            )
        } else if !inner.is_empty() && inner.keys().all(is_outside) {
            (
                ", which has its members one level up".to_owned(),
                "put its members in its place".to_owned(),
            )
        } else {
            (String::new(), "remove it".to_owned())
        }
    }

    fn other_type(&self, branches: &[&Schema], answer: &Schema) -> String {
        let mut nouns: Vec<_> = branches.iter().map(|branch| noun(branch)).collect();
        nouns.dedup();
        let is_declared = |inner: &Schema| {
            let inner = inner.resolve(self.answer_types);
            inner.kind == Kind::Array && branches.iter().any(|branch| keeps(branch, inner))
        };
        let holder = (answer.properties.iter()).find(|(_, inner)| is_declared(inner));
        let hint = holder.map(|(name, _)| format!(", with an array in `{name}`"));
        let (declared, found) = (words::join(nouns, "or"), noun(answer));
        format!(
            "is {declared}, and the answer has {found} there{}",
            hint.unwrap_or_default()
        )
    }

    fn name(&self, branch: &Schema, tag: Option<&str>) -> String {
        match tag.and_then(|tag| Some((tag, tags_of(branch, tag, self.types)?))) {
            Some((tag, values)) => {
                let values = words::list(values.iter().map(|value| value.text()), "or");
                format!("whose `{tag}` is {values}")
            }
            None => format!("that is {}", noun(branch)),
        }
    }
}

/// Shaping keeps a value that is not listed, so only lists that share no value disagree.
fn other_values(declared: &Schema, answers: &[&Schema], found: &mut Found) {
    let theirs = || answers.iter().flat_map(|answer| answer.listed());
    if answers.iter().all(|answer| !answer.listed().is_empty())
        && !theirs().any(|value| is_among(declared.listed(), value.json()))
    {
        let theirs = words::list(theirs().map(|value| value.text()), "or");
        let problem = format!("lists no value of the answer, which has {theirs} there");
        found.add("", problem, Some("list the answer's values"));
    }
}

fn address(schema: &Schema) -> usize {
    std::ptr::from_ref(schema).addr()
}

fn is_only_null(schema: &Schema) -> bool {
    matches!(schema.listed(), [only] if only.json().is_null())
}

/// A list of values need not state its type.
fn kind_of(schema: &Schema) -> Kind {
    let mut values = schema.listed().iter().map(|value| value.json());
    match values
        .clone()
        .find(|value| !value.is_null())
        .map(Json::json_type)
    {
        _ if schema.kind != Kind::Any => schema.kind.clone(),
        Some(JsonType::Number)
            if values.all(|own| own.is_null() || Number::is_plain_integer(own.text())) =>
        {
            Kind::Integer
        }
        Some(JsonType::Number) => Kind::Number,
        Some(JsonType::String) => Kind::String,
        Some(JsonType::Boolean) => Kind::Boolean,
        Some(JsonType::Array) => Kind::Array,
        Some(JsonType::Object) => Kind::Object,
        Some(JsonType::Null) | None => Kind::Any,
    }
}

/// Whether a value of `answer` has the type that `declared` keeps.
fn keeps(declared: &Schema, answer: &Schema) -> bool {
    match (&declared.kind, kind_of(answer)) {
        _ if is_only_null(declared) => false,
        (Kind::Any, _) => true,
        (Kind::Integer, Kind::Number) => false,
        (declared, answer) => declared.json_type() == answer.json_type(),
    }
}

fn noun(schema: &Schema) -> String {
    match kind_of(schema) {
        Kind::Any => "null".to_owned(),
        Kind::Bytes => "a string".to_owned(),
        kind @ (Kind::Integer | Kind::Array | Kind::Object) => format!("an {}", kind.as_str()),
        kind => format!("a {}", kind.as_str()),
    }
}
