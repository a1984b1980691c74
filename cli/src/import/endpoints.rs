//! The operations that a specification lists, each with a tool's name.

use std::collections::HashSet;

use toolroute_codegen::__private::looks_like_ceremony;
use toolroute_codegen::__private::yaml::Node;
use toolroute_model::json_schema::names::marked;
use toolroute_model::json_schema::{Document, Lookup};

use super::credentials::purpose_by_members;
use super::names;

pub const METHODS: [&str; 9] = [
    "get", "post", "put", "patch", "delete", "head", "options", "trace", "query",
];

pub struct Endpoint<'d> {
    pub name: String,
    pub method: String,
    /// The key under `paths`, as it is written.
    pub path: &'d str,
    /// The path of the server's URL, without a final slash.
    pub base: String,
    /// The path item, then those that its `$ref` leads to.
    pub items: Vec<&'d Node>,
    pub operation: &'d Node,
    /// Why a part of it cannot be read, if one cannot.
    pub fault: Option<String>,
    /// What it seems to be for, if that needs a person.
    pub ceremony: Option<&'static str>,
}

impl<'d> Endpoint<'d> {
    pub fn id(&self) -> Option<&'d str> {
        self.operation.word("operationId")
    }

    pub fn tags(&self) -> impl Iterator<Item = &'d str> + use<'d> {
        self.operation.list("tags").iter().filter_map(Node::text)
    }

    /// The method and the path, without a query, which may hold an API key.
    pub fn route(&self) -> String {
        let path = self.path.split('?').next().unwrap_or_default();
        format!("{} {path}", self.method)
    }

    /// The path that a request has.
    pub fn full_path(&self) -> String {
        let path = self
            .path
            .split(['#', '?'])
            .next()
            .unwrap_or_default()
            .trim();
        match path.trim_start_matches('/') {
            "" if !self.base.is_empty() => self.base.clone(),
            path => format!("{}/{path}", self.base),
        }
    }

    /// Whether `--operation` means this one.
    pub fn answers_to(&self, word: &str) -> bool {
        self.name == word
            || self.id() == Some(word)
            || word.split_once(' ').is_some_and(|(method, path)| {
                method.eq_ignore_ascii_case(&self.method)
                    && (path == self.path || path == self.full_path())
            })
    }

    fn name_candidates(&self) -> [Option<String>; 5] {
        let own = self.id().and_then(names::tool);
        let tagged = (self.tags().next().zip(own.as_ref()))
            .and_then(|(tag, own)| names::snake(&format!("{tag} {own}")));
        let routed = names::snake(&self.route().replace('{', " by ")).unwrap_or_default();
        let origin = format!("{} {}", self.method, self.path);
        let marked = marked(own.as_ref().unwrap_or(&routed), &origin);
        let unchanged = own.clone().filter(|own| Some(own.as_str()) == self.id());
        [unchanged, own, tagged, Some(routed), Some(marked)]
    }
}

pub struct Listing<'d> {
    pub endpoints: Vec<Endpoint<'d>>,
    /// Each path whose operations cannot be known, and why.
    pub unreadable: Vec<(String, String)>,
}

pub fn list<'d>(document: &Document<'d>) -> Listing<'d> {
    let (mut endpoints, mut unreadable) = (Vec::new(), Vec::new());
    for (path, item) in document
        .root
        .map("paths")
        .filter(|(path, _)| !path.starts_with("x-"))
    {
        let (items, fault) = match document.chain(item) {
            Ok(items) => (items, None),
            Err(reason) => (vec![item], Some(reason)),
        };
        unreadable.extend(fault.clone().map(|reason| (path.to_owned(), reason)));
        let operations = items.iter().flat_map(|item| {
            let usual = (item.entries()).filter(|(key, _)| {
                METHODS
                    .iter()
                    .any(|method| method.eq_ignore_ascii_case(key))
            });
            usual.chain(item.map("additionalOperations"))
        });
        // A method beside a path item's `$ref` replaces the same method behind it.
        let mut seen = HashSet::new();
        for (method, written) in
            operations.filter(|(method, _)| seen.insert(method.to_ascii_uppercase()))
        {
            let followed = document.follow(written);
            let operation = *followed.as_ref().unwrap_or(&written);
            let mut owners = [&operation]
                .into_iter()
                .chain(&items)
                .chain([&document.root]);
            let server = owners.find_map(|owner| owner.list("servers").first());
            endpoints.push(Endpoint {
                name: String::new(),
                method: method.to_ascii_uppercase(),
                path,
                base: server.map(base_path).unwrap_or_default(),
                items: items.clone(),
                operation,
                fault: fault.clone().or(followed.err()),
                // Every operation has the server's base path, so that tells none from another.
                ceremony: looks_like_ceremony(path.split(['#', '?']).next().unwrap_or_default())
                    .or_else(|| purpose_by_members(document, operation)),
            });
        }
    }
    let candidates: Vec<_> = endpoints.iter().map(Endpoint::name_candidates).collect();
    for (endpoint, name) in endpoints.iter_mut().zip(names::distinct(&candidates)) {
        endpoint.name = name;
    }
    Listing {
        endpoints,
        unreadable,
    }
}

fn base_path(server: &Node) -> String {
    let mut pieces = server.word("url").unwrap_or_default().split('{');
    let mut url = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (name, rest) = piece.split_once('}').unwrap_or((piece, ""));
        let variable = server.get("variables").and_then(|all| all.get(name));
        match variable.and_then(|variable| variable.get("default")?.text()) {
            Some(default) => url.extend([default, rest]),
            None => url.extend(["{", piece]),
        }
    }
    let url = url.split(['?', '#']).next().unwrap_or_default();
    let (has_scheme, rest) = match url
        .split_once("://")
        .map(|(_, rest)| rest)
        .or(url.strip_prefix("//"))
    {
        Some(rest) => (true, rest),
        None => (false, url),
    };
    // Authors also write `api.example.com/v1` and `{host}/v1`.
    let first = rest.split('/').next().unwrap_or_default();
    let has_host = has_scheme || first.contains(['.', ':', '{']) || first == "localhost";
    let steps = rest.split('/').skip(usize::from(has_host));
    steps
        .filter(|step| !step.is_empty())
        .flat_map(|step| ["/", step])
        .collect()
}
