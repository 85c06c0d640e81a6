//! The contents of help, the palette and the pickers.

use crate::anr::scene::Choice;
use crate::base::text::counted;
use crate::report::mark::MarkReport;
use crate::source::mark::DiffLine;
use crate::tui::action::ACTIONS;
use crate::tui::keymap::KEYMAPS;
use crate::tui::overlay::{Command, Menu, Overlay, Page};
use crate::tui::panes::card::Card;
use crate::tui::state::State;
use crate::tui::styled::{Styled, styled};
use crate::tui::theme::{Role, THEMES};

pub fn help(state: &State) -> Overlay {
    let mut lines = Vec::new();
    for group in ACTIONS.chunk_by(|a, b| a.scope == b.scope) {
        lines.extend([Styled::default(), styled(Role::Title, group[0].scope)]);
        lines.extend(group.iter().map(|about| {
            styled(Role::Key, format!("{:<16}", state.settings.keymap.all_labels(about.action)))
                .and(Role::Text, about.help)
        }));
    }
    lines[0] = styled(Role::Key, format!("{:<16}", "ctrl-c")).and(Role::Text, "Exit, from anywhere");
    Page::open("Keys", lines, None)
}

pub fn palette(state: &State) -> Overlay {
    let actions = ACTIONS.iter().map(|about| {
        let keys = format!("{:<15} ", state.settings.keymap.all_labels(about.action));
        let text = styled(Role::Literal, format!("{:<18}", about.name)).and(Role::Key, keys);
        (text.and(Role::Text, about.help), Command::Do(about.action))
    });
    let setting = |noun: &str, name: &str| styled(Role::Literal, format!("{noun:<34}")).and(Role::Text, name);
    let themes = THEMES.names().map(|name| (setting("theme", name), Command::UseTheme(name.to_owned())));
    let keymaps = KEYMAPS.names().map(|name| (setting("keymap", name), Command::UseKeymap(name.to_owned())));
    Menu::open("Commands", actions.chain(themes).chain(keymaps).collect())
}

pub fn details(state: &State) -> Option<Overlay> {
    let finding = state.finding()?;
    let card = Card::of(state, finding, usize::MAX / 2, usize::MAX);
    let lines = [vec![Styled::from(&finding.title), Styled::default()], card.rows(usize::MAX)].concat();
    Some(Page::open(&finding.label, lines, None))
}

/// The file's entries, then the processes of the one that is open.
pub fn processes(state: &State) -> Option<Overlay> {
    let freeze = state.investigation.freeze.as_ref()?;
    let open = |entry, process| Command::OpenReport(freeze.path.clone(), Choice { entry: Some(entry), process });
    let entries = freeze.dump.entries.iter().zip(1..).map(|(entry, number)| {
        let first = entry.snapshots.first();
        let name = entry.facts.application.as_deref().or(first.and_then(|first| first.name.as_deref()));
        let time = entry.facts.time.as_deref().or(first.and_then(|first| first.time.as_deref()));
        let about = [name, time, entry.facts.reason.as_deref()].into_iter().flatten().collect::<Vec<_>>().join("  ");
        (styled(Role::Literal, format!("ANR {number}  ")).and(Role::Text, about), open(number, None))
    });
    let processes = freeze.report.processes.iter().filter_map(|process| {
        let id = process.pid.map(|pid| pid.to_string()).or(process.name.clone())?;
        let text = styled(Role::Literal, format!("process {id}  "))
            .and(Role::Text, process.name.as_deref().unwrap_or_default());
        Some((
            text.and(Role::Muted, format!("  {}", counted(process.threads, "thread"))),
            open(freeze.report.entry, Some(id)),
        ))
    });
    Some(Menu::open("Entries and processes", entries.chain(processes).collect()))
}

/// The plan as a diff, then the frames that it refuses.
pub fn markers(report: MarkReport) -> Overlay {
    let role = |line: &DiffLine| match line {
        DiffLine::Added(_) => Role::Good,
        DiffLine::File(_) => Role::Title,
        DiffLine::Hunk(_) => Role::Muted,
        DiffLine::Context(_) => Role::Text,
    };
    let refused = report.plan.proposals.iter().filter_map(|it| {
        Some(
            styled(Role::Warning, "refused ")
                .and(Role::Literal, &it.frame)
                .and(Role::Text, ": ")
                .then(it.reason.as_ref()?.into()),
        )
    });
    let document = report.document();
    let mut lines: Vec<_> = refused.chain(report.plan.diff().iter().map(|line| styled(role(line), line))).collect();
    if lines.is_empty() {
        lines.push(styled(Role::Text, "These stacks have no frame of the app."));
    }
    Page::open(
        document.title.plain(),
        lines,
        (report.applicable() > 0).then_some(("apply to the sources", Command::ApplyMarkers(report.plan))),
    )
}
