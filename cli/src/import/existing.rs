//! The catalog that `--into` adds to.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use toolroute_codegen::__private::{Catalog, Operation, beside, load, load_with};
use toolroute_model::definition::OperationDefinition;
use toolroute_model::json_schema::Converter;
use toolroute_model::route::Route;
use toolroute_model::schema::{Kind, Schema, Types};

use super::endpoints::Endpoint;
use super::operation::Spellings;
use super::render::{Owner, Text};
use super::{path, splice};
use crate::diff::{Change, Comparison};
use crate::terminal;

pub struct Existing {
    path: PathBuf,
    /// The file as it is, with its byte order mark if it has one.
    text: String,
    pub catalog: Catalog,
}

impl Existing {
    /// Reads a valid catalog, or shows why there is none.
    pub fn read(path: &Path) -> Option<Self> {
        let loaded = load(path);
        let Some(catalog) = loaded.catalog else {
            terminal::show(&loaded.report);
            return None;
        };
        let text = std::fs::read_to_string(path)
            .map_err(|error| terminal::fail(&format!("cannot read {}: {error}", path.display())));
        Some(Self {
            path: path.to_owned(),
            text: text.ok()?,
            catalog,
        })
    }

    fn operations(&self) -> impl Iterator<Item = &OperationDefinition> {
        (self.catalog.operations.iter()).map(|operation| &operation.definition)
    }

    /// Why the catalog has no room for `endpoint`, if it has none.
    pub fn obstacle(&self, endpoint: &Endpoint<'_>) -> Option<String> {
        let path = path::join(&path::steps(endpoint), |_| "x".to_owned());
        let route = Route::parse(&format!("{} {path}", endpoint.method)).ok();
        let is_same = |other: &Route| {
            (route.as_ref())
                .is_some_and(|route| route.method == other.method && route.shape() == other.shape())
        };
        let mut operations = self.operations();
        let found =
            operations.find(|own| own.name == endpoint.name || own.rest.iter().any(is_same))?;
        Some(match found.rest.iter().any(is_same) {
            true => format!("the catalog already has its route, as `{}`", found.name),
            false => "the catalog has another operation of this name".to_owned(),
        })
    }

    /// The names of the parameters of each path, which new operations must keep.
    pub fn spellings(&self) -> Spellings {
        let routes = (self.catalog.mounts.iter())
            .filter_map(|mount| Route::parse(&format!("{} {}", mount.method, mount.path)).ok());
        routes
            .map(|route| {
                (
                    route.shape(),
                    route.parameters().map(str::to_owned).collect(),
                )
            })
            .collect()
    }

    /// The names that the catalog gives to something else than `imported` does. A type
    /// that was only narrowed or reworded is the same type, and new operations use it.
    pub fn clashing_types(&self, converter: &Converter<'_, '_>) -> HashSet<String> {
        let (types, imported) = (&self.catalog.definition.types, &converter.types);
        let shared = imported.keys().filter(|name| types.contains_key(*name));
        let clashing = shared.filter(|name| {
            let reference = Schema::of(Kind::Named((*name).clone()));
            // An author removes from an answer's type what no agent may see, required or not.
            if converter.is_for_answers(name) {
                return !are_related((&reference, types), (&reference, imported));
            }
            let findings = Comparison::new(types, imported).value(&reference, &reference);
            findings.count(Change::refuses_a_value) > 0
        });
        clashing.cloned().collect()
    }

    /// Adds the imported operations, and those of `needed_types` that are new. The
    /// file is written only if the result is valid and its old parts mean what they did.
    pub fn add(&self, imported: &Text, needed_types: &BTreeSet<&str>) -> Result<(), String> {
        let name = self.path.display().to_string();
        let types = imported.entries(
            |owner| matches!(owner, Owner::Type(name) if needed_types.contains(name.as_str())),
        );
        let tools = imported.entries(|owner| matches!(owner, Owner::Tool(_)));
        let misplaced = || {
            format!(
                "the new entries cannot be placed in {name} as it is laid out; import without `--into`, and paste them"
            )
        };
        let text = splice::add_entries(&self.text, "types", &types)
            .and_then(|text| splice::add_entries(&text, "operations", &tools))
            .ok_or_else(misplaced)?;
        let loaded = load_with(&name, &text, &mut beside(&self.path));
        terminal::show(&loaded.report);
        let Some(grown) = loaded.catalog else {
            return Err(format!(
                "with these operations {name} would not pass `check`, so it is unchanged"
            ));
        };
        if !self.is_kept_in(&grown) {
            return Err(misplaced());
        }
        replace_file(&self.path, &text).map_err(|error| format!("cannot write {name}: {error}"))
    }

    /// Text that is added after a `|+` block, or inside an anchor, could change an old entry.
    fn is_kept_in(&self, grown: &Catalog) -> bool {
        let (old, new) = (&self.catalog.definition, &grown.definition);
        let is_kept = |operation: &Operation| {
            (grown.operations.iter()).any(|own| own.definition == operation.definition)
        };
        old.description == new.description
            && old.ceremonies == new.ceremonies
            && (old.types.iter()).all(|(name, schema)| new.types.get(name) == Some(schema))
            && self.catalog.operations.iter().all(is_kept)
    }
}

/// Whether two types of answers can describe the same thing. One shared member is enough,
/// because a new type would show what the author has hidden.
fn are_related(
    (own, types): (&Schema, &Types),
    (imported, imported_types): (&Schema, &Types),
) -> bool {
    let agree = |own: &Schema, imported: &Schema| {
        let kinds = [own.resolve(types), imported.resolve(imported_types)];
        !matches!(kinds.map(|schema| schema.kind.json_type()), [Some(one), Some(other)] if one != other)
    };
    let (members, others) = (
        &own.resolve(types).properties,
        &imported.resolve(imported_types).properties,
    );
    let shares_one =
        (members.iter()).any(|(name, own)| others.get(name).is_some_and(|other| agree(own, other)));
    agree(own, imported) && (members.is_empty() || shares_one)
}

/// Renames a finished copy over the file, so that a full disk cannot leave half a catalog.
fn replace_file(path: &Path, text: &str) -> std::io::Result<()> {
    let path = path.canonicalize()?;
    let copy = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    std::fs::write(&copy, text)?;
    copy.as_file()
        .set_permissions(path.metadata()?.permissions())?;
    copy.persist(&path)?;
    Ok(())
}
