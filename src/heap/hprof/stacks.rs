//! The threads' stacks. HotSpot writes them; Android's roots name a thread, but no frame.

use rustc_hash::FxHashMap;

use super::{Hprof, number};
use crate::code::frame::JavaFrame;

#[derive(Default)]
pub struct Stacks {
    /// Class ids, by serial number.
    classes: FxHashMap<u32, u64>,
    frames: FxHashMap<u64, StoredFrame>,
    /// Frame ids from the top down, by serial number.
    traces: FxHashMap<u32, Vec<u64>>,
}

struct StoredFrame {
    method: u64,
    file: u64,
    class: u32,
    line: i32,
}

impl Stacks {
    pub fn add_class(&mut self, body: &[u8], id: usize) {
        self.classes.insert(number(&body[..4]) as u32, number(&body[4..4 + id]));
    }

    pub fn add_frame(&mut self, body: &[u8], id: usize) {
        let frame = StoredFrame {
            method: number(&body[id..2 * id]),
            file: number(&body[3 * id..4 * id]),
            class: number(&body[4 * id..][..4]) as u32,
            line: number(&body[4 * id + 4..]) as i32,
        };
        self.frames.insert(number(&body[..id]), frame);
    }

    pub fn add_trace(&mut self, body: &[u8], id: usize) {
        self.traces.insert(number(&body[..4]) as u32, body[12..].chunks_exact(id).map(number).collect());
    }
}

impl Hprof {
    /// From the top down, each frame with its class's id. It ends at the first frame that the file lacks.
    pub fn stack(&self, trace: u32) -> Vec<(u64, JavaFrame)> {
        let frame = |id: &u64| {
            let stored = self.stacks.frames.get(id)?;
            let class = *self.stacks.classes.get(&stored.class)?;
            let frame = JavaFrame {
                symbol: format!("{}.{}", self.class_name(class), self.string(stored.method)?),
                file: self.string(stored.file).map(Into::into),
                line: u32::try_from(stored.line).ok().filter(|&line| line > 0),
                ..JavaFrame::default()
            };
            Some((class, frame))
        };
        self.stacks.traces.get(&trace).into_iter().flatten().map_while(frame).collect()
    }
}
