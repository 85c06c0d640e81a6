//! `dumpsys meminfo`, in every layout since Android 4, and which part of the memory grows.

use serde::Serialize;

use super::series::change;
use crate::base::error::{Error, Result};

/// One process. Sizes are PSS in KiB.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Meminfo {
    pub pid: Option<u32>,
    pub name: Option<String>,
    pub java_heap_kb: Option<u64>,
    pub native_heap_kb: Option<u64>,
    pub graphics_kb: Option<u64>,
    pub total_pss_kb: Option<u64>,
    pub swap_kb: Option<u64>,
    /// What is swapped out of the two heaps, which their PSS leaves out.
    pub java_swap_kb: Option<u64>,
    pub native_swap_kb: Option<u64>,
    /// Instances, garbage included.
    pub activities: Option<u64>,
    pub views: Option<u64>,
    pub warnings: Vec<String>,
}

const START: &str = "** MEMINFO in pid ";
const GRAPHICS_ROWS: [&str; 5] = ["Gfx dev", "EGL mtrack", "GL mtrack", "Graphics", "GL"];

/// Less than this, in KiB, is noise in a PSS figure.
const LEAST_GROWTH: i64 = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MemoryPart {
    Graphics,
    JavaHeap,
    NativeHeap,
    /// Code, stacks and all the rest.
    Other,
}

/// The part that gained most from one reading to another.
#[derive(Clone, Copy, Debug)]
pub struct Growth {
    pub part: MemoryPart,
    pub gain_kb: i64,
}

impl Meminfo {
    fn size_kb(&self, part: MemoryPart) -> u64 {
        let java = self.java_heap_kb.unwrap_or(0).saturating_add(self.java_swap_kb.unwrap_or(0));
        let native = self.native_heap_kb.unwrap_or(0).saturating_add(self.native_swap_kb.unwrap_or(0));
        let graphics = self.graphics_kb.unwrap_or(0);
        match part {
            MemoryPart::JavaHeap => java,
            MemoryPart::NativeHeap => native,
            MemoryPart::Graphics => graphics,
            MemoryPart::Other => {
                let named = java.saturating_add(native).saturating_add(graphics);
                self.total_pss_kb.unwrap_or(0).saturating_sub(named)
            }
        }
    }

    pub fn growth_until(&self, later: &Self) -> Option<Growth> {
        let parts = [MemoryPart::Graphics, MemoryPart::JavaHeap, MemoryPart::NativeHeap, MemoryPart::Other];
        let gains = parts.map(|part| Growth { part, gain_kb: change(self.size_kb(part), later.size_kb(part)) });
        gains.into_iter().max_by_key(|growth| growth.gain_kb).filter(|growth| growth.gain_kb >= LEAST_GROWTH)
    }

    fn is_of(&self, process: &str) -> bool {
        self.name.as_deref() == Some(process) || self.pid.is_some_and(|pid| pid.to_string() == process)
    }
}

/// The process with that name or pid, or else the file's first, with a warning that says so.
pub fn of_process(text: &str, process: Option<&str>) -> Result<Meminfo> {
    let mut all = parse(text);
    if all.is_empty() {
        let cause = if text.contains("No process found") {
            "it says that no process was found"
        } else {
            "it holds no meminfo of a process"
        };
        return Err(Error::new(cause, "Run `adb shell dumpsys meminfo PACKAGE` while the app is running."));
    }
    if let Some(wanted) = process.and_then(|process| all.iter().position(|info| info.is_of(process))) {
        return Ok(all.swap_remove(wanted));
    }
    let count = all.len();
    let mut first = all.swap_remove(0);
    if process.is_some() {
        first.warnings.push("The process that was asked for is not in the file; this is its first.".to_owned());
    } else if count > 1 {
        first
            .warnings
            .push(format!("The file has {count} processes and this is the first; `--process` picks another."));
    }
    Ok(first)
}

pub fn parse(text: &str) -> Vec<Meminfo> {
    let blocks: Vec<_> = if text.contains(START) { text.split(START).skip(1).collect() } else { vec![text] };
    let has_figures = |it: &Meminfo| it.total_pss_kb.or(it.java_heap_kb).is_some();
    blocks.into_iter().map(process).filter(has_figures).collect()
}

