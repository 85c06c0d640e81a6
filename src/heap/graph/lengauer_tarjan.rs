//! Exact immediate dominators, by Lengauer and Tarjan's algorithm, without recursion.

use super::Column;
use crate::base::error::Result;

const NONE: u32 = u32::MAX;

/// Each node's targets, one node after another.
pub struct Edges {
    /// One more than there are nodes.
    starts: Column<u32>,
    targets: Column<u32>,
}

impl Edges {
    /// From sources and targets in any order.
    pub fn of_pairs(node_count: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Result<Self> {
        let mut start_column = Column::<u32>::zeroed(node_count + 1)?;
        let starts = &mut *start_column;
        for (source, _) in pairs.clone() {
            starts[source as usize] += 1;
        }
        for at in 1..starts.len() {
            starts[at] += starts[at - 1];
        }
        let mut targets = Column::zeroed(starts[node_count] as usize)?;
        for (source, target) in pairs {
            starts[source as usize] -= 1;
            targets[starts[source as usize] as usize] = target;
        }
        Ok(Self { starts: start_column, targets })
    }

    fn node_count(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub fn of(&self, node: u32) -> &[u32] {
        &self.targets[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }
}

/// Each node's immediate dominator. Node 0 reaches all the others.
pub fn dominators(edges: Edges) -> Result<Column<u32>> {
    let (number, tree_parent) = depth_first(&edges)?;
    let count = number.len();
    let predecessors = reversed(edges, &number)?;
    // From here on, nodes go by their depth-first numbers. A node is in the forest once its number has been passed.
    let mut forest = Forest {
        ancestor: Column::of(count, tree_parent.iter().copied())?,
        label: Column::of(count, 0..count as u32)?,
        semi: Column::of(count, 0..count as u32)?,
        path: Vec::new(),
    };
    // A node waits in its semidominator's bucket, a list threaded through `dominator`, until it has a value of its own.
    let mut bucket = Column::of(count, std::iter::repeat_n(NONE, count))?;
    let mut dominator = Column::<u32>::zeroed(count)?;
    for node in (1..count as u32).rev() {
        for &predecessor in predecessors.of(node) {
            let lowest = forest.lowest(predecessor, node + 1);
            forest.semi[node as usize] = forest.semi[node as usize].min(forest.semi[lowest as usize]);
        }
        dominator[node as usize] = std::mem::replace(&mut bucket[forest.semi[node as usize] as usize], node);
        let parent = tree_parent[node as usize];
        let mut waiting = std::mem::replace(&mut bucket[parent as usize], NONE);
        while waiting != NONE {
            let lowest = forest.lowest(waiting, node);
            let found = if forest.semi[lowest as usize] < forest.semi[waiting as usize] { lowest } else { parent };
            waiting = std::mem::replace(&mut dominator[waiting as usize], found);
        }
    }
    for node in 1..count {
        if dominator[node] != forest.semi[node] {
            dominator[node] = dominator[dominator[node] as usize];
        }
    }
    let mut numbered = bucket;
    for (&number, node) in number.iter().zip(0..) {
        numbered[number as usize] = node;
    }
    Column::of(count, number.iter().map(|&number| numbered[dominator[number as usize] as usize]))
}

/// Each node's number, and each number's parent's number.
fn depth_first(edges: &Edges) -> Result<(Column<u32>, Column<u32>)> {
    let count = edges.node_count();
    let mut number = Column::of(count, std::iter::repeat_n(NONE, count))?;
    let mut parents = Column::with_room(count)?;
    let mut stack = vec![(0u32, edges.starts[0])];
    number[0] = 0;
    parents.push(0);
    while let Some((node, next)) = stack.last_mut() {
        if *next == edges.starts[*node as usize + 1] {
            stack.pop();
            continue;
        }
        let target = edges.targets[*next as usize];
        *next += 1;
        if number[target as usize] == NONE {
            number[target as usize] = parents.len() as u32;
            parents.push(number[*node as usize]);
            stack.push((target, edges.starts[target as usize]));
        }
    }
    Ok((number, parents))
}

fn reversed(mut edges: Edges, number: &[u32]) -> Result<Edges> {
    for target in edges.targets.iter_mut() {
        *target = number[*target as usize];
    }
    let pairs =
        (0..).zip(number).flat_map(|(node, &source)| edges.of(node).iter().map(move |&target| (target, source)));
    Edges::of_pairs(number.len(), pairs)
}

struct Forest {
    ancestor: Column<u32>,
    label: Column<u32>,
    semi: Column<u32>,
    path: Vec<u32>,
}

impl Forest {
    /// The node with the lowest semidominator on the way up from this one, among those numbered `linked` or more.
    #[inline]
    fn lowest(&mut self, node: u32, linked: u32) -> u32 {
        if node < linked {
            return node;
        }
        let mut top = node;
        while self.ancestor[top as usize] >= linked {
            self.path.push(top);
            top = self.ancestor[top as usize];
        }
        while let Some(below) = self.path.pop() {
            if self.semi[self.label[top as usize] as usize] < self.semi[self.label[below as usize] as usize] {
                self.label[below as usize] = self.label[top as usize];
            }
            self.ancestor[below as usize] = self.ancestor[top as usize];
            top = below;
        }
        self.label[node as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_doubly_linked_list_of_a_million_nodes_does_not_overflow_the_stack() {
        const COUNT: u32 = 1_000_000;
        let pairs = (1..COUNT).flat_map(|node| [(node - 1, node), (node, node - 1)]);
        let found = dominators(Edges::of_pairs(COUNT as usize, pairs).unwrap()).unwrap();
        assert!(found.iter().copied().skip(1).eq(0..COUNT - 1));
    }
}
