//! Who waits for whom, as a tree from the waiters down to the root, or as a loop.

use std::collections::HashSet;

use super::threads::frame_text;
use crate::anr::verdict::activity::Activity;
use crate::base::units::duration;
use crate::investigation::TraceJoin;
use crate::report::anr::{AnrReport, ChainView, SharedThread, ThreadView};
use crate::tui::styled::{Styled, styled};
use crate::tui::table::{Row, Table};
use crate::tui::theme::Role;

const MOST_WAITERS: usize = 3;
/// Deeper links stay at this depth, so that a long chain does not walk off the pane.
const DEEPEST: usize = 4;

pub fn table(report: &AnrReport, join: Option<&TraceJoin>) -> Table {
    let mut tree = Tree { report, join, rows: Vec::new(), depth: 0, loops: HashSet::new() };
    if let Some(main) = report.main.as_ref().filter(|_| !report.chains.first().is_some_and(|chain| chain.blocks_main)) {
        tree.thread("", main, Role::Warning);
        let words = match main.doing {
            _ if main.idle => format!("is {}", Activity::AtLooper),
            Activity::Monitor => "is blocked on a monitor that the file does not name".to_owned(),
            doing => format!("is {doing}"),
        };
        tree.caption(styled(Role::Text, words));
        tree.beyond(main);
    }
    for chain in &report.chains {
        tree.gap();
        tree.chain(chain);
    }
    for other in &report.other_deadlocks {
        tree.gap();
        tree.rows.push(Row::caption(styled(Role::Muted, format!("In {}:", other.process))));
        tree.ring(&other.threads, None);
    }
    Table {
        empty: "No thread waits on a monitor, and the dump has no main thread.".to_owned(),
        is_searched: true,
        ..Table::of_lines(tree.rows)
    }
}

struct Tree<'a> {
    report: &'a AnrReport,
    join: Option<&'a TraceJoin>,
    rows: Vec<Row>,
    depth: usize,
    /// The lowest thread of each loop that has been drawn.
    loops: HashSet<Option<usize>>,
}

impl Tree<'_> {
    fn gap(&mut self) {
        self.depth = 0;
        if !self.rows.is_empty() {
            self.rows.push(Row::caption(Styled::default()));
        }
    }

    fn indent(&self, rail: &str) -> Styled {
        styled(Role::Muted, format!("{}{rail}", "   ".repeat(self.depth.min(DEEPEST))))
    }

    fn thread(&mut self, rail: &str, thread: &ThreadView, role: Role) {
        let mut line = self.indent(rail).kept(role, &thread.name).and(Role::Text, "  ");
        line = line.then(thread.line_to_change().map(|at| frame_text(&thread.stack[at], false)).unwrap_or_default());
        self.rows.push(Row::new(thread.target(), [line]));
    }

    /// The frame that took the lock, where the thread has gone on from there.
    fn took_lock(&mut self, rail: &str, chain: &ChainView, holder: &ThreadView) {
        let Some(taken) = chain.taken_by(holder).filter(|taken| holder.line_to_change() != Some(taken.at)) else {
            return;
        };
        let line = self
            .indent(rail)
            .and(Role::Text, format!("{} it in  ", taken.verb()))
            .then(frame_text(&holder.stack[taken.at], false));
        self.rows.push(Row::caption(line));
    }

    fn caption(&mut self, text: Styled) {
        self.rows.push(Row::caption(self.indent("└─ ").then(text)));
        self.depth += 1;
    }

    fn waits(&mut self, waiter: &ThreadView) {
        self.caption(self.waiting(waiter));
    }

    fn waiting(&self, waiter: &ThreadView) -> Styled {
        let measured = |join: &TraceJoin| {
            Some(format!(
                "{}{} ",
                duration(join.waits.get(&waiter.index)?.length()),
                if join.is_guess { " (a guess)" } else { "" }
            ))
        };
        let start = styled(Role::Text, "waits ").and(Role::Danger, self.join.and_then(measured).unwrap_or_default());
        start.and(Role::Text, "for ").then((&waiter.wanted_monitor()).into()).kept(Role::Text, ", held by")
    }

    fn chain(&mut self, chain: &ChainView) {
        let in_loop = |thread: &ThreadView| chain.deadlock.iter().any(|member| member.index == thread.index);
        let queued: Vec<_> = chain.waiters.iter().filter(|waiter| !in_loop(waiter)).collect();
        for waiter in queued.iter().take(MOST_WAITERS) {
            self.thread("", waiter, Role::Warning);
        }
        if queued.len() > MOST_WAITERS {
            self.rows.push(Row::caption(styled(Role::Muted, format!("and {} more", queued.len() - MOST_WAITERS))));
        }
        if let Some(waiter) = queued.first() {
            self.waits(waiter);
        }
        for holder in chain.present_holders().filter(|holder| !in_loop(holder)) {
            let is_root = chain.root.as_ref().is_some_and(|root| root.index == holder.index);
            self.thread("", holder, if is_root { Role::Danger } else { Role::Warning });
            self.took_lock("", chain, holder);
            if is_root {
                self.caption(styled(Role::Danger, "root").and(Role::Text, format!(": {}", holder.doing)));
                self.beyond(holder);
            } else {
                self.waits(holder);
            }
        }
        if chain.continues_in.is_some() {
            self.rows.push(Row::caption(self.indent("").and(Role::Warning, "a thread of a chain above")));
        } else if chain.root.is_none() && chain.deadlock.is_empty() {
            let who = chain.missing_holder().map_or("a thread that the file does not name".to_owned(), |tid| {
                format!("thread {tid}, which is not in the dump")
            });
            self.rows.push(Row::caption(self.indent("").and(Role::Warning, who)));
            self.beyond(&chain.waiters[0]);
        } else if !chain.deadlock.is_empty() {
            self.ring(&chain.deadlock, Some(chain));
        }
    }

    fn ring(&mut self, members: &[SharedThread], chain: Option<&ChainView>) {
        if !self.loops.insert(members.iter().map(|member| member.index).min()) {
            self.rows.push(Row::caption(self.indent("").and(Role::Danger, "the deadlock above")));
            return;
        }
        for (at, member) in members.iter().enumerate() {
            self.thread(if at == 0 { "╭▶ " } else { "│  " }, member, Role::Danger);
            if let Some(chain) = chain {
                self.took_lock("│  ", chain, member);
            }
            self.rows.push(Row::caption(self.indent("│    ").then(self.waiting(member))));
        }
        self.rows.push(Row::caption(
            self.indent("╰─ ").and(Role::Text, format!("{} again: ", members[0].name)).and(Role::Danger, "deadlock"),
        ));
    }

    /// What the culprit waits for where no monitor is involved: the far side of its call, or our guesses.
    fn beyond(&mut self, thread: &ThreadView) {
        let report = self.report;
        if report.culprit().is_none_or(|culprit| culprit.index != thread.index) {
            return;
        }
        let served = if report.binder_route_is_guess { "probably served" } else { "served" };
        let mut previous = thread;
        for hop in &report.binder_route {
            match (&previous.wants, &hop.process) {
                (Some(_), _) => self.waits(previous),
                (None, process) => self.caption(styled(
                    Role::Text,
                    format!("{served} in {} by", process.as_deref().unwrap_or("this process")),
                )),
            }
            self.thread("", hop, Role::Warning);
            previous = hop;
        }
        if !report.verdict.guesses.is_empty() {
            self.caption(styled(Role::Text, "a guess at the other end:"));
            for guess in report.verdict.guesses.iter() {
                self.thread("? ", &report.all[guess.thread.0], Role::Good);
            }
        }
    }
}
