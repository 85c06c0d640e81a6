//! The plan for trace markers, and what applying or removing them did.

use serde::Serialize;

use super::SCHEMA;
use super::anr::AnrReport;
use super::document::{Document, Section, code};
use crate::base::error::Result;
use crate::base::text::{counted, lit, prose};
use crate::code::ownership::Owner;
use crate::report::document::left;
use crate::source::Workspace;
use crate::source::mark::{Plan, Planner, Proposal, Removal};

#[derive(Serialize)]
pub struct MarkReport {
    pub schema: u32,
    #[serde(flatten)]
    pub plan: Plan,
    /// The files that `--apply` changed.
    pub applied: Option<Vec<String>>,
}

#[derive(Serialize)]
pub struct RemovalReport {
    pub schema: u32,
    #[serde(flatten)]
    pub removal: Removal,
}

impl MarkReport {
    /// A proposal for every frame of the app on main and on the threads that it waits for.
    pub fn plan(report: &AnrReport, workspace: &Workspace, allowed: &[String]) -> Result<Self> {
        let mut planner = Planner::new(workspace, allowed)?;
        let holders = report.chains.iter().filter(|chain| chain.blocks_main).flat_map(|chain| chain.present_holders());
        for thread in report.main.iter().chain(holders).chain(report.culprit()) {
            for view in thread.stack.iter().filter(|view| view.owner == Owner::App) {
                if let Some(frame) = view.frame.java() {
                    planner.propose(&thread.name, frame, view.place.as_deref());
                }
            }
        }
        Ok(Self { schema: SCHEMA, plan: planner.finish(), applied: None })
    }

    pub fn applicable(&self) -> usize {
        self.plan.proposals.iter().filter(|proposal| proposal.applicable).count()
    }

    pub fn document(&self) -> Document {
        let applicable = self.applicable();
        let frames = counted(self.plan.proposals.len(), "frame");
        let (title, next) = match &self.applied {
            _ if self.plan.proposals.is_empty() => {
                (prose!("Nothing to mark"), "Main and the threads that it waits for have no frame of the app.")
            }
            Some(_) if applicable > 0 => (
                prose!("Marked {applicable} of {frames}"),
                "Build, record a trace, then take the markers out with `defrost mark --remove`.",
            ),
            _ if applicable == 0 => (prose!("None of {frames} can be marked"), "Nothing was changed."),
            _ => (prose!("{applicable} of {frames} can be marked"), "Nothing was changed. `--apply` adds the lines."),
        };
        let row = |proposal: &Proposal| {
            let place = proposal
                .path
                .as_ref()
                .map(|path| code(proposal.line.map_or_else(|| path.clone(), |line| format!("{path}:{line}"))));
            let plan = proposal.section.as_ref().map(|section| prose!("mark as {}", lit(section)));
            let refusal = || prose!("refused: {}", proposal.reason.clone().unwrap_or_default());
            vec![code(&proposal.thread), code(&proposal.frame), place.unwrap_or_default(), plan.unwrap_or_else(refusal)]
        };
        let table = Section::new("")
            .table([left("Thread"), left("Frame"), left("File"), left("Plan")], self.plan.proposals.iter().map(row));
        Document::new(
            title,
            [table.code("diff", self.plan.diff().iter().map(ToString::to_string).collect()).paragraph(next)],
        )
    }
}

impl RemovalReport {
    pub fn document(&self) -> Document {
        let Removal { removed, files, edited, outside } = &self.removal;
        let title = prose!("Removed {} from {}", counted(*removed, "marker line"), counted(files.len(), "file"));
        Document::new(
            title,
            [
                Section::new("").bullets(files.iter().map(code)),
                Section::new("Edited since, so left for you").bullets(edited.iter().map(code)),
                Section::new("Still marked, since they link out of the root").bullets(outside.iter().map(code)),
            ],
        )
    }
}
