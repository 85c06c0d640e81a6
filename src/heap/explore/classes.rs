//! What each class's instances retain together.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::base::error::Result;
use crate::heap::graph::TOP;
use crate::heap::inspected::InspectedHeap;

/// By name. An instance that another of its class dominates is not counted again. What two instances share is in
/// neither, so this is the least that the class retains.
pub fn retained(heap: &InspectedHeap) -> Result<FxHashMap<Arc<str>, u64>> {
    let graph = &heap.graph;
    let tags = &*graph.objects.tags;
    let names: Vec<Arc<str>> =
        graph.objects.classes.indexed().map(|(_, it)| it.name.clone()).chain(["java.lang.Class".into()]).collect();
    let mut totals = vec![0; names.len()];
    // How many instances of each class the walk is inside of.
    let mut open = vec![0u32; names.len()];
    let mut stack = vec![(None, heap.dominators.dominated(graph, TOP)?.iter())];
    while let Some((entered, children)) = stack.last_mut() {
        let Some(&object) = children.next() else {
            if let Some(class) = *entered {
                open[class] -= 1;
            }
            stack.pop();
            continue;
        };
        let class: usize =
            if tags[object].is_class_object() { names.len() - 1 } else { tags[object].class().0 as usize };
        if open[class] == 0 {
            totals[class] += heap.dominators.retained(object);
        }
        open[class] += 1;
        stack.push((Some::<usize>(class), heap.dominators.dominated(graph, object)?.iter()));
    }
    let mut by_name = FxHashMap::default();
    for (name, total) in names.into_iter().zip(totals).filter(|(_, total)| *total > 0) {
        *by_name.entry(name).or_default() += total;
    }
    Ok(by_name)
}
