//! Finds the endpoints of a specification that could serve a catalog's route.

use std::collections::{BTreeSet, HashMap};

use toolroute_model::route::{Route, Segment};

use crate::import::{Endpoint, Step, path};

/// An endpoint under one of its paths. A proxy may take the server's base path off.
pub struct Candidate<'e, 'd> {
    pub endpoint: &'e Endpoint<'d>,
    pub steps: Vec<Step>,
    pub skipped_steps: usize,
}

/// Every candidate, filed so that a route is compared only with those that have its fixed text.
pub struct Candidates<'e, 'd> {
    all: Vec<Candidate<'e, 'd>>,
    /// Each way in which a path mixes fixed steps, which are `true`, and parameters.
    layouts: BTreeSet<Vec<bool>>,
    /// Positions in `all`, by the text of each fixed step.
    by_fixed_text: HashMap<Vec<Option<String>>, Vec<usize>>,
}

impl<'e, 'd> Candidates<'e, 'd> {
    pub fn new(endpoints: &'e [Endpoint<'d>]) -> Self {
        let (mut all, mut layouts) = (Vec::new(), BTreeSet::new());
        let mut by_fixed_text = HashMap::<_, Vec<_>>::new();
        for endpoint in endpoints {
            for skipped_steps in BTreeSet::from([0, endpoint.base.matches('/').count()]) {
                let steps = path::steps(endpoint);
                let fixed_text: Vec<_> = (steps.iter().skip(skipped_steps))
                    .map(|step| step.parameter.is_none().then(|| step.prefix.clone()))
                    .collect();
                layouts.insert(fixed_text.iter().map(Option::is_some).collect());
                by_fixed_text.entry(fixed_text).or_default().push(all.len());
                all.push(Candidate {
                    endpoint,
                    steps,
                    skipped_steps,
                });
            }
        }
        Self {
            all,
            layouts,
            by_fixed_text,
        }
    }

    /// Those that could serve `route`, in the specification's order. As in a router, fixed text beats a parameter.
    pub fn closest(&self, route: &Route) -> impl Iterator<Item = &Candidate<'e, 'd>> {
        let layouts = (self.layouts.iter()).filter(|layout| layout.len() == route.segments.len());
        let filed = layouts.filter_map(|layout| {
            let fixed_text: Vec<_> = (route.segments.iter().zip(layout))
                .map(|(segment, is_fixed)| is_fixed.then(|| segment.prefix.clone()))
                .collect();
            self.by_fixed_text.get(&fixed_text)
        });
        let ranked: BTreeSet<_> = (filed.flatten())
            .filter_map(|&index| Some((self.all[index].distance(route)?, index)))
            .collect();
        let least = ranked.first().map(|(distance, _)| *distance);
        (ranked.into_iter())
            .take_while(move |(distance, _)| Some(*distance) == least)
            .map(|(_, index)| &self.all[index])
    }
}

impl Candidate<'_, '_> {
    /// `route` must have as many segments as this has steps that are not skipped.
    fn distance(&self, route: &Route) -> Option<(usize, usize)> {
        if self.endpoint.method != route.method.as_str() {
            return None;
        }
        let pairs = (route.segments.iter()).zip(self.steps.iter().skip(self.skipped_steps));
        let distances = pairs.map(
            |(segment, step)| match (&segment.parameter, &step.parameter) {
                (None, None) => (segment.prefix == step.prefix).then_some(0),
                (None, Some(_)) => value_in(segment, step).map(|_| 1),
                (Some(_), None) => None,
                // The style of a parameter may still add to the prefix.
                (Some(_), Some(_)) => (segment.prefix.starts_with(&step.prefix)
                    && segment.suffix == step.suffix)
                    .then_some(0),
            },
        );
        Some((distances.sum::<Option<usize>>()?, self.skipped_steps))
    }
}

/// The value that a segment of fixed text gives to the parameter of `step`.
pub fn value_in<'s>(segment: &'s Segment, step: &Step) -> Option<&'s str> {
    let value = segment
        .prefix
        .strip_prefix(&step.prefix)?
        .strip_suffix(&step.suffix)?;
    (!value.is_empty()).then_some(value)
}
