//! Retraces a minified dump, before anything reasons about its frames.

use super::model::{Dump, Snapshot, Thread};
use crate::base::error::Result;
use crate::code::mapping::Mappings;
use crate::code::retrace::{self, Fit, Retrace, Retracer};

/// Each process is taken alone: a bugreport's other apps were built with other mappings.
pub fn apply(dump: &mut Dump, mappings: &Mappings) -> Result<()> {
    dump.snapshots_mut().try_for_each(|snapshot| retrace_process(snapshot, mappings))
}

fn retrace_process(snapshot: &mut Snapshot, mappings: &Mappings) -> Result<()> {
    match retrace::fit(snapshot.java_frames(), mappings)? {
        Fit::Mapping(mut retracer) => {
            for thread in &mut snapshot.threads {
                retrace_thread(thread, &mut retracer);
            }
            snapshot.retrace = Some(retracer.counts);
        }
        Fit::OtherBuild(id) => snapshot.retrace = Some(Retrace { map_id: Some(id), ..Retrace::default() }),
        Fit::NoMapping(why) => snapshot.no_mapping = why,
    }
    Ok(())
}

fn retrace_thread(thread: &mut Thread, retracer: &mut Retracer) {
    let moved_to = retracer.stack(&mut thread.frames);
    thread.move_notes(&moved_to);
    for note in &mut thread.notes {
        if let Some(monitor) = &mut note.monitor {
            monitor.original = monitor.class.as_deref().and_then(|class| retracer.class_name(class));
        }
    }
}