fn process(block: &str) -> Meminfo {
    let title = block.lines().next().unwrap_or_default();
    let (table, summary) = block.split_once("App Summary").unwrap_or((block, ""));
    let stated = |label: &str| number(summary.split_once(label)?.1.split_whitespace().next()?);
    // Without its indentation the header says nothing, and every known layout has Pss first.
    let pss = column(table, "Pss").unwrap_or(0);
    let cell = |labels: &[&str], column: usize| {
        table.lines().find_map(|line| {
            let words: Vec<_> = line.split_whitespace().collect();
            let (label, figures) = words.split_at(words.iter().position(|word| number(word).is_some())?);
            labels.contains(&label.join(" ").as_str()).then(|| number(figures.get(column)?))?
        })
    };
    let row = |labels: &[&str]| cell(labels, pss);
    let swapped = |labels: &[&str]| cell(labels, column(table, "Swap")?);
    let objects = block.split_once(" Objects").or_else(|| block.split_once("\nObjects")).unwrap_or_default().1;
    let counted = |label: &str| {
        let mut words = objects.split_whitespace();
        words.find(|word| *word == label).and_then(|_| number(words.next()?))
    };
    let graphics_rows = || GRAPHICS_ROWS.iter().filter_map(|label| row(&[label])).reduce(u64::saturating_add);
    let mut info = Meminfo {
        pid: title.split(' ').next().and_then(|pid| pid.parse().ok()),
        name: title.split_once('[').and_then(|(_, rest)| rest.split_once(']')).map(|(name, _)| name.to_owned()),
        java_heap_kb: stated("Java Heap:").or_else(|| row(&["Dalvik Heap", "Dalvik"])),
        native_heap_kb: stated("Native Heap:").or_else(|| row(&["Native Heap", "Native"])),
        graphics_kb: stated("Graphics:").or_else(graphics_rows),
        total_pss_kb: stated("TOTAL PSS:").or_else(|| stated("TOTAL:")).or_else(|| row(&["TOTAL"])),
        swap_kb: stated("TOTAL SWAP PSS:").or_else(|| stated("TOTAL SWAP (KB):")),
        java_swap_kb: swapped(&["Dalvik Heap", "Dalvik"]),
        native_swap_kb: swapped(&["Native Heap", "Native"]),
        activities: counted("Activities:"),
        views: counted("Views:"),
        warnings: Vec::new(),
    };
    if summary.is_empty() {
        info.warnings.push(
            "There is no App Summary, so the Java heap is the Dalvik row, which leaves out the boot image.".to_owned(),
        );
    }
    let figures = [
        ("Java heap", info.java_heap_kb),
        ("native heap", info.native_heap_kb),
        ("graphics", info.graphics_kb),
        ("total", info.total_pss_kb),
    ];
    info.warnings.extend(
        figures.iter().filter(|(_, figure)| figure.is_none()).map(|(name, _)| format!("There is no row for {name}.")),
    );
    let unplaced_swap = info.swap_kb.filter(|_| info.java_swap_kb.is_none());
    if let Some(swap) = unplaced_swap.filter(|&swap| info.total_pss_kb.is_some_and(|total| swap > total / 10)) {
        info.warnings
            .push(format!("{swap} KiB is swapped out, so a heap that seems to shrink may only have been swapped."));
    }
    info
}

/// Column names take two lines, aligned to the right. This is the first from the left with `word` in its name.
fn column(table: &str, word: &str) -> Option<usize> {
    let lines: Vec<_> = table.lines().collect();
    let rule = lines.iter().position(|line| line.trim_start().starts_with("------"))?;
    let header = &lines[rule.saturating_sub(2)..rule];
    if !lines[rule].starts_with(' ') {
        // Then only a name whose two lines have every column can be counted to.
        let names: Vec<_> = header.first()?.split_whitespace().collect();
        return names
            .iter()
            .position(|name| name.starts_with(word))
            .filter(|_| names.len() == lines[rule].split_whitespace().count());
    }
    let start = header.iter().filter_map(|line| line.find(word)).min()?;
    Some(lines[rule].get(..start)?.matches("- ").count())
}

fn number(word: &str) -> Option<u64> {
    word.replace(',', "").parse().ok()
}
