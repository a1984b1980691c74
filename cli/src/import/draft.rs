//! The catalog that a selection becomes. An operation that the checker refuses
//! is skipped, so what is printed always passes `check`.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use indexmap::IndexMap;
use toolroute_codegen::__private::{Level, MAX_CATALOG_BYTES, load_text};
use toolroute_model::definition::Ceremony;
use toolroute_model::json_schema::{Converter, Lookup, Notes};
use toolroute_model::route::Fence;
use toolroute_model::schema::Types;

use super::endpoints::Endpoint;
use super::operation::{self, Spellings, Tool};
use super::render::{Owner, Text};
use super::{names, path};

/// Each round removes every fault that the checker can see, which may uncover others.
const MAX_ROUNDS: usize = 16;

pub struct Draft<'c, 'd> {
    pub converter: Converter<'c, 'd>,
    spellings: Spellings,
    with_outputs: bool,
    /// About how much the tools will take. References can repeat a little text very often.
    bytes: usize,
    pub tools: Vec<Tool>,
    /// Each route that looks like a ceremony, with its operation's name and its purpose.
    pub fenced: Vec<(String, &'static str, Fence)>,
    /// Each operation's name, and why.
    pub skipped: Vec<(String, String)>,
}

impl<'c, 'd> Draft<'c, 'd> {
    pub fn new(mut converter: Converter<'c, 'd>, spellings: Spellings, with_outputs: bool) -> Self {
        converter.leaves_secrets_out = true;
        Self {
            converter,
            spellings,
            with_outputs,
            bytes: 0,
            tools: Vec::new(),
            fenced: Vec::new(),
            skipped: Vec::new(),
        }
    }

    pub fn add_tool(&mut self, endpoint: &Endpoint<'d>) {
        if self.bytes > MAX_CATALOG_BYTES {
            return;
        }
        match operation::tool(
            &mut self.converter,
            endpoint,
            &mut self.spellings,
            self.with_outputs,
        ) {
            Ok(tool) => {
                self.bytes += serde_json::to_vec(&tool.definition).map_or(0, |json| json.len());
                self.tools.push(tool);
            }
            Err(reason) => {
                self.converter.take_notes();
                self.skipped.push((endpoint.name.clone(), reason));
            }
        }
    }

    pub fn add_ceremony(&mut self, endpoint: &Endpoint<'d>, purpose: &'static str) {
        let path = path::join(&path::steps(endpoint), names::path_argument);
        let fence =
            Fence::parse(&format!("{} {path}", endpoint.method)).map_err(|error| error.rule);
        match fence {
            Ok(fence) => self.fenced.push((endpoint.name.clone(), purpose, fence)),
            Err(reason) => self.skipped.push((endpoint.name.clone(), reason)),
        }
    }

    /// The named types that the tools use, at any depth, besides those in `known` and what only they use.
    pub fn used_types(&self, known: &Types) -> BTreeSet<&str> {
        let mut pending: Vec<_> = self.tools.iter().flat_map(Tool::references).collect();
        let mut used = BTreeSet::new();
        while let Some(name) = pending.pop() {
            if !known.contains_key(name) && used.insert(name) {
                pending.extend(self.converter.types[name].references());
            }
        }
        used
    }

    /// For each reason that `of` finds in some notes, the tools that have it, themselves or in a type.
    pub fn tools_by_reason<'s, Reasons>(
        &'s self,
        of: impl Fn(&'s Notes) -> Reasons,
    ) -> BTreeMap<&'s str, BTreeSet<usize>>
    where
        Reasons: IntoIterator<Item = &'s String>,
    {
        // Tools, then types, as one graph. Walking it backwards costs a pass for each reason.
        let Converter {
            types, type_notes, ..
        } = &self.converter;
        let tools = self
            .tools
            .iter()
            .map(|tool| (tool.references(), &tool.notes));
        let owners = tools.chain(
            types
                .iter()
                .map(|(name, schema)| (schema.references(), &type_notes[name])),
        );
        let mut users = vec![Vec::new(); self.tools.len() + types.len()];
        let mut sources: HashMap<&str, Vec<usize>> = HashMap::new();
        for (owner, (names, notes)) in owners.enumerate() {
            for used in names
                .into_iter()
                .filter_map(|name| types.get_index_of(name))
            {
                users[self.tools.len() + used].push(owner);
            }
            for reason in of(notes) {
                sources.entry(reason).or_default().push(owner);
            }
        }
        let affected = sources.into_iter().map(|(reason, mut pending)| {
            let mut seen = HashSet::new();
            while let Some(owner) = pending.pop() {
                if seen.insert(owner) {
                    pending.extend(&users[owner]);
                }
            }
            (
                reason,
                seen.into_iter()
                    .filter(|&owner| owner < self.tools.len())
                    .collect::<BTreeSet<_>>(),
            )
        });
        affected.filter(|(_, tools)| !tools.is_empty()).collect()
    }

