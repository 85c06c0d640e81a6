//! What the report cannot tell, said in so many words.

use std::collections::BTreeSet;

use serde::{Serialize, Serializer};

use super::{AnrReport, PlacedFrame};
use crate::anr::model::{Depth, Snapshot, Source};
use crate::anr::scene::{self, Scene};
use crate::base::text::{Prose, counted, listing, lit, prose};
use crate::code::frame::{Frame, JavaFrame, NativeFrame};
use crate::code::ownership::Owner;
use crate::code::{retrace, sdks, written};
use crate::source::Sources;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Limit {
    /// Holds until a trace of the freeze is joined to the report.
    NoDurations,
    /// No other evidence lifts it.
    OfTheFile(Prose),
}

impl Limit {
    pub fn sentence(&self) -> Prose {
        match self {
            Self::NoDurations => {
                "How long anything took: a dump is one moment. A Perfetto trace gives durations.".into()
            }
            Self::OfTheFile(sentence) => sentence.clone(),
        }
    }
}

impl Serialize for Limit {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.sentence().serialize(serializer)
    }
}

pub fn of(report: &AnrReport, scene: &Scene, sources: Option<&Sources>, is_related: bool) -> Vec<Limit> {
    let mut sentences = of_the_source(report, scene);
    sentences.extend(report.mapping_warning());
    sentences.extend(obfuscated(report, scene));
    sentences.extend(unsymbolicated(report));
    sentences.extend(scene.snapshot.unused_symbols.iter().cloned());
    sentences.extend(symbols_by_name(scene.snapshot));
    sentences.extend(cut_short(report, scene));
    let mut limits: Vec<_> = sentences.into_iter().map(Limit::OfTheFile).collect();
    if report.threads.total > 0 {
        limits.push(Limit::NoDurations);
    }
    limits.extend(left_out(report, sources, is_related).into_iter().map(Limit::OfTheFile));
    limits
}

/// What whoever wrote the file did not put in it.
fn of_the_source(report: &AnrReport, scene: &Scene) -> Vec<Prose> {
    let mut limits: Vec<Prose> = Vec::new();
    if report.threads.total == 0 {
        limits.push("There are no stacks in the file, so nothing about the app's threads.".into());
    }
    if scene.entry.dump_failed {
        limits.push("The system failed to take some of the stacks.".into());
    }
    if scene.entry.is_only_a_moment {
        limits.push("The bugreport records no ANR. These stacks are from the moment it was taken.".into());
    }
    if scene.is_subject && scene::guessed_process(scene.entry).is_some() {
        limits.push(
            "Which process froze: the file names none. This is the first whose main thread waits, which is a guess."
                .into(),
        );
    }
    if report.source == Some(Source::BareStack) {
        limits.push("The stack has no thread header. It is taken for main's, which is a guess.".into());
    }
    if report.reason.is_none() && scene.is_subject {
        let source = report.source.map_or("a log excerpt", Source::describe);
        limits.push(prose!(
            "Why the system fired: this is {source}, with no reason in it. {}",
            where_the_reason_is(report.source)
        ));
    }
    if !report.lock_notes && report.source.is_some_and(|source| source != Source::Device) {
        limits.push(prose!(
            "Who holds which lock: the file has no lock notes. A missing chain is the file's limit, not a fact about \
             the freeze."
        ));
    }
    if report.depth == Some(Depth::Native) {
        limits.push("Java states and locks: only the native stacks were dumped.".into());
    }
    limits
}

/// Nobody can run adb on the phone that a console's report came from.
fn where_the_reason_is(source: Option<Source>) -> &'static str {
    match source {
        None | Some(Source::Device) => "The drop box entry has one: `adb shell dumpsys dropbox --print data_app_anr`.",
        Some(Source::PlayConsole) => "Play Console shows it in the issue's title.",
        Some(Source::BareStack) => "The report that the stack came from may have one.",
        Some(_) => {
            "If you can reproduce the freeze, the drop box entry has one: `adb shell dumpsys dropbox --print data_app_anr`."
        }
    }
}

