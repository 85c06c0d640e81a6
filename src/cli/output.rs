//! Results to stdout; progress and warnings to stderr.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use super::options::Context;
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::base::progress::{News, Progress};
use crate::base::text::{is_unsafe, printable};
use crate::report::document::Document;
use crate::report::{SCHEMA, markdown};

/// Quick work shows no progress at all.
const PATIENCE: Duration = Duration::from_millis(250);

/// Draws only when stderr is a terminal.
static PROGRESS_LINE: LazyLock<ProgressBar> = LazyLock::new(|| {
    let style = ProgressStyle::with_template("{wide_msg}").expect("the template is valid");
    ProgressBar::new_spinner().with_style(style)
});

impl Context {
    /// Prints the report as the flags ask, and writes `--json-out`.
    pub fn emit(&self, report: &impl Serialize, document: impl FnOnce() -> Document) -> Result<()> {
        self.emit_text(report, || markdown::render(&document()))
    }

    pub fn emit_text(&self, report: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        let json = || serde_json::to_string_pretty(report).map(|json| escape_controls(json) + "\n");
        let json = || {
            json().map_err(|error| Error::new(format!("the report has no JSON form: {error}"), "Report this as a bug."))
        };
        if let Some(path) = &self.options.json_out {
            files::write_whole(path, json()?.as_bytes())?;
        }
        if self.options.json { print(&json()?) } else { self.print_markdown(&text()) }
    }

    /// What a command has written, one to a line.
    pub fn emit_files<'a>(&self, paths: impl Iterator<Item = &'a Path>) -> Result<()> {
        #[derive(Serialize)]
        struct Written<'a> {
            schema: u32,
            files: Vec<Cow<'a, str>>,
        }
        let written = Written { schema: SCHEMA, files: paths.map(Path::to_string_lossy).collect() };
        self.emit_text(&written, || written.files.iter().map(|path| format!("{}\n", printable(path))).collect())
    }

    fn print_markdown(&self, text: &str) -> Result<()> {
        if self.uses_colour() { print(&markdown::coloured(text)) } else { print(text) }
    }
}

/// JSON escapes only the C0 controls, and a terminal obeys the C1 ones and direction overrides too.
fn escape_controls(json: String) -> String {
    let is_raw_control = |c: char| c != '\n' && is_unsafe(c);
    if json.is_ascii() && !json.contains('\u{7f}') {
        return json;
    }
    json.chars().map(|c| if is_raw_control(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() }).collect()
}

/// A reader that closed the pipe has had all it wanted.
pub fn print(text: &str) -> Result<()> {
    clear_progress();
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Error::writing("standard output", &error)),
        _ => Ok(()),
    }
}

pub fn warn(message: &impl Display) {
    clear_progress();
    let _ = writeln!(io::stderr(), "defrost: {message}");
}

/// One line on a terminal's stderr, rewritten in place, once the work has taken long enough to wonder about.
pub fn progress() -> Progress {
    let started = Instant::now();
    Progress::new(move |news| match news {
        News::Announcement(text) => warn(&text),
        News::Step(step) if started.elapsed() > PATIENCE => {
            if PROGRESS_LINE.is_finished() {
                PROGRESS_LINE.reset();
            }
            PROGRESS_LINE.set_message(printable(step).into_owned());
        }
        News::Step(_) => {}
    })
}

fn clear_progress() {
    if let Some(line) = LazyLock::get(&PROGRESS_LINE) {
        line.finish_and_clear();
    }
}
