//! A finding's short title, and its line to change.

use super::FeltView;
use super::chain::{StepView, title};
use crate::base::text::{Prose, lit, prose};
use crate::report::answer::{self, Line};
use crate::trace::waits::Doing;

impl FeltView {
    /// `None` where nothing is wrong, or nothing is known of main.
    pub(super) fn line(&self) -> Option<Line> {
        if let Some(code) = self.code_to_change() {
            return Some(Line::of_the_app(lit(code.brief()), code.place.as_ref()));
        }
        if let Some(code) = self.chain.iter().rev().find_map(|step| step.app_code.as_ref()) {
            return Some(Line::of_the_app(lit(code), None));
        }
        let last = self.chain.iter().rfind(|step| step.process.is_none())?;
        Some(Line::Unknown(match last.slices.last() {
            Some(slice) => {
                prose!("Not known: the innermost section is {}, and no source was found for it", title(slice))
            }
            None => "Not known: no section was open".into(),
        }))
    }

    pub(super) fn short_title(&self) -> Prose {
        let Some(first) = self.chain.first() else { return answer::title([self.summary.clone(), self.gist.clone()]) };
        let mut wordings: Vec<_> = without_names(first).iter().map(|doing| prose!("{}, {doing}", self.gist)).collect();
        wordings.push(self.gist.clone());
        let mut places = Vec::new();
        match self.line() {
            Some(ref line @ Line::Apps { ref code, .. }) => {
                places.push(format!(" in {code}"));
                places.extend(line.briefly().map(|place| format!(" at {place}")));
            }
            _ => places.extend(first.slices.last().map(|slice| format!(" in {}", title(slice)))),
        }
        answer::title_at(&wordings, &places)
    }
}

fn without_names(step: &StepView) -> Option<&'static str> {
    Some(match step.step.doing {
        Doing::BinderCall { .. } => "waiting for a binder call",
        Doing::Lock { .. } => "waiting for a lock",
        Doing::RuntimeLock(_) => "waiting for the runtime",
        Doing::WaitingFor { .. } => "waiting for another thread",
        Doing::Asleep => "asleep",
        Doing::Disk(_) => "waiting for the disk",
        Doing::Kernel(_) => "waiting in the kernel",
        Doing::Runnable => "waiting for a CPU",
        Doing::Running | Doing::Unknown => return None,
    })
}
