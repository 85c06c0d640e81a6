//! The names of a trace's slices. Its fields are the JSON of `defrost names`.

use serde::Serialize;

use crate::base::text::{Prose, counted, listing, lit, prose};
use crate::base::units::{duration_of_ms, grouped, milliseconds};
use crate::report::SCHEMA;
use crate::report::document::{Document, Section, code, left, more, right};
use crate::trace::census::Counted;
use crate::trace::detectors;
use crate::trace::toolchain::Toolchain;

#[derive(Serialize)]
pub struct NamesReport {
    schema: u32,
    toolchain: Toolchain,
    /// `None` for all of them.
    process: Option<String>,
    names: Vec<NameView>,
}

#[derive(Serialize)]
struct NameView {
    name: String,
    count: usize,
    total_ms: f64,
    self_ms: f64,
    max_ms: f64,
    threads: Vec<String>,
    detectors: Vec<&'static str>,
}

impl NamesReport {
    pub fn new(census: Vec<Counted>, process: Option<String>, toolchain: Toolchain) -> Self {
        let view = |it: Counted| NameView {
            name: it.name,
            count: it.count,
            total_ms: milliseconds(it.total as f64),
            self_ms: milliseconds(it.own as f64),
            max_ms: milliseconds(it.longest as f64),
            threads: it.threads.into_iter().collect(),
            detectors: it.detectors.into_iter().map(|at| detectors::ALL[at].id).collect(),
        };
        Self { schema: SCHEMA, toolchain, process, names: census.into_iter().map(view).collect() }
    }

    pub fn document(&self, top: usize) -> Document {
        let row = |it: &NameView| {
            let mut cells = vec![code(&it.name), grouped(it.count as u64).into()];
            cells.extend([it.total_ms, it.self_ms, it.max_ms].map(|ms| Prose::from(duration_of_ms(ms))));
            cells.push(if it.threads.is_empty() {
                "async".into()
            } else {
                listing(it.threads.iter().map(lit), 2).into()
            });
            cells.push(if it.detectors.is_empty() {
                "none".into()
            } else {
                listing(it.detectors.iter().map(lit), 9).into()
            });
            cells
        };
        let head = [
            left("Name"),
            right("Count"),
            right("Total"),
            right("Self"),
            right("Longest"),
            left("Threads"),
            left("Seen by"),
        ];
        let table = Section::new("").table(head, self.names.iter().take(top).map(row));
        let process = self.process.as_ref().map_or("all processes".to_owned(), lit);
        Document::new(
            prose!("{} in {process}", counted(self.names.len(), "slice name")),
            [table.paragraphs(more(self.names.len(), top, "name"))],
        )
    }
}
