//! Which named types reach themselves, and through what.

use toolroute_model::schema::{Kind, Schema, Types};

/// The strongly connected components of the references among named types.
pub struct Components {
    edges: Vec<Vec<usize>>,
    component: Vec<usize>,
    /// Every type, after all that it refers to outside its own component.
    pub order: Vec<usize>,
}

impl Components {
    /// `follow` gives the inner schemas through which a reference counts.
    pub fn new<'t, Inner>(types: &'t Types, follow: impl Fn(&'t Schema) -> Inner) -> Self
    where
        Inner: Iterator<Item = &'t Schema>,
    {
        let references = |root: &'t Schema| {
            let (mut found, mut pending) = (Vec::new(), vec![root]);
            while let Some(schema) = pending.pop() {
                if let Kind::Named(name) = &schema.kind {
                    found.extend(types.get_index_of(name));
                }
                pending.extend(follow(schema));
            }
            found
        };
        let edges: Vec<Vec<usize>> = types.values().map(references).collect();
        let mut reversed = vec![Vec::new(); edges.len()];
        for (from, targets) in edges.iter().enumerate() {
            targets.iter().for_each(|&to| reversed[to].push(from));
        }
        // Kosaraju's algorithm.
        let mut seen = vec![false; edges.len()];
        let finished: Vec<usize> = (0..edges.len())
            .flat_map(|root| post_order(&reversed, root, &mut seen))
            .collect();
        seen.fill(false);
        let (mut component, mut order) = (vec![0; edges.len()], Vec::new());
        for &root in finished.iter().rev() {
            for member in post_order(&edges, root, &mut seen) {
                component[member] = root;
                order.push(member);
            }
        }
        Self {
            edges,
            component,
            order,
        }
    }

    pub fn references(&self, index: usize) -> &[usize] {
        &self.edges[index]
    }

    pub fn are_joined(&self, one: usize, other: usize) -> bool {
        self.component[one] == self.component[other]
    }

    pub fn is_recursive(&self, index: usize) -> bool {
        self.edges[index]
            .iter()
            .any(|&target| self.are_joined(index, target))
    }
}

/// Iterative, because a catalog may chain any number of types.
fn post_order(edges: &[Vec<usize>], root: usize, seen: &mut [bool]) -> Vec<usize> {
    let (mut order, mut stack) = (Vec::new(), Vec::new());
    if !std::mem::replace(&mut seen[root], true) {
        stack.push((root, edges[root].iter()));
    }
    while let Some((node, targets)) = stack.last_mut() {
        match targets.find(|&&target| !seen[target]) {
            Some(&target) => {
                seen[target] = true;
                stack.push((target, edges[target].iter()));
            }
            None => {
                order.push(*node);
                stack.pop();
            }
        }
    }
    order
}
