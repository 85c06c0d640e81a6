//! The ANR report as a document.

use std::collections::HashSet;

use super::{AnrReport, ChainView, FrameView, ThreadView};
use crate::anr::verdict::Cause;
use crate::base::text::{Prose, counted, listing, lit, prose};
use crate::base::units;
use crate::report::document::{Document, Section, code, left, more, right};
use crate::source::Revision;

const MOST_WORKING: usize = 12;
const MOST_CHAINS: usize = 8;
const MOST_LINKS: usize = 12;
const MOST_PLACES: usize = 20;
const MOST_LOAD: usize = 6;

impl AnrReport {
    pub fn document(&self) -> Document {
        let closing = vec![
            self.place_section(),
            self.native_section(),
            self.device_section(),
            Section::new("What this report does not say").bullets(self.limit_sentences()),
        ];
        Document::new(self.verdict.summary.clone(), [self.verdict_sections(), self.thread_sections(), closing].concat())
    }

    fn verdict_sections(&self) -> Vec<Section> {
        let evidence = self.verdict.evidence.clone();
        let advice = self.verdict.advice.clone();
        vec![
            Section::new("").bullets(self.facts()),
            Section::new("Evidence").bullets(evidence),
            Section::new("What to try").bullets(advice),
        ]
    }

    pub fn thread_sections(&self) -> Vec<Section> {
        vec![
            self.chain_section(),
            self.binder_section(),
            self.main_section(),
            self.late_thread_section(),
            self.other_end_section(),
            self.lead_section(),
            self.working_section(),
        ]
    }

    /// The app, the build and the ANR's type.
    pub fn facts(&self) -> Vec<Prose> {
        let fact = |name: &str, value: &Option<String>| value.as_ref().map(|value| prose!("{name}: {}", lit(value)));
        let counts = self.threads;
        let idle = if counts.idle > 0 { format!(" ({} idle)", counts.idle) } else { String::new() };
        let source = self.source.map(|source| format!(", from {}", source.describe())).unwrap_or_default();
        let facts = [
            Some(prose!("Cause: {}, fingerprint {}", self.verdict.cause.name(), lit(&self.verdict.fingerprint))),
            fact("App", &self.application),
            fact("Version", &self.version),
            self.trigger_words().map(|words| prose!("Type: {words}")),
            fact("Reason", &self.reason),
            fact("Build", &self.build),
            fact("Device", &self.device),
            fact("Time", &self.time),
            fact("Error id", &self.error_id),
            self.retrace.as_ref().filter(|it| it.frames + it.outside > 0).map(|it| {
                let outside =
                    if it.outside > 0 { format!(", and {} not found in it", it.outside) } else { String::new() };
                prose!("Mapping: {} retraced{outside}", counted(it.frames, "frame"))
            }),
            self.revision.as_ref().map(Revision::fact),
            self.stale_warning().map(|warning| prose!("Warning: {warning}")),
            self.mapping_warning().map(|warning| prose!("Warning: {warning}")),
            Some(prose!("Threads: {}{idle}{source}", counts.total)),
        ];
        facts.into_iter().flatten().collect()
    }

    pub fn trigger_words(&self) -> Option<String> {
        let trigger = self.trigger?;
        let default = if trigger.timeout_is_default { " by default" } else { "" };
        let exact =
            trigger.timeout_ms.map(|ms| format!("{}{default}", units::duration((ms as i64).saturating_mul(1_000_000))));
        let timeout = exact.or(trigger.kind.timeout_range().map(str::to_owned)).map(|timeout| format!(", {timeout}"));
        let inferred = if trigger.inferred { " (inferred from main's frames)" } else { "" };
        Some(format!("{}{inferred}{}", trigger.kind.name(), timeout.unwrap_or_default()))
    }

    fn chain_section(&self) -> Section {
        let mut shown = HashSet::new();
        let mut section = Section::new("Lock chains");
        for chain in self.chains.iter().take(MOST_CHAINS) {
            section = section.heading(chain.title()).bullets(chain.sentences());
            let links = chain.present_holders().take(if chain.blocks_main { MOST_LINKS } else { 0 });
            for thread in chain.root.iter().chain(&chain.deadlock).chain(links).filter(|it| shown.insert(it.index)) {
                section = with_stack(section, thread);
            }
        }
        section = section.paragraphs(more(self.chains.len(), MOST_CHAINS, "chain"));
        for other in &self.other_deadlocks {
            section = other
                .threads
                .iter()
                .fold(section.heading(prose!("A deadlock in {}", lit(&other.process))), |section, thread| {
                    with_stack(section, thread)
                });
        }
        section
    }

