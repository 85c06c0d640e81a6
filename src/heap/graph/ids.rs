//! From an object's id to its index, in about a byte an object.
//!
//! Ids are addresses, and a runtime writes its heap in address order. So one word of bits says where objects start in
//! a page of 512 bytes, and counting bits gives the index. Objects that break the order go into a hash map.

use rustc_hash::FxHashMap;

use super::ObjectIx;

const ALIGNMENT: u64 = 8;
const PAGE: u64 = 64 * ALIGNMENT;
const PAGES_IN_CHUNK: u64 = 128;
const CHUNK: u64 = PAGE * PAGES_IN_CHUNK;

#[derive(Default)]
pub struct Ids {
    /// Where each chunk's pages are.
    chunks: FxHashMap<u64, usize>,
    pages: Vec<Page>,
    others: FxHashMap<u64, ObjectIx>,
    count: usize,
}

#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
struct Page {
    starts: u64,
    first: u32,
}

/// Ids in the file's order, gathered by one thread.
#[derive(Default)]
pub struct Runs {
    runs: Vec<Run>,
    last: u64,
}

enum Run {
    Page { address: u64, starts: u64 },
    Alone(u64),
}

impl Runs {
    #[inline]
    pub fn add(&mut self, id: u64) {
        let bit = 1 << (id % PAGE / ALIGNMENT);
        let address = id - id % PAGE;
        match self.runs.last_mut() {
            _ if !id.is_multiple_of(ALIGNMENT) => self.add_alone(id),
            Some(Run::Page { address: open, starts }) if *open == address && id > self.last => *starts |= bit,
            _ => self.runs.push(Run::Page { address, starts: bit }),
        }
        self.last = id;
    }

    /// For an object that is written apart from its neighbours, as HotSpot's classes are.
    pub fn add_alone(&mut self, id: u64) {
        self.runs.push(Run::Alone(id));
    }
}

impl Ids {
    pub fn count(&self) -> usize {
        self.count
    }

    pub fn append(&mut self, runs: Runs) {
        for run in runs.runs {
            match run {
                Run::Alone(id) => self.add_other(id),
                Run::Page { address, starts } => self.add_page(address, starts),
            }
        }
    }

    fn add_other(&mut self, id: u64) {
        self.others.insert(id, ObjectIx::at(self.count));
        self.count += 1;
    }

    fn add_page(&mut self, address: u64, starts: u64) {
        // Scattered ids would each take a chunk.
        if self.chunks.len() < 1024 + self.count / 16 && !self.chunks.contains_key(&(address / CHUNK)) {
            self.chunks.insert(address / CHUNK, self.pages.len());
            self.pages.resize(self.pages.len() + PAGES_IN_CHUNK as usize, Page::default());
        }
        if let Some(at) = self.page_of(address).filter(|&at| self.pages[at].starts == 0) {
            self.pages[at] = Page { starts, first: self.count as u32 };
            self.count += starts.count_ones() as usize;
            return;
        }
        for bit in (0..64).filter(|bit| starts >> bit & 1 == 1) {
            self.add_other(address + bit * ALIGNMENT);
        }
    }

    #[inline]
    fn page_of(&self, id: u64) -> Option<usize> {
        Some(self.chunks.get(&(id / CHUNK))? + (id % CHUNK / PAGE) as usize)
    }

    /// `None` for null, and for an object that the dump names but does not hold.
    #[inline(always)]
    pub fn find(&self, id: u64) -> Option<ObjectIx> {
        if id == 0 {
            return None;
        }
        if let Some(at) = self.page_of(id).filter(|_| id.is_multiple_of(ALIGNMENT)) {
            let Page { starts, first } = self.pages[at];
            let bit = 1 << (id % PAGE / ALIGNMENT);
            if starts & bit != 0 {
                return Some(ObjectIx(first + (starts & (bit - 1)).count_ones()));
            }
        }
        self.others.get(&id).copied()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::testing::seeded;

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn an_id_is_found_where_a_search_of_the_list_finds_it(
            steps in prop::collection::vec(prop_oneof![8 => (1..9u64).prop_map(|words| 8 * words), 1 => 1..9u64, 1 => Just(3000), 1 => any::<u64>()], 1..200),
            cut: prop::sample::Index,
        ) {
            let mut list = Vec::new();
            let mut id = 0u64;
            for step in steps {
                id = if step == 3000 { id / 16 * 8 } else { id.wrapping_add(step) };
                if id != 0 && !list.contains(&id) {
                    list.push(id);
                }
            }
            let mut ids = Ids::default();
            for piece in list.chunks(1 + cut.index(50)) {
                let mut runs = Runs::default();
                for &id in piece {
                    runs.add(id);
                }
                ids.append(runs);
            }
            for id in list.iter().flat_map(|&id| [id, id.wrapping_add(8), id ^ 1]) {
                prop_assert_eq!(ids.find(id), list.iter().position(|&other| other == id).map(ObjectIx::at));
            }
        }
    }
}
