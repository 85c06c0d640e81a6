//! The heap report as a document and as findings.

use super::{HeapReport, HeapWarning};
use crate::base::text::{Prose, counted, lit, prose};
use crate::base::units::{bytes, grouped, signed, sparkline};
use crate::heap::hprof::Space;
use crate::heap::series::{ClassSeries, Delta, Doubt, DumpTotals, change};
use crate::report::document::{Document, Section, code, left, more, right};
use crate::report::finding::{Finding, FindingKey, Rank, Target};

impl HeapReport {
    pub fn title(&self) -> Prose {
        let first = &self.snapshots[0];
        let last = &self.snapshots[self.snapshots.len() - 1];
        let heap = self.heap.map_or("heap".to_owned(), |space| format!("{space} heap"));
        match self.snapshots.len() {
            1 => prose!(
                "The {heap} holds {} in {}",
                bytes(last.total_shallow_bytes),
                counted(last.object_count as usize, "object")
            ),
            count => {
                let from = first.total_shallow_bytes;
                let to = last.total_shallow_bytes;
                prose!(
                    "The {heap} went from {} to {} ({}) over {count} dumps",
                    bytes(from),
                    bytes(to),
                    signed(change(from, to), bytes)
                )
            }
        }
    }

    pub fn document(&self, top: usize) -> Document {
        let mut sections = vec![
            Section::new("").bullets(self.warnings.iter().map(|warning| prose!("Warning: {}", warning.sentence()))),
            self.snapshot_section(),
        ];
        if self.snapshots.len() == 1 {
            sections.push(self.class_section(top));
        }
        for step in &self.steps {
            let table = Section::new(&format!("Step {} → {}", step.from_index, step.to_index));
            let table = table.table(
                [right("Δ count"), right("Δ bytes"), right("Count"), right("Bytes"), left("Class")],
                step.deltas.iter().take(top).map(delta_row),
            );
            sections.push(
                table.paragraphs(step.deltas.is_empty().then(|| "No class changed.".into())).paragraphs(more(
                    step.deltas.len(),
                    top,
                    "class",
                )),
            );
        }
        if self.snapshots.len() > 2 {
            let changed: Vec<_> = self
                .classes
                .iter()
                .filter(|it| it.total_delta_count != 0 || it.total_delta_bytes != 0)
                .cloned()
                .collect();
            sections.extend([self.series_section("First to last", &changed, top), self.growth_section(top)]);
        }
        sections.extend(self.native_context.as_ref().map(|context| context.section()));
        Document::new(self.title(), sections)
    }

    /// Of the first dump.
    pub fn class_section(&self, top: usize) -> Section {
        let row = |class: &ClassSeries| {
            vec![grouped(class.counts[0]).into(), bytes(class.bytes[0]).into(), code(&class.class_name)]
        };
        let table = Section::new("Classes")
            .table([right("Count"), right("Bytes"), left("Class")], self.classes.iter().take(top).map(row));
        table.paragraphs(more(self.classes.len(), top, "class"))
    }

    pub fn snapshot_section(&self) -> Section {
        let mut head = vec![right("#"), left("Dump"), right("Classes"), right("Objects"), right("Shallow")];
        let mut spaces = Vec::new();
        if self.snapshots.iter().any(|snapshot| snapshot.heaps.keys().any(|space| *space != Space::App)) {
            head.extend([right("App"), right("Zygote"), right("Image")]);
            spaces.extend([Space::App, Space::Zygote, Space::Image]);
        }
        let row = |it: &DumpTotals| {
            let mut cells = vec![
                prose!("{}", it.index),
                code(&it.path),
                grouped(it.class_count as u64).into(),
                grouped(it.object_count).into(),
                bytes(it.total_shallow_bytes).into(),
            ];
            for space in &spaces {
                cells.push(bytes(it.heaps.get(space).map_or(0, |amount| amount.bytes)).into());
            }
            cells
        };
        Section::new("Snapshots").table(head, self.snapshots.iter().map(row))
    }

    pub fn growth_section(&self, top: usize) -> Section {
        let by = self.diff_by;
        let note = prose!(
            "These never fall by {by}, and end higher. Garbage counts here; `defrost leaks` finds what is held, and by what."
        );
        self.series_section("Monotonic growth candidates", &self.monotonic_growth, top)
            .paragraphs((!self.monotonic_growth.is_empty()).then_some(note))
    }

    fn series_section(&self, title: &str, classes: &[ClassSeries], top: usize) -> Section {
        let row = |class: &ClassSeries| {
            let values = class.values(self.diff_by);
            let unit = self.diff_by.pick(grouped as fn(u64) -> String, bytes);
            let trend = prose!("{} {} → {}", sparkline(values), unit(values[0]), unit(values[values.len() - 1]));
            vec![
                signed(class.total_delta_count, grouped).into(),
                signed(class.total_delta_bytes, bytes).into(),
                trend,
                code(&class.class_name),
            ]
        };
        let table = Section::new(title).table(
            [right("Δ count"), right("Δ bytes"), left("Trend"), left("Class")],
            classes.iter().take(top).map(row),
        );
        table.paragraphs(classes.is_empty().then(|| "None.".into())).paragraphs(more(classes.len(), top, "class"))
    }

    pub fn findings(&self) -> Vec<Finding> {
        let dumps = self.snapshots.iter().map(|it| {
            prose!(
                "{}: {}, {}",
                lit(crate::input::file_name(it.path.as_ref())),
                bytes(it.total_shallow_bytes),
                counted(it.object_count as usize, "object")
            )
        });
        let totals = Finding::new(FindingKey::Heap, Rank::Lead, "heap", self.title(), Target::Class(0));
        let mut findings = vec![totals.standing_alone().with("Dumps", dumps)];
        for warning in &self.warnings {
            let key = match warning {
                HeapWarning::Doubt(Doubt::TakenEarlier(index)) => FindingKey::DumpOutOfOrder(*index),
                HeapWarning::Doubt(Doubt::OtherBuild(index)) => FindingKey::DumpOfOtherBuild(*index),
                HeapWarning::NoMapping(_) => FindingKey::HeapMapping,
            };
            findings.push(Finding::new(key, Rank::Problem, "dumps", warning.sentence(), Target::Nothing));
        }
        findings.extend(self.native_context.as_ref().map(|context| context.finding()));
        findings
    }
}

fn delta_row(it: &Delta) -> Vec<Prose> {
    let spans = [
        prose!("{} → {}", grouped(it.count_a), grouped(it.count_b)),
        prose!("{} → {}", bytes(it.bytes_a), bytes(it.bytes_b)),
    ];
    [signed(it.delta_count, grouped).into(), signed(it.delta_bytes, bytes).into()]
        .into_iter()
        .chain(spans)
        .chain([code(&it.class_name)])
        .collect()
}
