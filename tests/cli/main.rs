//! The binary, held to its interface.

mod agreement;
mod anr_advice;
mod anr_chains;
mod anr_checkout;
mod anr_forms;
mod anr_frames;
mod anr_locks;
mod anr_logs;
mod anr_native;
mod anr_reading;
mod anr_threads;
mod anr_verdict;
mod archives;
mod commits;
mod conventions;
mod folders;
mod group;
mod heap;
mod heap_objects;
mod init;
mod licenses;
mod limits;
mod manual;
mod mapping;
mod mark;
#[cfg(unix)]
mod phone;
#[cfg(unix)]
mod pty;
mod pull;
mod real_heaps;
mod released;
mod releases;
#[cfg(unix)]
mod strangers;
mod support;
#[cfg(target_os = "linux")]
mod symbols;
#[cfg(unix)]
mod terminal;
mod ticket;
mod trace;
mod triage;
