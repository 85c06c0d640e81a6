//! The files that a report may replace: an earlier report, or anything else that is neither an input nor evidence.

use std::path::Path;

use crate::anr;
use crate::base::error::{Error, Result};
use crate::input::{self, Kind, leak_trace};

pub fn check<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    if !output.is_file() {
        return Ok(());
    }
    let refusal = |cause: String| Err(Error::new(cause, "Name another file to write to.").in_file(output.display()));
    if inputs.into_iter().any(|input| input.is_file() && same_file::is_same_file(input, output).unwrap_or(false)) {
        return refusal("it is one of the inputs, and is not overwritten".to_owned());
    }
    // What cannot be read may still be written, as a log may.
    let what = match input::sniff(output) {
        Ok(Kind::Text) if holds_a_report(output) => "an ANR report or a leak trace",
        Ok(Kind::Text) | Err(_) => return Ok(()),
        Ok(kind) => kind.describe(),
    };
    refusal(format!("it is {what}, and is not overwritten"))
}

fn holds_a_report(path: &Path) -> bool {
    // Text that is too large to read is none of ours.
    input::read_text(path).map_or(true, |text| {
        let is_evidence = || !anr::parse(&text).entries.is_empty() || leak_trace::recognise(&text).is_some();
        !input::is_our_report(&text) && (text.contains("== dumpstate") || is_evidence())
    })
}
