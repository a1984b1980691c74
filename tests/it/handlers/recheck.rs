//! Runs the handler check on a catalog that a test has changed, with handlers that are already compiled.

use serde_json::{Value, json};
use toolroute::__private::v1::{self as runtime, Signature, Table};
use toolroute::handlers::{Checked, Mismatches};
use toolroute_codegen::__private::{load_text, yaml};
use toolroute_model::json_schema::Lookup;

/// Each operation of a catalog, alone.
macro_rules! cases_of {
    ($catalog:ident, $file:literal) => {
        $crate::handlers::recheck::Case::all(
            include_str!(concat!("../../catalogs/", $file)),
            <$catalog::Scope as $catalog::__serving::Handlers>::SIGNATURES,
            std::any::type_name::<$catalog::Scope>,
        )
    };
}

/// A catalog of one operation, and its handler.
#[derive(Clone)]
pub struct Case {
    pub name: &'static str,
    pub catalog: Value,
    pub signature: Signature,
    scope: fn() -> &'static str,
}

pub fn parse(text: &str) -> Value {
    let root = yaml::parse(text, 1 << 20).root;
    serde_json::from_str(&root.unwrap_or_else(|| panic!("no YAML:\n{text}")).json()).unwrap()
}

impl Case {
    pub fn all(text: &str, signatures: &[Signature], scope: fn() -> &'static str) -> Vec<Self> {
        let whole = parse(text);
        let operations = whole["operations"].as_object().unwrap();
        let case = |(name, operation): (&String, &Value)| {
            let name = &*name.clone().leak();
            let is_its = |own: &&Signature| operations[own.route_name]["rest"] == operation["rest"];
            let signature = Signature {
                route_name: name,
                ..*signatures.iter().find(is_its).unwrap()
            };
            let mut catalog = whole.clone();
            catalog["operations"] = json!({ name: operation });
            Self {
                name,
                catalog,
                signature,
                scope,
            }
        };
        operations.iter().map(case).collect()
    }

    pub fn operation(&mut self) -> &mut Value {
        &mut self.catalog["operations"][self.name]
    }

    pub fn check(&self) -> Result<Checked, Mismatches> {
        check(&self.catalog.to_string(), &[self.signature], self.scope)
    }
}

pub fn check(
    text: &str,
    signatures: &[Signature],
    scope: fn() -> &'static str,
) -> Result<Checked, Mismatches> {
    runtime::check_handlers(&table(text, signatures, scope), signatures)
}

/// The table of the catalog `text`, which must be valid, for the signatures that name its operations.
pub fn table(text: &str, signatures: &[Signature], scope: fn() -> &'static str) -> Table {
    fn leak<T>(value: T) -> &'static T {
        Box::leak(Box::new(value))
    }
    let loaded = load_text("the changed catalog", text);
    let checked = (loaded.catalog).unwrap_or_else(|| panic!("{}", loaded.report.render(false)));
    let catalog = leak(runtime::Catalog::new(
        serde_json::to_string(&checked.definition).unwrap().leak(),
        &[],
    ));
    let operations = checked.operations.iter().map(|operation| {
        let definition = serde_json::to_string(&operation.definition).unwrap();
        runtime::operation(leak(runtime::Entry::new(catalog, definition.leak())))
    });
    let operations: &[_] = Vec::from_iter(operations).leak();
    let routes = signatures.iter().map(|signature| {
        let name = signature.route_name.split("::").next();
        let operation = operations.iter().find(|own| Some(own.name()) == name);
        let words = signature.route_name.split('_');
        let request: String = words
            .map(|word| word[..1].to_uppercase() + &word[1..])
            .collect();
        (
            operation.unwrap().routes().next().unwrap(),
            &*request.leak(),
        )
    });
    Table {
        catalog,
        operations: leak(operations),
        scope,
        routes: Vec::from_iter(routes).leak(),
    }
}
