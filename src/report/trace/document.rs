//! The trace report as a document and as findings.

use super::{CodeView, DetectorView, MOST_SHOWN, RowIx, RowView, TraceReport};
use crate::base::text::{Prose, counted, listing, lit, prose};
use crate::base::units::duration_of_ms;
use crate::report::document::{Document, Section, code, left, more, right};
use crate::report::finding::{Finding, FindingKey, Rank, Target};
use crate::source::Revision;
use crate::trace::detectors::{Measures, RowWords, Severity};

const MOST_FINDINGS: usize = 5;

impl TraceReport {
    pub fn title(&self) -> Prose {
        let detector_of = |(at, _): RowIx| self.detectors[at].detector;
        let is_worth_a_title =
            |(index, row): &(RowIx, &RowView)| detector_of(*index).severity != Severity::Lead || row.total_ms > 0.0;
        let candidates = self.shown_rows().filter(is_worth_a_title).map(|(index, _)| index);
        match candidates.min_by_key(|index| detector_of(*index).severity) {
            Some(index) => self.sentence(index),
            None => prose!(
                "No detector found anything in {} of {}",
                duration_of_ms(self.window.duration_ms),
                lit(&self.process)
            ),
        }
    }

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
        Document::new(
            self.title(),
            std::iter::once(Section::new("").bullets(self.facts())).chain(sections).chain([silence, limits]),
        )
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
                cells.push(prose!("±{}", duration_of_ms((row.spread_ms[1] - row.spread_ms[0]) / 2.0)));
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

    /// The longest row of each detector that found something, then the traces themselves.
    pub fn findings(&self) -> Vec<Finding> {
        let mut firsts: Vec<_> = self.shown_rows().filter(|((_, at), _)| *at == 0).take(MOST_FINDINGS).collect();
        firsts.sort_by_key(|((detector, _), _)| self.detectors[*detector].detector.severity);
        let mut findings: Vec<_> = firsts.into_iter().map(|(index, row)| self.finding(index, row)).collect();
        let title = prose!("{} of {}", counted(self.traces.len(), "trace"), lit(&self.process));
        let about = Finding::new(FindingKey::Traces, Rank::Context, "trace", title, Target::Timeline);
        findings.push(about.with("The traces", self.facts()).with("Not said", self.limits()));
        findings
    }

    fn finding(&self, index: RowIx, row: &RowView) -> Finding {
        let detector = self.detectors[index.0].detector;
        let (rank, label) = match detector.severity {
            Severity::Stall => (Rank::Problem, "stall"),
            Severity::DeclaredAnr => (Rank::Problem, "anr"),
            Severity::Lead => (Rank::Lead, "trace"),
        };
        let mut evidence = vec![row.detail.clone()];
        if row.max_ms > 0.0 {
            let runs = counted(self.traces.len(), "run");
            evidence.push(prose!(
                "{} in {} of {runs}; the longest {}",
                row.count,
                row.runs,
                duration_of_ms(row.max_ms)
            ));
        }
        evidence.extend(row.code.iter().map(CodeView::describe));
        Finding::new(FindingKey::Detector(detector.id), rank, label, self.sentence(index), Target::TraceRow(index))
            .with(detector.id, evidence)
    }
}

impl CodeView {
    pub fn describe(&self) -> Prose {
        let place = self.place.as_ref().map(|place| format!(" in {}{}", lit(place.spot()), place.remarks()));
        prose!(
            "{} at {}{}",
            self.role,
            lit(if place.is_some() { self.frame.short() } else { self.frame.brief() }),
            place.unwrap_or_default()
        )
    }
}
