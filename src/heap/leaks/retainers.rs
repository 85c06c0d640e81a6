//! Where the bytes of one dump gather.

use super::paths::{Held, PathIx, PathStep, Paths};

const LEAST: u64 = 1024;

/// Each chain is followed while one child has nearly all of its bytes, and is listed once.
pub fn find(paths: &Paths, children: &[Vec<PathIx>]) -> Vec<PathIx> {
    let mut open: Vec<_> = paths.indexed().filter(|(_, path)| path.parent.is_none()).map(|(index, _)| index).collect();
    let mut found = Vec::new();
    while let Some(index) = open.pop() {
        let path = paths.get(index);
        let below = &children[index];
        let Held { retained, count, .. } = path.last();
        let is_not_the_apps = matches!(path.step, PathStep::Class(_)) || 10 * path.app_bytes < retained;
        // What it leads to is shared, so the bytes gather further down.
        let only_leads_there = path.app_bytes > 10 * retained;
        let is_main_child = |child: &&PathIx| {
            let child = paths.get(**child);
            let is_bare_data = child.step == PathStep::Inside
                || (child.class.ends_with("[]") && !child.class.contains('.') && child.step != PathStep::Element);
            count == 1 && !is_bare_data && 10 * child.last().retained >= 7 * retained
        };
        match below.iter().find(is_main_child) {
            _ if path.app_bytes < LEAST => {}
            _ if is_not_the_apps || only_leads_there => open.extend(below),
            Some(&child) => open.push(child),
            None if retained >= LEAST && path.step != PathStep::Inside => found.push(index),
            None => {}
        }
    }
    found
}
