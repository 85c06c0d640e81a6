//! The trace report as a document and as findings.

use super::moments::took;
use super::{
    CodeView, DetectorView, FeltView, FrameView, MOST_SHOWN, Moment, RowIx, RowView, StartupView, Symptom, TraceReport,
};
use crate::base::text::{Prose, counted, listing, lit, prose};
use crate::base::units::duration_of_ms;
use crate::report::answer::{self, Line};
use crate::report::document::{Document, Section, code, left, more, right};
use crate::report::finding::{Finding, FindingKey, Rank, Target};
use crate::source::Revision;
use crate::trace::detectors::{Measures, RowWords};

const MOST_FINDINGS: usize = 5;

impl TraceReport {
    pub fn sentence(&self, (detector, at): RowIx) -> Prose {
        let view = &self.detectors[detector];
        let row = &view.rows[at];
        (view.detector.sentence)(&RowWords {
            title: view.title,
            location: code(&row.location),
            total: duration_of_ms(row.total_ms),
            detail: &row.detail,
        })
    }

    /// One for each detector that found something.
    pub fn longest_rows(&self) -> impl Iterator<Item = Prose> {
        let firsts = self.shown_rows().map(|(index, _)| index).filter(|(_, at)| *at == 0);
        firsts.map(|index| prose!("{} ({})", self.sentence(index), lit(self.detectors[index.0].id)))
    }

    pub fn document(&self) -> Document {
        let sections = self.detectors.iter().map(|detector| {
            self.section(detector, MOST_SHOWN).paragraphs(more(detector.rows.len(), MOST_SHOWN, "row"))
        });
        let silent = self
            .detectors
            .iter()
            .filter(|it| it.recorded && it.rows.is_empty())
            .map(|it| lit(it.id))
            .collect::<Vec<_>>();
        let silence =
            Section::new("Nothing found").paragraphs((!silent.is_empty()).then(|| prose!("{}.", listing(silent, 20))));
        let limits = Section::new("What this trace does not say").bullets(self.limits());
        let opening = [Section::new("").bullets(self.facts())]
            .into_iter()
            .chain(self.verdict_sections())
            .chain(self.moment_sections());
        Document::new(self.verdict.summary.clone(), opening.chain(sections).chain([silence, limits]))
    }

    fn verdict_sections(&self) -> Vec<Section> {
        let verdict = &self.verdict;
        vec![
            Section::new("Evidence").bullets(verdict.evidence.clone()),
            Section::new("What to try").bullets(verdict.advice.clone()),
            Section::new("Also felt").bullets(self.findings[1..].iter().map(|felt| prose!("{}.", felt.summary))),
        ]
    }

    pub fn moment_sections(&self) -> Vec<Section> {
        let time = |ms: Option<f64>| Prose::from(ms.map(duration_of_ms).unwrap_or_default());
        let in_run = |what: Option<String>, run: usize| {
            let run = (self.traces.len() > 1).then(|| format!("run {}", run + 1));
            what.into_iter().chain(run).collect::<Vec<_>>().join(", ")
        };
        let launch = |it: &StartupView| {
            let kind = in_run(it.temperature.map(|kind| kind.to_string()), it.run);
            let times = [Some(it.total_ms), it.first_frame_ms, it.fully_drawn_ms].map(time);
            [&[kind.into()], &times[..], &[it.where_it_went(5).into(), it.heaviest().unwrap_or_default()]].concat()
        };
        let head = [
            left("Type"),
            right("Took"),
            right("First frame"),
            right("Fully drawn"),
            left("Where it went"),
            left("By self time"),
        ];
        let launches = Section::new("Start-up").table(head, self.startups.iter().take(MOST_SHOWN).map(launch));
        let frame = |it: &FrameView| {
            let number = in_run(it.token.map(|token| token.to_string()), it.run);
            let reason = it.jank_type.as_ref().map(code).unwrap_or_default();
            vec![
                number.into(),
                time(Some(it.total_ms)),
                time(Some(it.overrun_ms)),
                reason,
                took(&it.main),
                took(&it.render_thread),
            ]
        };
        let head =
            [right("Frame"), right("Took"), right("Late by"), left("Reason"), left("Main"), left("RenderThread")];
        vec![
            launches.paragraphs(more(self.startups.len(), MOST_SHOWN, "start")),
            Section::new("The worst frames").table(head, self.frames.iter().map(frame)),
        ]
    }

    pub fn facts(&self) -> Vec<Prose> {
        let anchor =
            |name: &Option<String>, edge: &str| name.as_ref().map_or_else(|| format!("the trace's {edge}"), lit);
        let window = &self.window;
        let runs = self.traces.len();
        let medians = (runs > 1).then(|| prose!("Runs: {runs}. Figures are medians over the runs that have the row."));
        let facts = [
            prose!("Process: {} ({})", lit(&self.process), self.pid),
            prose!(
                "Window: {}, from {} to {}",
                duration_of_ms(window.duration_ms),
                anchor(&window.start_anchor, "start"),
                anchor(&window.end_anchor, "end")
            ),
            prose!("Read with {}", self.toolchain.describe()),
        ];
        facts.into_iter().chain(medians).chain(self.revision.as_ref().map(Revision::fact)).collect()
    }

