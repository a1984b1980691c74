//! Dependencies point one way: between the runtime's folders, and between the files of each library.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use syn::visit::Visit;

/// Each of the runtime's modules may use only those in earlier rows, as docs/development.md says.
const LAYERS: &[&[&str]] = &[
    &["generated", "codes"],
    &["outcome"],
    &["wire", "doubt"],
    &["handlers"],
    &["call"],
    &["approval"],
    &["protocol"],
    &["report"],
    &["agent", "server", "client"],
    &["testing"],
    &["private"],
];

type Module = Vec<String>;

/// The paths that one file names, and the names that its `use` items bring in.
#[derive(Default)]
struct Imports {
    paths: Vec<Vec<String>>,
    reexports: BTreeMap<String, Vec<String>>,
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
            let file = syn::parse_file(&std::fs::read_to_string(&path).unwrap()).unwrap();
            files.entry(inner).or_default().visit_file(&file);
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

/// Each pair of a file and another that it uses.
fn dependencies(package: &str) -> BTreeSet<(Module, Module)> {
    let source = PathBuf::from(env!("CARGO_MANIFEST_DIR"))
        .join("..")
        .join(package)
        .join("src");
    let mut files = BTreeMap::new();
    read_folder(&source, &Vec::new(), &mut files);
    let mut pairs = BTreeSet::new();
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

#[test]
fn each_folder_of_the_runtime_uses_only_those_below_it() {
    let layer = |module: &String| {
        let found = LAYERS.iter().position(|row| row.contains(&module.as_str()));
        found.unwrap_or_else(|| panic!("`{module}` has no layer"))
    };
    let upward: Vec<_> = (dependencies("runtime").iter())
        .filter(|(from, to)| {
            from.first()
                .zip(to.first())
                .is_some_and(|(from, to)| from != to && layer(from) <= layer(to))
        })
        .map(show)
        .collect();

    assert_eq!(upward, [""; 0]);
}

#[test]
fn no_two_files_of_a_library_use_each_other() {
    let mut mutual = Vec::new();
    for package in ["codegen", "ledger", "macros", "model", "runtime"] {
        let pairs = dependencies(package);
        let is_mutual = |(from, to): &&(Module, Module)| {
            from < to && pairs.contains(&(to.clone(), from.clone()))
        };
        mutual.extend(
            pairs
                .iter()
                .filter(is_mutual)
                .map(|pair| format!("{package}: {}, and back", show(pair))),
        );
    }

    assert!(mutual.is_empty(), "{mutual:#?}");
}
