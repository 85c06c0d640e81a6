//! defrost: a terminal workbench for Android freezes and growing heaps.
//!
//! The library exists for the binary. Its interface is the command line, so only [`run`] is public.

mod anr;
mod base;
mod cli;
mod code;
mod demo;
mod device;
mod doctor;
mod heap;
mod input;
mod investigation;
mod pull;
mod report;
mod source;
mod ticket;
mod trace;
mod tui;

/// Runs the command that the process's arguments name, and returns its exit code.
pub fn run() -> std::process::ExitCode {
    cli::run()
}