    fn binder_section(&self) -> Section {
        let title =
            if self.binder_route_is_guess { "Behind the binder call (a guess)" } else { "Behind the binder call" };
        self.binder_route.iter().fold(Section::new(title), |section, thread| with_stack(section, thread))
    }

    fn main_section(&self) -> Section {
        let section = Section::new("Main thread");
        match &self.main {
            Some(main) if main.idle => {
                section.paragraph("Idle at its looper when the dump was taken, so its stack is not the cause.")
            }
            Some(main)
                if self
                    .chains
                    .first()
                    .is_some_and(|chain| chain.deadlock.iter().any(|thread| thread.index == main.index)) =>
            {
                section.paragraph("In the deadlock above.")
            }
            Some(main) => with_stack(section, main),
            None => section,
        }
    }

    /// Where main was idle, and another thread is suspected.
    fn late_thread_section(&self) -> Section {
        let section = Section::new("The thread that was late (a guess)");
        let is_another =
            |culprit: &&super::SharedThread| self.main.as_ref().is_some_and(|it| it.index != culprit.index);
        match self.culprit().filter(is_another) {
            Some(culprit) if self.verdict.cause == Cause::Idle => with_stack(section, culprit),
            _ => section,
        }
    }

    fn other_end_section(&self) -> Section {
        self.other_ends
            .iter()
            .fold(Section::new("The other end (a guess)"), |section, thread| with_stack(section, thread))
    }

    /// The addresses of the threads whose stacks the report shows.
    pub fn native_section(&self) -> Section {
        let chains = self.chains.iter().take(MOST_CHAINS).flat_map(|chain| chain.root.iter().chain(&chain.deadlock));
        let mut shown = HashSet::new();
        let mut section = Section::new("Native frames, to symbolicate");
        for thread in
            self.main.iter().chain(chains).chain(&self.binder_route).chain(&self.other_ends).chain(self.culprit())
        {
            let lines = thread.lines_to_symbolicate();
            if !lines.is_empty() && !thread.idle && shown.insert(thread.index) {
                section = section.paragraph(prose!("{}:", thread.label())).code("text", lines);
            }
        }
        section
    }

    fn lead_section(&self) -> Section {
        let has_frames = self.all.iter().any(|thread| !thread.stack.is_empty());
        let verdict =
            (has_frames && !self.app_frames).then(|| "Every frame belongs to the platform or a library.".into());
        let row = |lead: &super::Lead| {
            vec![code(&lead.library), code(&lead.frame), listing(lead.threads.iter().map(lit), 3).into()]
        };
        Section::new("Library leads").paragraphs(verdict).table(
            [left("Library"), left("Entered at"), left("Threads")],
            self.leads.iter().take(MOST_WORKING).map(row),
        )
    }

    fn working_section(&self) -> Section {
        let frame = |view: Option<&FrameView>| view.map(|view| code(view.frame.brief())).unwrap_or_default();
        let has_times = self.working.iter().any(|thread| thread.cpu_ms.is_some());
        let row = |thread: &super::SharedThread| {
            let top = thread.channel.as_ref().map_or_else(|| frame(thread.top_frame()), code);
            let mut cells = vec![thread.label(), thread.doing.to_string().into(), frame(thread.nearest_frame()), top];
            if has_times {
                cells.push(thread.cpu_time().into());
            }
            cells
        };
        let mut head = vec![left("Thread"), left("Doing"), left("Nearest the app"), left("Top")];
        if has_times {
            head.push(right("CPU"));
        }
        Section::new("Threads that were not idle")
            .table(head, self.working.iter().take(MOST_WORKING).map(row))
            .paragraphs(more(self.working.len(), MOST_WORKING, "thread"))
    }

    fn place_section(&self) -> Section {
        let line = |placed: &super::PlacedFrame| {
            let place = &placed.place;
            let is_named = self.verdict.frames.iter().any(|named| named.frame == placed.frame);
            let credit = place.credit().filter(|_| is_named).map(|credit| format!(". {credit}")).unwrap_or_default();
            let symbol = lit(placed.frame.short());
            prose!("{}: {symbol} on {}{}{credit}", lit(place.spot()), lit(&placed.thread), place.remarks())
        };
        Section::new("In the checkout").bullets(self.places.iter().take(MOST_PLACES).map(line)).paragraphs(more(
            self.places.len(),
            MOST_PLACES,
            "frame",
        ))
    }

