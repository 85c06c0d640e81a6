//! Who refers to an object. Each index is built by the first question that needs it.

use std::sync::OnceLock;

use rayon::prelude::*;

use super::{Graph, Link, ObjectIx};

#[derive(Default)]
pub struct Referrers {
    shared: OnceLock<Index>,
    loose: OnceLock<Index>,
}

/// Each link's target and its place in the list, sorted.
struct Index(Vec<u64>);

impl Index {
    fn of(links: &[Link]) -> Self {
        let mut keys: Vec<_> = links.iter().zip(0..).map(|(link, at)| u64::from(link.target.0) << 32 | at).collect();
        keys.par_sort_unstable();
        Self(keys)
    }

    fn find<'a>(&'a self, links: &'a [Link], target: ObjectIx) -> impl ExactSizeIterator<Item = Link> {
        let start = self.0.partition_point(|key| key >> 32 < target.0.into());
        let end = self.0.partition_point(|key| key >> 32 <= target.0.into());
        self.0[start..end].iter().map(|&key| links[key as u32 as usize])
    }
}

impl Graph {
    /// The references that keep it alive, the one on its path first.
    pub fn holders_of(&self, object: ObjectIx) -> impl Iterator<Item = Link> {
        let index = self.referrers.shared.get_or_init(|| Index::of(&self.shared));
        self.link_to(object).into_iter().chain(index.find(&self.shared, object))
    }

    /// Weak references to it, and references from garbage.
    pub fn loose_links_to(&self, object: ObjectIx) -> impl ExactSizeIterator<Item = Link> {
        self.referrers.loose.get_or_init(|| Index::of(&self.loose)).find(&self.loose, object)
    }
}