/// Native frames of the app or an SDK, on the threads that the verdict names.
fn unsymbolicated(report: &AnrReport) -> Option<Prose> {
    let threads = report.culprit().into_iter().chain(&report.other_ends).filter(|thread| !thread.idle);
    let mut frames = Vec::new();
    for view in threads.flat_map(|thread| &thread.stack).filter(|view| view.frame.java_symbol().is_none()) {
        let Some(frame) = view.frame.native().filter(|frame| frame.symbolicated.is_none()) else { continue };
        let lacks_its_name = view.owner != Owner::Platform && frame.function.is_none();
        if lacks_its_name || (view.owner == Owner::App && frame.address.is_some()) {
            frames.push(frame);
        }
    }
    let nameless = frames.iter().filter(|frame| frame.function.is_none()).count();
    let lacking = match nameless {
        0 => format!("The source lines of {}.", counted(frames.len(), "native frame")),
        _ => format!("The functions of {} without symbols.", counted(nameless, "native frame")),
    };
    if frames.first()?.address.is_none() {
        return Some(prose!("{lacking} Upload the build's native symbols to the console."));
    }
    let needed = |frame: &&NativeFrame| match &frame.build_id {
        Some(id) => format!("{} with build id {}", lit(frame.library()), lit(id)),
        None => lit(frame.library()),
    };
    let libraries: BTreeSet<_> = frames.iter().map(needed).collect();
    Some(prose!("{lacking} `--symbols` names them, given the unstripped {}.", listing(libraries, 8)))
}

fn symbols_by_name(snapshot: &Snapshot) -> Option<Prose> {
    let frames = snapshot.threads.iter().flat_map(|thread| &thread.frames);
    let guessed = frames.filter(|frame| frame.symbolicated().is_some_and(|it| it.is_guess)).filter_map(Frame::native);
    let libraries: BTreeSet<_> = guessed.map(NativeFrame::library).collect();
    if libraries.is_empty() {
        return None;
    }
    Some(prose!(
        "The functions and lines in {} are a guess. The report gives no build id, so only the name was matched.",
        listing(libraries.iter().map(lit), 4)
    ))
}

fn obfuscated(report: &AnrReport, scene: &Scene) -> Option<Prose> {
    if report.minified == 0 {
        return None;
    }
    let example = |frame: &JavaFrame| match frame.map_id() {
        Some(_) => lit(&frame.symbol),
        None => lit(format!("{}({})", frame.symbol, frame.location())),
    };
    let examples: BTreeSet<_> = minified_frames(scene.snapshot).take(50).map(example).collect();
    let is_an_sdks = |frame: &JavaFrame| sdks::of_class(frame.class()).is_some();
    let way_out = match &scene.snapshot.no_mapping {
        Some(why) => why.clone(),
        None if report.retrace.is_some() => "The mapping does not cover them.".into(),
        None if minified_frames(scene.snapshot).all(is_an_sdks) => {
            "They are in SDKs. `--mapping` retraces those that your build renamed, and not those that came so.".into()
        }
        None => "`--mapping` with the build's mapping.txt retraces them.".into(),
    };
    let frames = counted(report.minified, "frame");
    Some(prose!(
        "The real names of {frames} that R8 obfuscated, such as {}. {way_out}",
        listing(examples.iter().take(3), 3)
    ))
}

fn cut_short(report: &AnrReport, scene: &Scene) -> Option<Prose> {
    let listed = counted(scene.snapshot.listed.unwrap_or(0), "thread");
    let Some(cut) = report.cut else {
        let missing = scene.snapshot.missing_threads().filter(|&missing| missing > 1)?;
        return Some(prose!(
            "{missing} of the {listed} that ART listed are not in the dump. They ended, or were taken out."
        ));
    };
    let missing = match cut.missing {
        Some(0) => "after this process's last thread began".to_owned(),
        Some(missing) => format!("and lacks {missing} of the {listed} that ART listed"),
        None => "and may lack threads".to_owned(),
    };
    if report.chains.iter().any(|chain| chain.missing_holder().is_some()) {
        return Some(prose!(
            "The file is cut short, {missing}. The holder that is not in the dump may be one of them."
        ));
    }
    Some(prose!("The file is cut short, {missing}."))
}