    pub fn limits(&self) -> Vec<Prose> {
        let unrecorded = self
            .detectors
            .iter()
            .filter_map(|it| Some(prose!("{} could not run: the trace has no {}.", lit(it.id), it.missing.as_ref()?)));
        self.notes.iter().cloned().chain(unrecorded).collect()
    }

    pub fn section(&self, view: &DetectorView, top: usize) -> Section {
        let runs = self.traces.len();
        let time = |ms: f64| match view.detector.measures {
            Measures::Time => duration_of_ms(ms).into(),
            Measures::Occurrence => Prose::default(),
        };
        let cells = |row: &RowView| {
            let mut cells = vec![code(&row.location), prose!("{}", row.count), time(row.total_ms), time(row.max_ms)];
            if runs > 1 {
                let spread = (row.spread_ms[1] - row.spread_ms[0]) / 2.0;
                cells.push(if row.runs > 1 && row.total_ms > 0.0 {
                    prose!("±{}", duration_of_ms(spread))
                } else {
                    Prose::default()
                });
                cells.push(prose!("{}/{runs}", row.runs));
            }
            let mut details = vec![row.detail.to_string()];
            details.extend(row.code.iter().map(|code| code.describe().to_string()));
            cells.push(details.join("; ").into());
            cells
        };
        let mut head = vec![left("Where"), right("Count"), right("Total"), right("Longest")];
        if runs > 1 {
            head.extend([right("Spread"), right("Runs")]);
        }
        head.push(left("Detail"));
        Section::new(&format!("{} (`{}`)", view.title, view.id)).table(head, view.rows.iter().take(top).map(cells))
    }

    /// What the user felt, then the longest row of the first detectors that found something, then the traces themselves.
    pub fn findings(&self) -> Vec<Finding> {
        let mut findings: Vec<Finding> = Vec::new();
        for (at, felt) in self.findings.iter().enumerate() {
            let mut finding = felt.finding(at);
            if findings.iter().any(|earlier| earlier.key == finding.key) {
                finding.key = FindingKey::Felt { start_ns: felt.start_ns };
            }
            findings.push(finding);
        }
        let firsts = self.shown_rows().filter(|((_, at), _)| *at == 0).take(MOST_FINDINGS);
        for row in firsts.map(|(index, row)| self.finding(index, row)) {
            if findings.iter().all(|felt| felt.key != row.key) {
                findings.push(row);
            }
        }
        let title = prose!("{} of {}", counted(self.traces.len(), "trace"), lit(&self.process));
        let about = Finding::new(FindingKey::Traces, Rank::Context, "trace", title, Target::Timeline);
        findings.push(about.with("The traces", self.facts()).with("Not said", self.limits()));
        findings
    }

    fn finding(&self, index: RowIx, row: &RowView) -> Finding {
        let detector = self.detectors[index.0].detector;
        let (rank, label) = match detector.measures {
            // The ANR is among what the user felt already. This row only adds the system's record of it.
            Measures::Occurrence => (Rank::Context, "record"),
            Measures::Time => (Rank::Lead, "trace"),
        };
        let mut evidence = vec![row.detail.clone()];
        if row.count > 1.0 && row.max_ms > 0.0 {
            evidence.push(prose!(
                "It happened {} times, and the longest took {}.",
                row.count,
                duration_of_ms(row.max_ms)
            ));
        }
        if self.traces.len() > 1 {
            evidence.push(prose!("It is in {} of {} runs.", row.runs, self.traces.len()));
        }
        evidence.extend(row.code.iter().map(CodeView::describe));
        let placed = row.code.iter().find(|code| code.place.is_some());
        let line = placed.map(|code| Line::of_the_app(lit(code.brief()), code.place.as_ref()));
        let gist = match detector.measures {
            Measures::Occurrence => detector.title.into(),
            Measures::Time => prose!("{}: {}", detector.title, duration_of_ms(row.total_ms)),
        };
        let places: Vec<_> = line.iter().filter_map(Line::briefly).map(|place| format!(" at {place}")).collect();
        Finding::new(FindingKey::Detector(detector.id), rank, label, self.sentence(index), Target::TraceRow(index))
            .answering(answer::title_at(&[gist], &places), line, Vec::new())
            .with("Evidence", evidence)
    }
}

impl FeltView {
    /// Notes were first kept under the detectors that these grew out of.
    fn finding(&self, at: usize) -> Finding {
        let (key, rank, label) = match self.kind {
            Symptom::Anr if self.chain.is_empty() => ("anr", Rank::Problem, "anr"),
            Symptom::Anr | Symptom::Stall => ("anr_risk", Rank::Problem, "stall"),
            Symptom::FrozenFrame => ("frozen_frame", Rank::Problem, "frozen"),
            Symptom::Startup => ("startup", Rank::Lead, "start-up"),
            Symptom::Jank => ("frame_jank", Rank::Lead, "jank"),
            Symptom::Healthy => ("healthy", Rank::Lead, "healthy"),
            Symptom::Unknown => ("healthy", Rank::Lead, "trace"),
        };
        let line = self.line().filter(|_| self.kind != Symptom::Healthy);
        Finding::new(FindingKey::Detector(key), rank, label, self.summary.clone(), Target::Moment(Moment::Felt(at)))
            .answering(self.short_title(), line, self.advice.clone())
            .with("Evidence", self.evidence.clone())
    }
}