    pub fn device_section(&self) -> Section {
        let row =
            |row: &crate::anr::model::CpuRow| vec![code(&row.process), prose!("{}", row.pid), prose!("{}%", row.share)];
        Section::new("The device")
            .table([left("Process"), right("Pid"), right("CPU")], self.load.iter().take(MOST_LOAD).map(row))
            .bullets(self.device_facts())
    }

    pub(super) fn device_facts(&self) -> Vec<Prose> {
        let total = self
            .load_total
            .map(|total| prose!("All CPUs: {}% busy, {}% waiting for the disk.", total.busy, total.iowait));
        let pressure = self
            .pressure
            .iter()
            .map(|it| prose!("Pressure on {}: {}% of the last ten seconds.", lit(&it.resource), it.stalled));
        let earlier = self.earlier.iter().map(|earlier| {
            let process = earlier.process.as_ref().map(|name| format!(" in {}", lit(name))).unwrap_or_default();
            let when = earlier.seconds_before.map(|seconds| format!(", {seconds} s before")).unwrap_or_default();
            let subject = earlier.subject.as_ref().map(|subject| format!(": {}", lit(subject))).unwrap_or_default();
            prose!("An earlier ANR{process}{when}{subject}")
        });
        total.into_iter().chain(pressure).chain(earlier).collect()
    }
}

impl ChainView {
    pub fn title(&self) -> Prose {
        let name = self.lock.as_ref().or(self.named.as_ref()).map_or_else(|| "A monitor".to_owned(), lit);
        let waiting = match (self.blocks_main, self.waiters.len()) {
            (true, 1) => "main".to_owned(),
            (true, count) => format!("main and {}", counted(count - 1, "other thread")),
            (false, count) => counted(count, "thread"),
        };
        prose!("{}{name} blocks {waiting}", if self.deadlock.is_empty() { "" } else { "Deadlock: " })
    }

    pub fn sentences(&self) -> Vec<Prose> {
        let mut lines = Vec::new();
        if let Some(printed) = self.monitor.as_ref().filter(|_| self.monitor != self.named) {
            let how =
                if self.named_is_guess { "The name is a guess from the blocked frame" } else { "The mapping names it" };
            lines.push(prose!("{how}; the dump prints {}.", lit(printed)));
        }
        let waiters = listing(self.waiters.iter().map(|waiter| format!("{}{}", waiter.label(), waiter.at())), 6);
        lines.push(prose!("Waiting: {waiters}."));
        for holder in self.present_holders().take(MOST_LINKS) {
            let held = match &self.root {
                Some(root) if root.index == holder.index => {
                    prose!("Held by {}, the root, which is {}{}.", holder.label(), holder.doing, holder.at())
                }
                _ => prose!("Held by {}, which waits for {}{}.", holder.label(), holder.wanted_monitor(), holder.at()),
            };
            lines.push(match self.taken_by(holder).filter(|taken| holder.focus.site != Some(taken.at)) {
                Some(taken) => prose!("{held} It {} the lock in {}.", taken.verb(), taken.frame.in_words()),
                None => held,
            });
        }
        lines.extend(more(self.present_holders().count(), MOST_LINKS, "link"));
        lines.extend(self.ending());
        lines
    }

    /// Why the holders do not end at a root.
    pub fn ending(&self) -> Option<Prose> {
        Some(match (&self.root, self.missing_holder()) {
            _ if self.continues_in.is_some() => "From there it goes on as an earlier chain does.".into(),
            (Some(_), _) => return None,
            (_, Some(tid)) => prose!("Held by thread {tid}, which is not in the dump."),
            _ if self.inferred => {
                "Inferred from where these threads are blocked. The file does not name the holder.".into()
            }
            _ if self.cycle => "The holder waits on one of the waiters, so there is no root.".into(),
            _ if !self.deadlock.is_empty() => {
                "The holders block each other and the waiters queue behind them, so there is no root.".into()
            }
            _ => "The dump does not say who holds it.".into(),
        })
    }
}

fn with_stack(section: Section, thread: &ThreadView) -> Section {
    let channel = thread.channel.as_ref().map(|channel| format!(", in {}", lit(channel))).unwrap_or_default();
    let cpu = thread.cpu_ms.map(|_| format!(", {} of CPU", thread.cpu_time())).unwrap_or_default();
    let state = thread.state.after_a_comma();
    section.paragraph(prose!("{}{state}{channel}{cpu}:", thread.label())).code("text", thread.short_stack())
}
