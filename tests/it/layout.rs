//! Dependencies point one way: between the floors of the two libraries, and between the folders and
//! the files of every crate.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use syn::visit::Visit;

const CRATES: [&str; 6] = ["cli", "codegen", "ledger", "macros", "model", "runtime"];

/// Each module may use only those in earlier rows, as docs/development.md says.
const RUNTIME: &[&[&str]] = &[
    &["generated", "codes", "random"],
    &["outcome"],
    &["wire"],
    &["handlers"],
    &["call"],
    &["protocol"],
    &["report"],
    &["agent", "server", "client"],
    &["testing"],
    &["private"],
];
const LEDGER: &[&[&str]] = &[
    &["error"],
    &["record"],
    &["store"],
    &["shared"],
    &["approvals", "audit", "changes", "settle"],
    &["layer"],
    &["ledger"],
    &["console", "connected"],
];

type Module = Vec<String>;

/// The paths that one file names, and the names that its `use` items bring in.
#[derive(Default)]
struct Imports {
    paths: Vec<Vec<String>>,
    reexports: BTreeMap<String, Vec<String>>,
    /// The types that it has an `impl` block for, without a trait.
    extended: Vec<String>,
    /// The names that it has in a `pub use`.
    exported: Vec<String>,
    has_sql: bool,
}

impl Imports {
    fn add(&mut self, mut path: Vec<String>, tree: &syn::UseTree, is_reexport: bool) {
        let (ident, alias) = match tree {
            syn::UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add(path, &step.tree, is_reexport);
            }
            syn::UseTree::Group(group) => {
                return (group.items.iter())
                    .for_each(|tree| self.add(path.clone(), tree, is_reexport));
            }
            syn::UseTree::Glob(_) => return,
            syn::UseTree::Name(name) => (&name.ident, &name.ident),
            syn::UseTree::Rename(renamed) => (&renamed.ident, &renamed.rename),
        };
        path.extend((ident != "self").then(|| ident.to_string()));
        self.reexports.insert(alias.to_string(), path.clone());
        self.paths.extend((!is_reexport).then_some(path));
    }
}

impl Visit<'_> for Imports {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        if matches!(item.vis, syn::Visibility::Public(_)) {
            let mut own = Self::default();
            own.add(Vec::new(), &item.tree, true);
            self.exported.extend(own.reexports.into_keys());
        }
        self.add(
            Vec::new(),
            &item.tree,
            !matches!(item.vis, syn::Visibility::Inherited),
        );
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let steps: Vec<_> = path
            .segments
            .iter()
            .map(|step| step.ident.to_string())
            .collect();
        self.paths.extend((steps.len() > 1).then_some(steps));
        syn::visit::visit_path(self, path);
    }

    fn visit_item_impl(&mut self, item: &syn::ItemImpl) {
        if let (None, syn::Type::Path(name)) = (&item.trait_, &*item.self_ty) {
            self.extended
                .push(name.path.segments.last().unwrap().ident.to_string());
        }
        syn::visit::visit_item_impl(self, item);
    }

    // An inline module holds tests, or re-exports for generated code.
    fn visit_item_mod(&mut self, _: &syn::ItemMod) {}
    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

fn read_folder(folder: &Path, module: &Module, files: &mut BTreeMap<Module, Imports>) {
    for path in std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        let stem = path.file_stem().unwrap().to_str().unwrap();
        let mut inner = module.clone();
        inner.extend((!["mod", "lib", "main"].contains(&stem)).then(|| stem.to_owned()));
        if path.is_dir() {
            read_folder(&path, &inner, files);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let (text, imports) = (
                std::fs::read_to_string(&path).unwrap(),
                files.entry(inner).or_default(),
            );
            imports.visit_file(&syn::parse_file(&text).unwrap());
            let code = text.lines().take_while(|line| *line != "#[cfg(test)]");
            imports.has_sql = code
                .filter(|line| !line.trim_start().starts_with("//"))
                .any(|line| line.contains("sqlx::query") || line.contains("SELECT "));
        }
    }
}

/// The file that defines what `path` names in `from`, past any re-exports. `None` for another crate's item.
fn defining_file(
    files: &BTreeMap<Module, Imports>,
    from: &Module,
    path: &[String],
) -> Option<Module> {
    let mut module = from.clone();
    for (index, step) in path.iter().enumerate() {
        let child = [module.as_slice(), std::slice::from_ref(step)].concat();
        match step.as_str() {
            "crate" => module.clear(),
            "super" => drop(module.pop()),
            "self" => {}
            _ if files.contains_key(&child) => module = child,
            _ if index == 0 => return None,
            _ => {
                return match files.get(&module)?.reexports.get(step) {
                    Some(source) => {
                        defining_file(files, &module, &[source, &path[index + 1..]].concat())
                    }
                    None => Some(module),
                };
            }
        }
    }
    Some(module)
}

