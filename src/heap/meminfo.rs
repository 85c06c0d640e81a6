//! `dumpsys meminfo`, in every layout since Android 4.

use serde::Serialize;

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
    pub warnings: Vec<String>,
}

const START: &str = "** MEMINFO in pid ";
const GRAPHICS_ROWS: [&str; 5] = ["Gfx dev", "EGL mtrack", "GL mtrack", "Graphics", "GL"];

pub fn parse(text: &str) -> Vec<Meminfo> {
    let blocks: Vec<_> = if text.contains(START) { text.split(START).skip(1).collect() } else { vec![text] };
    let has_figures = |it: &Meminfo| it.total_pss_kb.or(it.java_heap_kb).is_some();
    blocks.into_iter().map(process).filter(has_figures).collect()
}

fn process(block: &str) -> Meminfo {
    let title = block.lines().next().unwrap_or_default();
    let (table, summary) = block.split_once("App Summary").unwrap_or((block, ""));
    let stated = |label: &str| number(summary.split_once(label)?.1.split_whitespace().next()?);
    let pss = pss_column(table);
    let row = |labels: &[&str]| {
        table.lines().find_map(|line| {
            let words: Vec<_> = line.split_whitespace().collect();
            let (label, figures) = words.split_at(words.iter().position(|word| number(word).is_some())?);
            labels.contains(&label.join(" ").as_str()).then(|| number(figures.get(pss)?))?
        })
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
    if let Some(swap) = info.swap_kb.filter(|&swap| info.total_pss_kb.is_some_and(|total| swap > total / 10)) {
        info.warnings
            .push(format!("{swap} KiB is swapped out, so a heap that seems to shrink may only have been swapped."));
    }
    info
}

/// Column names take two lines, aligned to the right. The first `Pss` from the left is the total.
fn pss_column(table: &str) -> usize {
    let lines: Vec<_> = table.lines().collect();
    let column = || {
        let rule = lines.iter().position(|line| line.trim_start().starts_with("------"))?;
        let start = lines[rule.saturating_sub(2)..rule].iter().filter_map(|line| line.find("Pss")).min()?;
        // Without its indentation the header says nothing, and every known layout has Pss first.
        lines[rule].starts_with(' ').then(|| lines[rule].get(..start).map(|before| before.matches("- ").count()))?
    };
    column().unwrap_or(0)
}

fn number(word: &str) -> Option<u64> {
    word.replace(',', "").parse().ok()
}
