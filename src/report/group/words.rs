//! The sentences about a group, and about all of them.

use super::{GroupReport, GroupView};
use crate::anr::group::{Change, Comparison, Group, IssueLink, StandOut, Tally, VersionCount};
use crate::base::text::{Prose, counted, listing, lit, prose};
use crate::base::units::grouped;
use crate::report::document::link;

const MOST_NAMED: usize = 4;
const MOST_ISSUES: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Links {
    AsLinks,
    AsText,
}

impl GroupReport {
    pub fn title(&self) -> Prose {
        let about = if self.consoles().is_empty() { "" } else { "About " };
        prose!("{about}{} in {}", counted(self.events as usize, "ANR"), counted(self.groups.len(), "group"))
    }

    /// `New: 11 of 28 ANRs: Main is …`.
    pub fn headline(&self, group: &Group) -> Prose {
        let news = match group.change {
            _ if group.regression => "Regression: ",
            Some(Change::New) => "New: ",
            Some(Change::Worse) => "Worse: ",
            _ => "",
        };
        prose!("{news}{} of {}: {}", group.amount(), counted(self.events as usize, "ANR"), group.summary)
    }

    pub fn facts(&self) -> Vec<Prose> {
        let mut facts = Vec::new();
        if let Some(comparison) = &self.comparison {
            facts.push(self.changes(comparison));
        }
        let regressions = self.groups.iter().filter(|group| group.regression).count();
        if regressions > 0 {
            facts.push(prose!("{}: marked as fixed, and still there.", counted(regressions, "regression")));
        }
        if !self.versions.is_empty() {
            facts.push(prose!("Versions: {}.", listing(self.versions.iter().map(lit), 8)));
        }
        let consoles = self.consoles();
        if !consoles.is_empty() {
            facts.push(prose!(
                "Figures with ~ are estimates: what {} counted for each issue, shared out among its samples. There are {}.",
                listing(consoles.iter().map(|console| console.name()), 3),
                counted(self.total, "report")
            ));
        }
        if consoles.len() > 1 {
            facts.push("An ANR that two consoles have both counted is counted twice.".into());
        }
        if self.unsampled.issues > 0 {
            facts.push(prose!(
                "In no group, for want of a report: {} with {}.",
                counted(self.unsampled.issues, "issue"),
                counted(self.unsampled.events as usize, "ANR")
            ));
        }
        facts
    }

    fn changes(&self, Comparison { baseline, release }: &Comparison) -> Prose {
        let tally = |change: Change| {
            let count = self.groups.iter().filter(|group| group.change == Some(change)).count();
            (count > 0).then(|| format!("{count} {change}"))
        };
        let all = [Change::New, Change::Worse, Change::Better, Change::Gone, Change::Same];
        prose!(
            "{} ({}) against {} ({}), by each group's share: {}.",
            lit(&release.version),
            counted(release.events as usize, "ANR"),
            lit(&baseline.version),
            counted(baseline.events as usize, "ANR"),
            listing(all.into_iter().filter_map(tally), all.len())
        )
    }

    pub fn facts_of(&self, group: &GroupView, links: Links) -> Vec<Prose> {
        let spread = &group.spread;
        let tallied = |name: &str, tallies: &[Tally]| {
            (!tallies.is_empty()).then(|| prose!("{name}: {}", tallies_in_words(tallies, MOST_NAMED)))
        };
        let mut facts = vec![group.size()];
        facts.extend(self.change_of(group));
        facts.extend(group.decision_lines(links));
        facts.extend(tallied("Callers", &spread.callers));
        facts.extend(spread.stands_out.iter().map(stand_out));
        facts.extend(group.line());
        facts.push(prose!("Versions: {}", group.version_list()));
        facts.extend(tallied("Devices", &spread.devices));
        facts.extend(tallied("OS levels", &spread.os_levels));
        facts.extend(days(&spread.days));
        if !group.issues.is_empty() {
            facts.push(prose!("Issues: {}", listing(group.issues.iter().map(|it| issue(it, links)), MOST_ISSUES)));
        }
        let others = listing(group.includes.iter().map(lit), MOST_NAMED);
        let others = if others.is_empty() { others } else { format!(", with {others} as the same") };
        facts.push(prose!("Fingerprint: {}{others}", lit(&group.fingerprint)));
        facts
    }

    fn change_of(&self, group: &Group) -> Option<Prose> {
        let Comparison { baseline, release } = self.comparison.as_ref()?;
        let shift = group.shift.as_ref()?;
        let change =
            if shift.too_few_to_tell { "too few reports to tell".to_owned() } else { group.change?.to_string() };
        Some(prose!(
            "Change: {change}. {}% of {} ({}), and {}% of {} ({})",
            shift.baseline_share,
            lit(&baseline.version),
            group.figure(shift.baseline_events),
            shift.release_share,
            lit(&release.version),
            group.figure(shift.release_events),
        ))
    }
}

