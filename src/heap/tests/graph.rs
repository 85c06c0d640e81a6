//! The graph's clever parts against plain searches, on random heaps.

use proptest::prelude::*;

use super::*;
use crate::base::testing::seeded;
use crate::heap::graph::{ObjectIx, TOP, UNREACHED};

/// Roots of three rounds, so that the tree is not always the breadth-first one.
fn heap_of(lists: &[Vec<u32>], roots: &[u32]) -> Holdings {
    one_dump(|heap| {
        heap.set_header("java.lang.Object[]", 12);
        let ids: Vec<_> = (0..lists.len() as u32).map(|node| heap.upcoming(node)).collect();
        for list in lists {
            heap.array(&list.iter().map(|&target| ids[target as usize]).collect::<Vec<_>>());
        }
        for &root in roots {
            match root % 3 {
                0 => heap.root(tag::ROOT_UNKNOWN, ids[root as usize], &[]),
                1 => heap.root(tag::ROOT_THREAD_OBJECT, ids[root as usize], &[root, 0]),
                _ => heap.root(tag::ROOT_VM_INTERNAL, ids[root as usize], &[]),
            }
        }
    })
}

fn reached_without(lists: &[Vec<u32>], roots: &[u32], removed: Option<u32>) -> Vec<bool> {
    let mut reached = vec![false; lists.len()];
    let mut stack = roots.to_vec();
    while let Some(node) = stack.pop() {
        if Some(node) != removed && !std::mem::replace(&mut reached[node as usize], true) {
            stack.extend(&lists[node as usize]);
        }
    }
    reached
}

fn graphs() -> impl Strategy<Value = (Vec<Vec<u32>>, Vec<u32>)> {
    (1..30u32, 2..5usize).prop_flat_map(|(count, most)| {
        let lists = prop::collection::vec(prop::collection::vec(0..count, 0..most), count as usize);
        (lists, prop::collection::vec(0..count, 1..4))
    })
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn dominators_retained_sizes_and_referrers_equal_the_brute_force_oracles((lists, roots) in graphs()) {
        let heap = heap_of(&lists, &roots).last;
        let nodes = 0..lists.len() as u32;
        let reached = reached_without(&lists, &roots, None);
        let without: Vec<_> = nodes.clone().map(|removed| reached_without(&lists, &roots, Some(removed))).collect();
        // A node's dominators are those without which it is not reached; the immediate one has the most of its own.
        let above = |node: u32| {
            nodes.clone().filter(|&other| other != node && !without[other as usize][node as usize]).collect::<Vec<_>>()
        };
        for node in nodes.clone() {
            let object = ObjectIx(node);
            let mut referrers: Vec<_> =
                heap.graph.holders_of(object).chain(heap.graph.loose_links_to(object)).map(|it| it.source.0).collect();
            referrers.sort_unstable();
            let sources = nodes.clone().flat_map(|from| lists[from as usize].iter().filter(|&&to| to == node).map(move |_| from));
            prop_assert_eq!(referrers, sources.collect::<Vec<_>>());
            if !reached[node as usize] {
                prop_assert_eq!(heap.dominators.of_object(&heap.graph, object), UNREACHED);
                continue;
            }
            let immediate = above(node).into_iter().max_by_key(|&other| above(other).len());
            prop_assert_eq!(heap.dominators.of_object(&heap.graph, object), immediate.map_or(TOP, ObjectIx));
            let freed = nodes.clone().filter(|&other| reached[other as usize] && !without[node as usize][other as usize]);
            let bytes: u64 = freed.map(|other| 12 + 4 * lists[other as usize].len() as u64).sum();
            prop_assert_eq!(heap.dominators.retained(object), bytes);
        }
    }
}

#[test]
fn a_retained_size_above_4_gib_is_whole() {
    let holdings = one_dump(|heap| {
        let halves = [heap.bytes(3 << 30), heap.bytes(3 << 30)];
        let both = heap.array(&halves);
        heap.set_static("com.app.Big.both", both);
    });
    assert_eq!(holdings.last.dominators.retained(ObjectIx(2)), (6 << 30) + 8);
}