    fn skip(&mut self, mut reasons: HashMap<String, String>) {
        self.tools
            .retain(|tool| match reasons.remove_entry(&tool.definition.name) {
                Some(skipped) => {
                    self.skipped.push(skipped);
                    false
                }
                None => true,
            });
    }

    /// The text of the catalog, or the checker's report if no repair satisfies it.
    pub fn finish(&mut self) -> Result<Text, String> {
        let faults = self.tools_by_reason(|notes| &notes.fault).into_iter();
        let faults =
            faults.flat_map(|(reason, tools)| tools.into_iter().map(move |tool| (tool, reason)));
        let faults = faults
            .map(|(tool, reason)| (self.tools[tool].definition.name.clone(), reason.to_owned()));
        self.skip(faults.collect());
        self.open_fences_around_tools();
        let mut rounds = 0;
        loop {
            let text = self.render();
            if self.bytes.max(text.text.len()) > MAX_CATALOG_BYTES {
                return Err(format!(
                    "error: the catalog would be larger than the limit of {} MiB",
                    MAX_CATALOG_BYTES >> 20
                ));
            }
            let report = load_text("the imported catalog", &text.text).report;
            let errors = report
                .diagnostics
                .iter()
                .filter(|fault| fault.level == Level::Error);
            let faults: Vec<_> = errors
                .filter_map(|fault| Some((text.owner_at(fault.span?.start)?, &fault.rule)))
                .collect();
            rounds += 1;
            if report.count(Level::Error) == 0 {
                return Ok(text);
            } else if faults.is_empty() || rounds == MAX_ROUNDS {
                return Err(report.render(true));
            }
            let mut refused = HashMap::new();
            for (owner, rule) in faults.into_iter().rev() {
                match owner {
                    Owner::Tool(name) => drop(refused.insert(name.clone(), rule.clone())),
                    Owner::Type(name) => self.converter.discard_type(name, rule),
                }
            }
            self.skip(refused);
        }
    }

    /// Drops each ceremony route that would cover a chosen tool, as `/keys/{id}` covers `/keys/mine`.
    fn open_fences_around_tools(&mut self) {
        self.fenced.retain(|(name, purpose, fence)| {
            let mut tools = self.tools.iter().map(|tool| &tool.definition);
            let covered = tools.find(|tool| tool.rest.iter().any(|route| fence.covers(route)));
            let reason = |tool: &str| {
                format!("it looks like {purpose}, and as a ceremony it would cover `{tool}`")
            };
            self.skipped
                .extend(covered.map(|tool| (name.clone(), reason(&tool.name))));
            covered.is_none()
        });
    }

    fn render(&self) -> Text {
        let Converter {
            document,
            types,
            type_notes,
            ..
        } = &self.converter;
        let about = |key| document.root.get("info")?.word(key);
        let name = about("title")
            .and_then(names::snake)
            .unwrap_or_else(|| "api".to_owned());
        let mut text = Text::new(&name, about("description"));
        let used = self.used_types(&Types::new());
        text.types(
            used.into_iter()
                .map(|name| (name, &types[name], &type_notes[name])),
        );
        text.operations(&self.tools);
        let mut ceremonies: IndexMap<String, Ceremony> = IndexMap::new();
        let mut seen = HashSet::new();
        for (_, purpose, fence) in self
            .fenced
            .iter()
            .filter(|(_, _, fence)| seen.insert(fence.as_str()))
        {
            let ceremony = ceremonies
                .entry(names::snake(purpose).unwrap_or_default())
                .or_default();
            ceremony.reason = format!("Looks like {purpose}, which is not for an agent.");
            ceremony.routes.push(fence.clone());
        }
        text.ceremonies(&ceremonies);
        text
    }
}