fn files_of(package: &str) -> BTreeMap<Module, Imports> {
    let source = PathBuf::from(env!("CARGO_MANIFEST_DIR"))
        .join("..")
        .join(package)
        .join("src");
    let mut files = BTreeMap::new();
    read_folder(&source, &Vec::new(), &mut files);
    files
}

/// Each pair of a file and another that it uses.
fn dependencies(package: &str) -> BTreeSet<(Module, Module)> {
    let (files, mut pairs) = (files_of(package), BTreeSet::new());
    for (from, imports) in &files {
        let used = imports
            .paths
            .iter()
            .filter_map(|path| defining_file(&files, from, path));
        pairs.extend(used.filter(|to| to != from).map(|to| (from.clone(), to)));
    }
    assert!(!pairs.is_empty(), "{package}");
    pairs
}

fn show((from, to): &(Module, Module)) -> String {
    format!("{} uses {}", from.join("::"), to.join("::"))
}

/// The pairs that lie on a cycle, of any length.
fn on_cycles(pairs: &BTreeSet<(Module, Module)>) -> Vec<String> {
    let leads_back = |(from, to): &&(Module, Module)| {
        let (mut reached, mut next) = (BTreeSet::new(), vec![to]);
        while let Some(module) = next.pop() {
            let used = pairs
                .iter()
                .filter(|(user, _)| user == module)
                .map(|(_, used)| used);
            next.extend(used.filter(|used| reached.insert(*used)));
        }
        reached.contains(from)
    };
    pairs.iter().filter(leads_back).map(show).collect()
}

#[test]
fn each_floor_uses_only_those_below_it() {
    for (package, floors) in [("runtime", RUNTIME), ("ledger", LEDGER)] {
        let floor = |module: &String| {
            let found = floors.iter().position(|row| row.contains(&module.as_str()));
            found.unwrap_or_else(|| panic!("`{module}` has no floor"))
        };
        let is_upward = |(from, to): &&(Module, Module)| {
            (from.first().zip(to.first()))
                .is_some_and(|(from, to)| from != to && floor(from) <= floor(to))
        };

        let upward: Vec<_> = dependencies(package)
            .iter()
            .filter(is_upward)
            .map(show)
            .collect();

        assert_eq!(upward, [""; 0], "{package}");
    }
}

#[test]
fn no_files_and_no_folders_form_a_cycle() {
    let mut found = Vec::new();
    for package in CRATES {
        let files = dependencies(package);
        // Where two paths part, each stands for all that lies below it.
        let siblings = files.iter().filter_map(|(from, to)| {
            let depth = from.iter().zip(to).position(|(from, to)| from != to)?;
            Some((from[..=depth].to_vec(), to[..=depth].to_vec()))
        });
        let pairs =
            BTreeSet::from_iter([on_cycles(&siblings.collect()), on_cycles(&files)].concat());
        found.extend(pairs.iter().map(|pair| format!("{package}: {pair}")));
    }

    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn a_cycle_of_three_is_found() {
    let pair = |(from, to): (&str, &str)| (vec![from.to_owned()], vec![to.to_owned()]);

    let found = on_cycles(
        &[("a", "b"), ("b", "c"), ("c", "a"), ("c", "d")]
            .map(pair)
            .into(),
    );

    assert_eq!(found, ["a uses b", "b uses c", "c uses a"]);
}

/// A private worker, such as the checker, may have a file for each of its subjects.
#[test]
fn a_public_types_methods_are_in_its_own_file() {
    let mut found = Vec::new();
    for (package, files) in ["ledger", "runtime"].map(|package| (package, files_of(package))) {
        let is_public = |name: &String| files.values().any(|file| file.exported.contains(name));
        for (module, imports) in &files {
            let imported = imports
                .extended
                .iter()
                .filter(|name| imports.reexports.contains_key(*name) && is_public(name));
            found
                .extend(imported.map(|name| format!("{package}: {name} in {}", module.join("::"))));
        }
    }

    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn all_of_the_ledgers_sql_is_in_its_store() {
    let files = files_of("ledger");
    let with_sql = files
        .iter()
        .filter(|(_, imports)| imports.has_sql)
        .map(|(module, _)| module[0].as_str());

    assert_eq!(BTreeSet::from_iter(with_sql), ["store"].into());
}
