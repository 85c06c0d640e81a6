//! A phone, through the user's own `adb`: commands in, ordinary files out. Nothing here judges the evidence.
//!
//! Every call has a deadline and can be cancelled. A file gets its name only once it is known to be whole.

mod adb;
mod anr;
mod apps;
mod bugreport;
mod child;
mod collect;
mod dropbox;
mod folder;
mod heap;
mod leftovers;
mod phone;
mod recording;
mod runner;
mod threads;

use std::path::PathBuf;
use std::time::Duration;

pub use adb::{Adb, Attached, HOW_TO_ATTACH};
pub use anr::AnrWatch;
pub use apps::{App, ProcessName};
pub use folder::{Folder, Saved};
pub use heap::Series;
pub use phone::Phone;
pub use recording::TRACE_CONFIG;
pub use runner::Runner;

/// Between two questions to the phone. Asking more often would show in a trace.
const POLL: Duration = Duration::from_millis(500);

/// One phone, and the folder that its evidence goes to.
pub struct Capture {
    pub phone: Phone,
    pub folder: Folder,
}

/// How to reach a phone.
#[derive(Clone, Debug, Default)]
pub struct Access {
    /// The one that the user's own config names.
    pub adb: Option<PathBuf>,
    pub serial: Option<String>,
    /// Where a run notes what it has on the phone.
    pub data_folder: Option<PathBuf>,
}
