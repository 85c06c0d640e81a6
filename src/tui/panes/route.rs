//! A route from a GC root: each reference, the verdict on what it leads to, and the stretch that is to blame.

use super::heap::without_graph;
use crate::code::names;
use crate::heap::android::verdict::Verdict;
use crate::heap::leaks::reference::Holder;
use crate::heap::leaks::route::{Route, Step};
use crate::report::finding::Target;
use crate::report::leaks::steps::{self, Quotes};
use crate::tui::state::State;
use crate::tui::styled::{Styled, styled};
use crate::tui::table::{Row, Table};
use crate::tui::theme::Role;

/// The selected path, and after it the suspect's other holders.
pub fn of_suspect(state: &State) -> Table {
    let Some(leaks) = &state.investigation.leaks else { return without_graph(state) };
    let Some(end) = state.here.subject.path else { return Table::because("No path is selected.") };
    let to_source = |route: &Route, at: usize| {
        let own = route.holder.clone().filter(|_| route.holder_at == Some(at));
        own.or(route.steps[at].reference.field().cloned().map(Holder::Field)).map(Target::Holder).unwrap_or_default()
    };
    let mut all = rows(&Route::of_path(&leaks.holdings, end), to_source);
    let suspect = leaks.report.suspects.iter().find(|suspect| suspect.end == end);
    for other in suspect.iter().flat_map(|suspect| &suspect.also_held_by) {
        all.push(Row::caption(Styled::from(&other.as_another())));
        all.extend(rows(&other.route, to_source));
    }
    Table { is_searched: true, ..Table::of_lines(all) }
}

/// One for each step. A step that a rule has something to say of gets a second, with the reason.
pub fn rows(route: &Route, target: impl Fn(&Route, usize) -> Target) -> Vec<Row> {
    let mut rows = Vec::new();
    for (at, step) in route.steps.iter().enumerate() {
        let is_holder = route.holder_at == Some(at);
        let is_suspect = route.stretch.contains(&at);
        let role = match step.verdict {
            Verdict::Alive => Role::Good,
            Verdict::Gone => Role::Danger,
            Verdict::Unknown => Role::Muted,
        };
        let mut line = styled(role, format!("{:<8}", step.verdict))
            .and(if is_suspect { Role::Warning } else { Role::Muted }, if is_suspect { "! " } else { "  " });
        let whole = step.reference.to_string();
        let short = step.reference.short();
        let before = whole.strip_suffix(&short).unwrap_or_default();
        let (kind, package) = before.split_at(before.rfind(' ').map_or(0, |space| space + 1));
        line = line.and(Role::Muted, kind).qualifier(package);
        line = if is_holder { line.kept(Role::Danger, short) } else { line.and(Role::Text, short) };
        if let Some(thread) = route.thread.as_ref().filter(|_| at == 0) {
            line = line.and(Role::Muted, ", on ").and(Role::Literal, thread);
        }
        if is_holder {
            line = line.kept(Role::Danger, "  holder");
        }
        rows.push(Row::new(target(route, at), [line]));
        if at == route.steps.len() - 1 || (at > 0 && step.kind.is_some()) {
            rows.push(Row::caption(about(step)));
        }
    }
    rows
}

fn about(step: &Step) -> Styled {
    let class =
        styled(Role::Text, " ".repeat(10)).and(Role::Muted, "→ ").and(Role::Literal, names::short_class(&step.class));
    if step.is_judged() { class.and(Role::Muted, format!(": {}", steps::reason(step, Quotes::Shown))) } else { class }
}
