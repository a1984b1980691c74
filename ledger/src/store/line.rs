//! The order in which waiting drafts get into a batch.

use std::collections::{HashMap, VecDeque};

/// Results come first. New calls then take turns by tenant, so that one's burst delays no other.
pub(super) struct Line<T> {
    results: VecDeque<T>,
    arrivals: HashMap<String, VecDeque<T>>,
    /// Each tenant that has arrivals, the next one first.
    tenants: VecDeque<String>,
}

impl<T> Default for Line<T> {
    fn default() -> Self {
        Self {
            results: VecDeque::new(),
            arrivals: HashMap::new(),
            tenants: VecDeque::new(),
        }
    }
}

impl<T> Line<T> {
    pub(super) fn push_result(&mut self, item: T) {
        self.results.push_back(item);
    }

    pub(super) fn push_arrival(&mut self, tenant: String, item: T) {
        if !self.arrivals.contains_key(&tenant) {
            self.tenants.push_back(tenant.clone());
        }
        self.arrivals.entry(tenant).or_default().push_back(item);
    }

    pub(super) fn pop(&mut self) -> Option<T> {
        if let Some(result) = self.results.pop_front() {
            return Some(result);
        }
        let tenant = self.tenants.pop_front()?;
        let arrivals = self.arrivals.get_mut(&tenant)?;
        let arrival = arrivals.pop_front();
        match arrivals.is_empty() {
            true => drop(self.arrivals.remove(&tenant)),
            false => self.tenants.push_back(tenant),
        }
        arrival
    }

    pub(super) fn retain(&mut self, is_kept: impl Fn(&T) -> bool) {
        self.results.retain(&is_kept);
        self.arrivals.retain(|_, arrivals| {
            arrivals.retain(&is_kept);
            !arrivals.is_empty()
        });
        (self.tenants).retain(|tenant| self.arrivals.contains_key(tenant));
    }

    pub(super) fn has_results(&self) -> bool {
        !self.results.is_empty()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.results.is_empty() && self.tenants.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_come_first_and_tenants_take_turns() {
        let mut line = Line::default();
        for item in ["a1", "a2", "a3", "c0", "b1"] {
            line.push_arrival(item[..1].to_owned(), item);
        }
        line.push_result("result");
        line.retain(|item| *item != "c0");

        let order: Vec<_> = std::iter::from_fn(|| line.pop()).collect();

        assert_eq!(order, ["result", "a1", "b1", "a2", "a3"]);
        assert!(line.is_empty());
    }
}
