//! Finds the types that nest too deeply for rustc.
//!
//! To prove that a handler's future is `Send`, rustc follows each field into the insides of `Vec` and
//! its like, and gives up after 128 steps.

use std::collections::HashMap;

use super::choose::Shapes;
use super::declared::{Body, Member, Root, Type};

/// The rest of the 128 is for the insides of a `String`, and for what stands around a request.
const MAX_STEPS: usize = 110;
/// Among types that hold one another, the longest path depends on where it starts. After this many
/// visits, what was found from one start is kept for the next.
const MAX_VISITS: usize = 2_000_000;

struct Search<'s> {
    shapes: &'s Shapes<'s>,
    /// The steps below each declaration, where no cycle had a say.
    settled: HashMap<&'s str, usize>,
    /// The same for the others, from the present start. `None` while one is being visited.
    provisional: HashMap<&'s str, Option<usize>>,
    has_met_cycle: bool,
    visits: usize,
}

impl<'s> Search<'s> {
    /// The steps below a type that is `above` steps from the start. `None` if they pass the limit.
    fn steps(&mut self, of: &'s Type, above: usize) -> Option<usize> {
        let (own, inner) = match of {
            Type::Declared(name) => return self.declared(name, above),
            Type::Wrapped("Option" | "Maybe", inner) => (1, inner),
            Type::Wrapped("Box", inner) => (2, inner),
            Type::Wrapped(_, inner) => (3, inner),
            _ => return (above <= MAX_STEPS).then_some(0),
        };
        Some(own + self.steps(inner, above + own)?)
    }

    fn members(&mut self, members: &'s [Member<'s>], above: usize) -> Option<usize> {
        let mut types = members.iter().flat_map(|member| &member.of);
        types.try_fold(1, |most: usize, of| {
            Some(most.max(1 + self.steps(of, above + 1)?))
        })
    }

    fn declared(&mut self, name: &'s str, above: usize) -> Option<usize> {
        let provisional = self.provisional.get(name).map(|steps| steps.unwrap_or(0));
        self.has_met_cycle |= provisional.is_some();
        let known = provisional.or(self.settled.get(name).copied());
        if above + known.unwrap_or(0) > MAX_STEPS || known.is_some() {
            return known.filter(|steps| above + steps <= MAX_STEPS);
        }
        self.visits += 1;
        self.provisional.insert(name, None);
        let had_met_cycle = std::mem::take(&mut self.has_met_cycle);
        let steps = match &self.shapes.declaration(name).body {
            Body::Struct(members) | Body::Union(members) | Body::Choice(members) => {
                self.members(members, above)?
            }
            Body::Alias(of) => self.steps(of, above)?,
            Body::Newtype(of) => 1 + self.steps(of, above + 1)?,
        };
        if self.has_met_cycle && self.visits < MAX_VISITS {
            self.provisional.insert(name, Some(steps));
        } else {
            self.provisional.remove(name);
            self.settled.insert(name, steps);
        }
        self.has_met_cycle |= had_met_cycle;
        Some(steps)
    }
}

/// Each named type and operation at which the nesting passes the limit. One that only holds such
/// a type is not listed. `order` has each named type after those that it holds.
pub fn too_deep(shapes: &Shapes<'_>, order: &[usize]) -> Vec<Root> {
    let mut search = Search {
        shapes,
        settled: HashMap::new(),
        provisional: HashMap::new(),
        has_met_cycle: false,
        visits: 0,
    };
    let mut found = Vec::new();
    for &index in order {
        let name = shapes.type_name(index);
        if search.declared(name, 0).is_none() {
            search.settled.insert(name, 0);
            found.push(Root::Type(index));
        }
        search.provisional.clear();
    }
    for (index, request) in shapes.requests.iter().enumerate() {
        found.extend(
            (search.members(&request.fields, 0).is_none()).then_some(Root::Operation(index)),
        );
        search.provisional.clear();
    }
    found
}
