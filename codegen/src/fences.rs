//! The ceremonies' routes as a tree of segments, so that a route is compared with the few that
//! share its path, and not with every one.

use std::collections::HashMap;

use indexmap::IndexMap;
use toolroute_model::definition::Ceremony;
use toolroute_model::route::{Fence, Segment};

type Ceremonies = IndexMap<String, Ceremony>;

#[derive(Default)]
pub struct Fences {
    /// The fences whose path ends here: the position of the ceremony, and of the route in it.
    ending: Vec<(usize, usize)>,
    /// By the next segment's text, or under `None` if it has a parameter.
    next: HashMap<Option<String>, Fences>,
}

fn fixed_text(segment: &Segment) -> Option<String> {
    segment.parameter.is_none().then(|| segment.prefix.clone())
}

impl Fences {
    pub fn new(ceremonies: &Ceremonies) -> Self {
        let mut root = Self::default();
        for (ceremony, own) in ceremonies.values().enumerate() {
            for (route, fence) in own.routes.iter().enumerate() {
                let end = (fence.segments.iter()).fold(&mut root, |node, segment| {
                    node.next.entry(fixed_text(segment)).or_default()
                });
                end.ending.push((ceremony, route));
            }
        }
        root
    }

    /// Each fence that may cover `path`, with its ceremony's name, in the catalog's order.
    /// `ceremonies` are those that this tree was made from.
    pub fn near<'c>(
        &self,
        ceremonies: &'c Ceremonies,
        path: &[Segment],
    ) -> impl Iterator<Item = (&'c String, &'c Fence)> + use<'c> {
        let (mut found, mut nodes) = (self.ending.clone(), vec![self]);
        for segment in path {
            let mut steps = vec![None, fixed_text(segment)];
            steps.dedup();
            nodes = (nodes.iter())
                .flat_map(|node| steps.iter().filter_map(|step| node.next.get(step)))
                .collect();
            found.extend(nodes.iter().flat_map(|node| &node.ending));
        }
        found.sort_unstable();
        found.into_iter().filter_map(|(ceremony, route)| {
            let (name, own) = ceremonies.get_index(ceremony)?;
            Some((name, own.routes.get(route)?))
        })
    }
}
