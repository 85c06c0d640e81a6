//! Names a minified dump back, before anything reasons about its frames.

use std::collections::BTreeSet;

use serde::Serialize;

use super::frame::{Frame, JavaFrame, Retraced};
use super::model::{Dump, Snapshot, Thread};
use super::ownership;
use crate::error::Result;
use crate::mapping::{Mapping, Mappings, Original, Origins};
use crate::names;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Retrace {
    /// Frames named back.
    pub frames: usize,
    /// Frames of a mapped class that the mapping has no place for.
    pub outside: usize,
    /// The id that the report asks for, when the mapping is another build's.
    pub map_id: Option<String>,
}

impl Retrace {
    /// The right mapping leaves no frame outside, and another build's leaves many.
    pub fn is_doubtful(&self) -> bool {
        self.outside > 0 && self.outside * 10 >= self.frames + self.outside
    }
}

/// Each process is taken alone: a bugreport's other apps were built with other mappings.
pub fn apply(dump: &mut Dump, mappings: &Mappings) -> Result<()> {
    for snapshot in dump.entries.iter_mut().flat_map(|entry| &mut entry.snapshots).chain(&mut dump.later) {
        let ids: BTreeSet<&str> = java_frames(snapshot).filter_map(JavaFrame::map_id).collect();
        let ids: Vec<_> = ids.into_iter().collect();
        match mappings.choose(&ids)? {
            Ok(mapping) if !ids.is_empty() && !ids.iter().any(|id| mapping.has_id(id)) => {
                snapshot.retrace = Some(Retrace { map_id: Some(ids[0].to_owned()), ..Retrace::default() });
            }
            Ok(mapping) => snapshot.retrace = Some(name_back(snapshot, &mapping)),
            Err(why) => snapshot.no_mapping = why,
        }
    }
    Ok(())
}

/// Frames from a trace, which belong to no stack. Each becomes the innermost method that it stands for.
pub fn lone_frames(frames: Vec<JavaFrame>, mappings: &Mappings) -> Result<Vec<Frame>> {
    let alone = |frame: &JavaFrame| Thread { frames: vec![Frame::Java(frame.clone())], ..Thread::default() };
    let mut dump = Dump {
        later: vec![Snapshot { threads: frames.iter().map(alone).collect(), ..Snapshot::default() }],
        ..Dump::default()
    };
    if !frames.is_empty() {
        apply(&mut dump, mappings)?;
    }
    let threads = dump.later.into_iter().flat_map(|snapshot| snapshot.threads);
    Ok(threads.zip(frames).map(|(thread, raw)| thread.frames.into_iter().next().unwrap_or(Frame::Java(raw))).collect())
}

/// Whether the frame still reads as R8 wrote it.
pub fn is_minified(frame: &JavaFrame) -> bool {
    let is_renamed =
        || names::is_minified(frame.class()) && ownership::listed(frame.class()).is_none() && !is_foreign(frame);
    frame.retraced.is_none()
        && (frame.map_id().is_some() || frame.file.as_deref() == Some("SourceFile") || is_renamed())
}

fn java_frames(snapshot: &Snapshot) -> impl Iterator<Item = &JavaFrame> {
    snapshot.threads.iter().flat_map(|thread| &thread.frames).filter_map(Frame::java)
}

/// Play services and WebView run in the app's process, minified by their own builds.
fn is_foreign(frame: &JavaFrame) -> bool {
    frame.file.as_deref().is_some_and(|file| file.starts_with(':') || file.starts_with("chromium-"))
}

fn name_back(snapshot: &mut Snapshot, mapping: &Mapping) -> Retrace {
    let is_r8s = java_frames(snapshot).any(|frame| is_unmistakably_r8s(frame, mapping));
    let mut counts = Retrace::default();
    for thread in &mut snapshot.threads {
        if is_r8s {
            name_frames_back(thread, mapping, &mut counts);
        }
        for monitor in thread.notes.iter_mut().filter_map(|note| note.monitor.as_mut()) {
            monitor.original = monitor.class.as_deref().and_then(|class| mapping.class_name(class));
        }
    }
    counts
}

