//! One sample call, as one extractor saw it.

use super::extractor::Extractor;
use crate::handlers::cases::Case;
use crate::handlers::decode::{Problem, Step};
use crate::handlers::members::Member;
use crate::handlers::request::Mounted;

pub(super) struct SampleCall<'a> {
    pub mounted: &'a Mounted,
    pub extractor: &'a Extractor,
    pub case: &'a Case,
    pub members: &'a [Member<'a>],
}

impl SampleCall<'_> {
    /// The innermost member that holds the spot `at`.
    pub fn member_at(&self, at: &[Step]) -> Option<&Member<'_>> {
        let holders = self.members.iter().filter(|member| {
            let holds = |spot: &Vec<Step>| at.starts_with(spot);
            member.place == self.extractor.place && member.at.as_ref().is_some_and(holds)
        });
        holders.max_by_key(|member| member.at.as_ref().map(Vec::len))
    }

    /// The member that is the object around the spot of `problem`. `None` at the top of a request.
    pub fn parent_of(&self, problem: &Problem) -> Option<&Member<'_>> {
        self.member_at(problem.at.split_last()?.1)
    }

    /// The names that are sent beside the spot of `problem`, but for those that the struct is known to have.
    pub fn spare_names(&self, problem: &Problem) -> Vec<&str> {
        let parent = problem.at.split_last().map(|(_, parent)| parent);
        let spots = (self.members.iter())
            .filter(|member| member.place == self.extractor.place)
            .filter_map(|member| member.at.as_deref()?.split_last());
        let names = spots.filter_map(|(last, above)| match last {
            Step::Member(name) if Some(above) == parent => Some(name.as_str()),
            _ => None,
        });
        names
            .filter(|name| !problem.parent.fields().contains(name))
            .collect()
    }
}
