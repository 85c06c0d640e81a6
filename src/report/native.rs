//! What meminfo adds to a series: whether it is the Java heap that grows at all.

use serde::Serialize;

use super::document::{Section, code};
use super::finding::{Finding, FindingKey, Rank, Target};
use crate::base::text::{Prose, lit, prose};
use crate::base::units::{bytes, grouped, signed};
use crate::heap::meminfo::{Growth, Meminfo, MemoryPart};
use crate::input;
use crate::report::document::{left, right};

#[derive(Debug, Serialize)]
pub struct NativeContext {
    /// The last file's.
    #[serde(flatten)]
    pub last: Meminfo,
    pub series: Vec<Reading>,
    /// Whichever gained most over several files.
    pub growing: Option<MemoryPart>,
    #[serde(skip)]
    growth: Option<Growth>,
}

#[derive(Debug, Serialize)]
pub struct Reading {
    pub path: String,
    #[serde(flatten)]
    pub info: Meminfo,
}

impl NativeContext {
    /// `None` without any reading.
    pub fn new(series: Vec<Reading>) -> Option<Self> {
        let last = series.last()?.info.clone();
        let growth = series[0].info.growth_until(&last);
        Some(Self { last, series, growing: growth.map(|growth| growth.part), growth })
    }

    fn sentence(&self) -> Prose {
        let size = |kb: u64| bytes(kb.saturating_mul(1024));
        let Some(Growth { part, gain_kb }) = self.growth else {
            let total = self.last.total_pss_kb.map_or("an unstated amount".to_owned(), size);
            let steadiness = if self.series.len() > 1 { ", and no part of it grows" } else { "" };
            return prose!("The process uses {total}{steadiness}");
        };
        let name = match part {
            MemoryPart::JavaHeap => "the Java heap",
            MemoryPart::NativeHeap => "the native heap",
            MemoryPart::Graphics => "graphics memory",
            MemoryPart::Other => "code, stacks or other memory",
        };
        let caveat = if part == MemoryPart::JavaHeap { "" } else { ", which a heap dump shows only in part" };
        prose!("It is {name} that grows most, by {}{caveat}", signed(gain_kb, size))
    }

    /// What meminfo counts by itself, and what was swapped out.
    fn notes(&self) -> Vec<Prose> {
        let (first, last) = (&self.series[0].info, &self.last);
        let mut notes = Vec::new();
        for (noun, from, to) in [("Activities", first.activities, last.activities), ("Views", first.views, last.views)]
        {
            match from.zip(to) {
                Some((from, to)) if from != to => notes.push(prose!("{noun}: {} → {}.", grouped(from), grouped(to))),
                Some((_, count)) => notes.push(prose!("{noun}: {}.", grouped(count))),
                None => {}
            }
        }
        if self.activities_pile_up() {
            notes.push("There are more Activities in every reading. Unless the back stack grew, they leak.".into());
        }
        for (heap, swapped) in [("Java", last.java_swap_kb), ("native", last.native_swap_kb)] {
            if let Some(kb) = swapped.filter(|&kb| kb >= 1024) {
                let size = bytes(kb.saturating_mul(1024));
                notes.push(prose!("Another {size} of the {heap} heap is swapped out, and counts in its growth."));
            }
        }
        notes
    }

    fn activities_pile_up(&self) -> bool {
        let counts: Option<Vec<_>> = self.series.iter().map(|reading| reading.info.activities).collect();
        counts.is_some_and(|counts| counts.len() > 1 && counts.is_sorted_by(|a, b| a < b))
    }

    fn figures(info: &Meminfo) -> [String; 4] {
        [info.java_heap_kb, info.native_heap_kb, info.graphics_kb, info.total_pss_kb]
            .map(|kb| kb.map_or("none".to_owned(), |kb| bytes(kb.saturating_mul(1024))))
    }

    fn warnings(&self) -> impl Iterator<Item = Prose> {
        self.last.warnings.iter().map(|warning| warning.as_str().into())
    }

    pub fn section(&self) -> Section {
        let row = |it: &Reading| {
            [code(&it.path), it.info.name.as_ref().map(code).unwrap_or_default()]
                .into_iter()
                .chain(Self::figures(&it.info).map(Prose::from))
                .collect()
        };
        let table = Section::new("Native context").paragraph(prose!("{}.", self.sentence()));
        table
            .table(
                [
                    left("File"),
                    left("Process"),
                    right("Java heap"),
                    right("Native heap"),
                    right("Graphics"),
                    right("Total PSS"),
                ],
                self.series.iter().map(row),
            )
            .bullets(self.notes().into_iter().chain(self.warnings()))
    }

    pub fn finding(&self) -> Finding {
        let line = |it: &Reading| {
            let [java, native, graphics, total] = Self::figures(&it.info);
            prose!(
                "{}: Java {java}, native {native}, graphics {graphics}, total {total}",
                lit(input::file_name(it.path.as_ref()))
            )
        };
        let grows_elsewhere = self.growing.is_some_and(|part| part != MemoryPart::JavaHeap);
        let rank = if grows_elsewhere || self.activities_pile_up() { Rank::Problem } else { Rank::Context };
        Finding::new(FindingKey::Meminfo, rank, "meminfo", self.sentence(), Target::Nothing)
            .standing_alone()
            .with("PSS", self.series.iter().map(line))
            .with("Counts", self.notes())
            .with("Caveats", self.warnings())
    }
}
