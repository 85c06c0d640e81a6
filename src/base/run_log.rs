//! One line for each command in `.defrost/log/runs.jsonl`. A log that cannot be written never fails a command.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use serde::Serialize;

#[derive(Serialize)]
struct Line<'a> {
    schema: u32,
    time: String,
    version: &'a str,
    command: &'a str,
    args: Vec<String>,
    exit: u8,
    duration_ms: u128,
    error: Option<&'a str>,
    #[serde(flatten)]
    facts: &'a Facts,
}

/// What a command adds to its own line.
pub type Facts = serde_json::Map<String, serde_json::Value>;

pub fn record(command: &str, exit: u8, took: Duration, error: Option<&str>, facts: &Facts) {
    if std::env::var_os("DEFROST_NO_RECORD").is_some_and(|value| !value.is_empty() && value != "0") {
        return;
    }
    let now = jiff::Timestamp::now();
    let line = Line {
        schema: 1,
        time: format!("{now:.0}"),
        version: env!("CARGO_PKG_VERSION"),
        command,
        args: std::env::args_os().skip(1).map(|arg| arg.to_string_lossy().into_owned()).collect(),
        exit,
        duration_ms: took.as_millis(),
        error,
        facts,
    };
    let _ = append(Path::new(".defrost"), &line);
}

fn append(folder: &Path, line: &Line) -> io::Result<()> {
    let log = folder.join("log/runs.jsonl");
    // A checkout can carry links; the log must not follow one onto some other file.
    if log.ancestors().any(Path::is_symlink) {
        return Ok(());
    }
    super::files::create_ignored_folder(folder)?;
    fs::create_dir_all(folder.join("log"))?;
    let mut bytes = serde_json::to_vec(line)?;
    bytes.push(b'\n');
    // One write in append mode keeps the lines of parallel runs apart.
    File::options().create(true).append(true).open(log)?.write_all(&bytes)
}