/// What the file or the checkout may hold, and this report does not show.
fn left_out(report: &AnrReport, sources: Option<&Sources>, is_related: bool) -> Vec<Prose> {
    let mut limits = Vec::new();
    if report.entries > 1 {
        let AnrReport { entries, entry, .. } = report;
        limits.push(prose!("The file holds {entries} ANRs and this is number {entry}. `--entry N` reads another."));
    }
    if report.processes.len() > 1 {
        limits.push(prose!("The file holds {} processes. `--process` reads another.", report.processes.len()));
    }
    let checkout = sources.map(|sources| &sources.checkout);
    if checkout.is_some_and(|it| it.has_java_or_kotlin) && !is_related && report.app_frames {
        limits.push(
            "Where the frames are: the sources under the root are not this app's. `--root` names its checkout.".into(),
        );
    }
    if checkout.is_some_and(|checkout| checkout.is_partial) {
        limits.push("The root holds too many files to search them all. `--root` names the checkout itself.".into());
    }
    if is_related || !report.places.is_empty() {
        limits.extend(sources.iter().flat_map(|sources| sources.doubts.clone()));
    }
    if let Some(warning) = report.stale_warning() {
        let way_out = match report.revision {
            Some(_) => "`--rev` names another commit, and `--working-tree` reads the files as they are",
            None => "`--rev` names the build's commit",
        };
        limits.push(prose!("{warning} The others may have drifted inside their functions. {way_out}."));
    }
    if let Some(first) = report.unplaced.first() {
        let frames = counted(report.unplaced.len(), "frame");
        limits.push(prose!(
            "Not in this checkout: {frames} of the app, such as {}. It may be another version.",
            lit(first)
        ));
    }
    if report.unread_lines > 0 {
        limits.push(prose!("{} among the threads could not be read.", counted(report.unread_lines, "line")));
    }
    limits
}

pub fn minified_frames(snapshot: &Snapshot) -> impl Iterator<Item = &JavaFrame> {
    snapshot.java_frames().filter(|frame| retrace::is_minified(frame))
}

impl AnrReport {
    /// Why the places should not be trusted. Inlined code and a compiler's bridges have odd lines in any version.
    pub fn stale_warning(&self) -> Option<Prose> {
        let has_drifted = |placed: &&PlacedFrame| {
            let is_inlined = placed.place.may_be_inlined && placed.place.function_line.is_some();
            placed.place.stale && !is_inlined && !written::is_bridge(placed.frame.symbol())
        };
        self.places.iter().find(has_drifted)?;
        let stale = self.places.iter().filter(|placed| placed.place.stale).count();
        let sources = self.revision.as_ref().map_or_else(|| "The working tree".to_owned(), |it| lit(it.label()));
        let lines = counted(self.places.len(), "line");
        Some(prose!(
            "{sources} is probably not what was built: {stale} of {lines} {} stale.",
            if stale == 1 { "is" } else { "are" }
        ))
    }

    /// Why the mapping should not be trusted.
    pub fn mapping_warning(&self) -> Option<Prose> {
        let retrace = self.retrace.as_ref()?;
        match &retrace.map_id {
            Some(id) => Some(prose!(
                "The mapping is another build's, so no frame was retraced. The report asks for map id {}.",
                lit(id)
            )),
            None => retrace.is_doubtful().then(|| {
                prose!(
                    "The mapping has no place for {}, so it is probably another build's.",
                    counted(retrace.outside, "frame")
                )
            }),
        }
    }
}