impl GroupView {
    fn line(&self) -> Option<Prose> {
        let place = self.place.as_ref()?;
        let credit = place.credit().map(|credit| format!(" {credit}")).unwrap_or_default();
        Some(prose!("Line: {}{}.{credit}", lit(place.spot()), place.remarks()))
    }
}

impl Group {
    fn figure(&self, events: u64) -> String {
        format!("{}{}", if self.is_estimate && events > 0 { "~" } else { "" }, grouped(events))
    }

    /// `11`, or `~1,200`.
    pub fn amount(&self) -> String {
        self.figure(self.events)
    }

    fn size(&self) -> Prose {
        let anrs = counted(self.events as usize, "ANR");
        if self.is_estimate {
            return prose!("About {anrs}, {}% of all: an estimate from {}", self.share, counted(self.count, "report"));
        }
        prose!("{anrs}, {}% of all, in {}", self.share, counted(self.files.len(), "file"))
    }

    pub fn status_word(&self) -> String {
        match self.decision.status {
            _ if self.regression => "regression".to_owned(),
            status => status.map(|status| status.to_string()).unwrap_or_default(),
        }
    }

    pub(super) fn ticket(&self, links: Links) -> Option<Prose> {
        let ticket = self.decision.ticket.as_deref()?;
        Some(link(ticket, Some(ticket).filter(|_| links == Links::AsLinks)))
    }

    fn decision_lines(&self, links: Links) -> Vec<Prose> {
        let mut lines = Vec::new();
        lines.extend(self.decision.status.map(|status| prose!("Status: {status}")));
        lines.extend(self.decision.fixed_in.as_ref().map(lit).map(|version| {
            if self.regression {
                prose!("Regression: fixed in {version}, and seen in {}", listing(self.returned_in.iter().map(lit), MOST_NAMED))
            } else if self.is_fix_unchecked {
                prose!("Fixed in {version}, which its reports' versions cannot be compared with. State both name and code, as in 4.2 (420)")
            } else {
                prose!("Fixed in {version}, and no report is of that or a later version")
            }
        }));
        lines.extend(self.ticket(links).map(|ticket| prose!("Ticket: {ticket}")));
        lines
    }

    pub fn version_list(&self) -> Prose {
        let versions = &self.spread.versions;
        let name = |it: &VersionCount| it.version.as_ref().map_or_else(|| "not stated".to_owned(), lit);
        let counted =
            |it: &VersionCount| if versions.len() > 1 { format!("{} ×{}", name(it), it.count) } else { name(it) };
        listing(versions.iter().map(counted), 3).into()
    }

    /// The two most frequent. A lone caller that is the culprit's own function says nothing more.
    pub fn caller_list(&self) -> Option<Prose> {
        match self.spread.callers.as_slice() {
            [] => None,
            [only] if Some(&only.name) == self.at.as_ref() => None,
            callers => Some(tallies_in_words(callers, 2).into()),
        }
    }
}

fn tallies_in_words(tallies: &[Tally], most: usize) -> String {
    listing(tallies.iter().map(|tally| format!("{} ×{}", lit(&tally.name), tally.count)), most)
}

fn stand_out(StandOut { name, share, share_elsewhere, .. }: &StandOut) -> Prose {
    prose!("{} stands out: {share}% of this group's reports, and {share_elsewhere}% of the others'", lit(name))
}

fn days(days: &[Tally]) -> Option<Prose> {
    let busiest = days.iter().rev().max_by_key(|day| day.count)?;
    Some(match days {
        [first, .., last] => prose!(
            "Days: {} from {} to {}, with the most on {} (×{})",
            days.len(),
            first.name,
            last.name,
            busiest.name,
            busiest.count
        ),
        _ => prose!("Day: {}", busiest.name),
    })
}

fn issue(issue: &IssueLink, links: Links) -> Prose {
    let console = issue.console.name();
    let name = match (links, &issue.link) {
        (Links::AsText, Some(address)) => prose!("{console} {} at {}", lit(&issue.id), lit(address)),
        (_, address) => prose!("{console} {}", link(&issue.id, address.as_deref())),
    };
    let counts = [(issue.events, "ANR"), (issue.users, "user")];
    let counts: Vec<_> = counts.iter().filter_map(|(count, noun)| Some(counted((*count)? as usize, noun))).collect();
    if counts.is_empty() { name } else { prose!("{name} ({})", counts.join(", ")) }
}