/// A kept class's frame reads the same in a build that was never minified, or after a console has named it back.
fn is_unmistakably_r8s(frame: &JavaFrame, mapping: &Mapping) -> bool {
    let Some(class) = mapping.class_name(frame.class()).filter(|_| !is_foreign(frame)) else { return false };
    let is_renamed = || match mapping.origins(frame.class(), frame.method(), None, None) {
        Some(Origins::Found(stacks)) => {
            names::is_minified(frame.method()) && stacks.iter().flatten().all(|it| it.method != frame.method())
        }
        _ => false,
    };
    class != frame.class() || (frame.source_file().is_none() && !frame.is_native_method) || is_renamed()
}

fn name_frames_back(thread: &mut Thread, mapping: &Mapping, counts: &mut Retrace) {
    let (mut frames, mut moved_to, mut outline_line) = (Vec::new(), Vec::new(), None);
    for frame in std::mem::take(&mut thread.frames) {
        moved_to.push(frames.len());
        let above = outline_line.take();
        let ours = frame.java().filter(|raw| !is_foreign(raw) && raw.map_id().is_none_or(|id| mapping.has_id(id)));
        match ours.and_then(|raw| Some((raw, mapping.origins(raw.class(), raw.method(), raw.line, above)?))) {
            Some((raw, Origins::Found(stacks))) => {
                counts.frames += 1;
                frames.extend(named(raw, &stacks, mapping));
            }
            Some((raw, Origins::Outline)) => {
                counts.frames += 1;
                outline_line = raw.line;
            }
            Some((raw, Origins::Outside)) if is_unmistakably_r8s(raw, mapping) => {
                counts.outside += 1;
                let class = mapping.class_name(raw.class()).unwrap_or_default();
                frames.extend(named(
                    raw,
                    &[vec![Original { class, method: raw.method().to_owned(), line: None }]],
                    mapping,
                ));
            }
            _ => frames.push(frame),
        }
    }
    for note in &mut thread.notes {
        note.frame = moved_to.get(note.frame).map_or(0, |&at| at.min(frames.len().saturating_sub(1)));
    }
    thread.frames = frames;
}

/// The first possibility's frames, with the others kept on the outermost.
fn named(raw: &JavaFrame, stacks: &[Vec<Original>], mapping: &Mapping) -> Vec<Frame> {
    let frame = |original: &Original| {
        // Without a line table, ART prints an instruction's offset, which is a line only if the mapping made it one.
        let is_offset = raw.file.as_deref() == Some("unavailable") && original.line == raw.line;
        JavaFrame {
            symbol: format!("{}.{}", original.class, original.method),
            file: Some(file_of(&original.class, raw, mapping)),
            line: original.line.filter(|_| !is_offset),
            is_native_method: raw.is_native_method,
            retraced: None,
        }
    };
    let describe = |stack: &Vec<Original>| {
        stack.iter().map(|original| Frame::Java(frame(original)).to_string()).collect::<Vec<_>>().join(" in ")
    };
    let annotated = |(at, original): (usize, &Original)| {
        let is_inlined = at + 1 < stacks[0].len();
        let alternatives = if is_inlined { Vec::new() } else { stacks[1..].iter().map(describe).collect() };
        let retraced = Retraced { raw: Frame::Java(raw.clone()).to_string(), is_inlined, alternatives };
        Frame::Java(JavaFrame { retraced: Some(Box::new(retraced)), ..frame(original) })
    };
    stacks[0].iter().enumerate().map(annotated).collect()
}

/// The mapping's own word; else the frame's, if it is that class's; else the compiler's habit.
fn file_of(class: &str, raw: &JavaFrame, mapping: &Mapping) -> String {
    let outer = names::outermost(class);
    let own = || raw.source_file().filter(|_| mapping.class_name(raw.class()).as_deref() == Some(class));
    let stated = mapping
        .source_file(class)
        .or_else(own)
        .or_else(|| mapping.source_file(outer).filter(|_| !class.contains("$$")));
    let by_habit = || {
        names::simple(outer)
            .strip_suffix("Kt")
            .map_or_else(|| format!("{}.java", names::simple(outer)), |name| format!("{name}.kt"))
    };
    stated.map_or_else(by_habit, str::to_owned)
}
