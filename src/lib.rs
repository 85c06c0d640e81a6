//! defrost: a terminal workbench for Android freezes and growing heaps.
//!
//! The library exists for the binary. Its interface is the command line, so only [`run`] is public.

mod anr;
mod cli;
mod config;
mod demo;
mod doctor;
mod error;
mod files;
mod heap;
mod input;
mod investigation;
mod mapping;
mod names;
mod notes;
mod progress;
mod report;
mod run_log;
mod source;
#[cfg(test)]
mod testing;
mod text;
mod ticket;
mod trace;
mod trace_processor;
mod tui;
mod units;
mod wire;
mod yaml;

/// Runs the command that the process's arguments name, and returns its exit code.
pub fn run() -> std::process::ExitCode {
    cli::run()
}
