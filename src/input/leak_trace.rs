//! LeakCanary's text, which people take for a heap dump or a stack trace.

use crate::base::error::Error;
use crate::base::text::listing;

/// The error that says what the text is, and where its answer stands.
pub fn recognise(text: &str) -> Option<Error> {
    let is_current = text.contains("GC Root:") && text.contains("Leaking:");
    let is_of_version_1 = text.contains("has leaked:") && text.contains("GC ROOT");
    if !is_current && !is_of_version_1 && !text.contains("HEAP ANALYSIS RESULT") {
        return None;
    }
    let lines: Vec<_> = text.lines().collect();
    let is_underlined = |pair: &&[&str]| pair[1].trim_end().ends_with('~');
    let reference = |pair: &[&'_ str]| Some(pair[0].split_once('↓')?.1.trim().to_owned());
    let mut suspects: Vec<_> = lines.windows(2).filter(is_underlined).filter_map(reference).collect();
    suspects.dedup();
    let answer = match suspects.as_slice() {
        [] => String::new(),
        _ => format!("The fault is in a reference that it underlines: {}. ", listing(&suspects, 4)),
    };
    Some(Error::new(
        "this is a LeakCanary leak trace, the result of an analysis, with no heap or threads in it",
        format!(
            "{answer}For every holder and the objects, run `defrost leaks` on the .hprof that LeakCanary saved; its \
             screen shares that file."
        ),
    ))
}
