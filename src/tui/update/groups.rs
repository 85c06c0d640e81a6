//! Triaging, narrowing and comparing the groups.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use strum::VariantArray;

use super::{Effect, evidence, lists, navigate};
use crate::anr::group::Compared;
use crate::anr::triage::{Edit, Fingerprint, Status};
use crate::code::version::Version;
use crate::investigation::Request;
use crate::report::finding::{FindingKey, Target};
use crate::report::group::{GroupReport, GroupView};
use crate::tui::action::Action;
use crate::tui::jobs::Job;
use crate::tui::overlay::{Command, Menu, Overlay, Purpose};
use crate::tui::panes::groups::Only;
use crate::tui::panes::{Pane, View};
use crate::tui::state::{Previewed, State};
use crate::tui::styled::{Styled, styled};
use crate::tui::theme::Role;

/// The one under the cursor, or else the one that the open report is in.
pub fn selected(state: &State) -> Option<&GroupView> {
    let finding = state.finding().filter(|_| state.here.focus == Pane::Findings);
    match (finding.map(|finding| &finding.key), state.here.view) {
        (Some(FindingKey::Group { fingerprint }), _) => state.investigation.groups.as_ref()?.group_with(fingerprint),
        (Some(FindingKey::AllGroups), _) => None,
        (_, View::Groups) => state.group(),
        (_, View::Freeze) => {
            let open = state.investigation.freeze.as_ref()?;
            let mut groups = state.investigation.leading_groups()?.groups.iter();
            groups.find(|group| group.members.iter().any(|member| member.is(&open.path, open.report.entry)))
        }
        _ => None,
    }
}

pub fn open_menu(state: &mut State, action: Action) {
    let Some(report) = state.investigation.groups.clone() else {
        return state.complain("That applies to groups. Open a folder of reports.");
    };
    match (action, selected(state)) {
        (Action::Narrow, _) => state.overlay = Some(narrowing_menu(state, &report)),
        (Action::Baseline, _) if report.versions.len() < 2 => state.complain("The reports are not of two versions."),
        (Action::Baseline, _) => state.overlay = Some(baseline_menu(&report)),
        (_, Some(group)) => state.overlay = Some(triage_menu(group)),
        (_, None) => state.complain("Select a group first."),
    }
}

fn triage_menu(group: &GroupView) -> Overlay {
    let decision = &group.decision;
    let item = |name: &str, value: &str| styled(Role::Literal, format!("{name:<15}")).and(Role::Text, value);
    let set = |status: &Status| {
        let text = item(&status.to_string(), if decision.status == Some(*status) { "its status now" } else { "" });
        (text, Command::Triage(Edit::Status(Some(*status))))
    };
    let ask = |name, purpose, value: &Option<String>| {
        let value = value.clone().unwrap_or_default();
        (item(name, &value), Command::Ask(purpose, value))
    };
    let mut items: Vec<_> = Status::VARIANTS.iter().map(set).collect();
    items.extend([
        (item("untriaged", ""), Command::Triage(Edit::Status(None))),
        ask("ticket…", Purpose::TicketLink, &decision.ticket),
        ask("fixed in…", Purpose::FixedIn, &decision.fixed_in),
        (item("same as…", ""), Command::PickSameGroup),
    ]);
    items.extend(group.includes.iter().map(|other| (item("split off", other), Command::SplitOff(other.clone()))));
    Menu::open("Triage", items)
}

pub fn same_as_menu(state: &State) -> Option<Overlay> {
    let own = selected(state)?;
    let others = state.investigation.groups.as_ref()?.groups.iter().filter(|it| it.fingerprint != own.fingerprint);
    let item = |other: &GroupView| {
        let text = styled(Role::Muted, format!("{:.4} ", other.fingerprint))
            .and(Role::App, other.at.as_ref().map(|at| format!("{at} ")).unwrap_or_default())
            .then(Styled::from(&other.summary));
        (text, Command::Triage(Edit::SameAs(Some(Fingerprint(other.fingerprint.clone())))))
    };
    Some(Menu::open("Count it with", others.map(item).collect()))
}

fn narrowing_menu(state: &State, report: &GroupReport) -> Overlay {
    let mut choices = Vec::from_iter(report.groups.iter().flat_map(Only::all_of).collect::<BTreeSet<_>>());
    choices.sort_by_cached_key(|only| match only {
        Only::Version(version) => Some(Reverse(Version::parse(version).sort_key())),
        _ => None,
    });
    let item = |only: Only| {
        let mark = if state.narrowing.0.contains(&only) { "  chosen" } else { "" };
        (styled(Role::Text, &only).and(Role::Good, mark), Command::Narrow(Some(only)))
    };
    let all = (styled(Role::Text, "all groups"), Command::Narrow(None));
    Menu::open("Show only", std::iter::once(all).chain(choices.into_iter().map(item)).collect())
}

fn baseline_menu(report: &GroupReport) -> Overlay {
    let item = |version: &String| (styled(Role::Literal, version), Command::UseBaseline(Some(version.clone())));
    let none = (styled(Role::Text, "no baseline"), Command::UseBaseline(None));
    Menu::open("Compare the newest release with", report.versions.iter().skip(1).map(item).chain([none]).collect())
}

pub fn record(state: &mut State, edit: Edit) -> Option<Effect> {
    state.has_moved = true;
    Some(Effect::Run(Job::Triage(selected(state)?.fingerprint.clone(), edit)))
}

pub fn use_baseline(state: &mut State, baseline: Option<String>) -> Effect {
    let compared = Compared { baseline, release: None };
    evidence::extend(state, Request { compared, added: None, ..state.request.clone() })
}

pub fn narrow(state: &mut State, only: Option<Only>) {
    match only {
        Some(only) => state.narrowing.add(only),
        None => state.narrowing.0.clear(),
    }
    state.generation += 1;
    state.has_moved = true;
    navigate::show(state, &Target::Group(state.here.subject.group));
    state.here.focus = Pane::Groups;
}

/// Keeps the panes on a row that is listed, and asks for that report's stack.
pub fn settle(state: &mut State) -> Vec<Job> {
    lists::refresh(state);
    if state.here.focus != Pane::Findings {
        navigate::follow(state, Pane::Groups);
    }
    navigate::follow(state, Pane::Members);
    let Some(member) = state.group().and_then(|group| group.members.get(state.here.subject.member)).cloned() else {
        return Vec::new();
    };
    if state.previewed.as_ref().is_some_and(|known| known.member.is(&member.path, member.entry)) {
        return Vec::new();
    }
    state.previewed = Some(Previewed { member: member.clone(), report: None });
    vec![Job::Preview(member.into())]
}
