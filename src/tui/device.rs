//! What the workbench knows of the app on an attached phone.

use std::collections::VecDeque;
use std::sync::Arc;

use super::styled::Styled;
use crate::base::error::Error;
use crate::heap::meminfo::Meminfo;
use crate::investigation::live::{Live, Take};

/// More than the widest sparkline shows.
pub const MOST_READINGS: usize = 600;

pub struct Device {
    pub live: Arc<Live>,
    pub presence: Presence,
    /// Of one process, the latest last.
    pub readings: VecDeque<Meminfo>,
    /// At most one of each kind.
    pub under_way: Vec<UnderWay>,
    /// What has been captured, and what went wrong, the latest last.
    pub log: Vec<Styled>,
    /// The capture whose answer is shown once it has been read.
    pub awaited: Option<Take>,
    /// Counts the changes, so that its two panes are rebuilt without all the others.
    pub generation: u64,
}

pub enum Presence {
    Unknown,
    Running,
    NotRunning,
    Lost(Error),
}

pub struct UnderWay {
    pub take: Take,
    pub step: String,
}

impl Device {
    pub fn new(live: Arc<Live>) -> Self {
        let presence = Presence::Unknown;
        Self {
            live,
            presence,
            readings: VecDeque::new(),
            under_way: Vec::new(),
            log: Vec::new(),
            awaited: None,
            generation: 0,
        }
    }
}
