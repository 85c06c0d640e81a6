//! All the evidence that the user brought, read into reports and ranked as one list of findings.

mod load;

use std::path::PathBuf;
use std::sync::Arc;

pub use load::{Request, Task};

use crate::anr::model::Dump;
use crate::error::Error;
use crate::input::Kind;
use crate::report::anr::AnrReport;
use crate::report::document::Document;
use crate::report::finding::{Finding, Rank, Target};
use crate::source::Checkout;
use crate::text::{lit, prose};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Evidence {
    pub path: PathBuf,
    pub kind: Kind,
}

/// It fills up as [`Update`]s arrive, so every part may be absent.
#[derive(Clone, Default)]
pub struct Investigation {
    pub checkout: Option<Arc<Checkout>>,
    pub freeze: Option<Arc<Freeze>>,
    /// Evidence that could not be read.
    pub problems: Vec<Error>,
}

/// One ANR, and the file that it is in.
pub struct Freeze {
    pub path: PathBuf,
    pub dump: Arc<Dump>,
    pub report: AnrReport,
}

#[derive(Clone)]
pub enum Update {
    Checkout(Arc<Checkout>),
    Freeze(Arc<Freeze>),
    Problem(Error),
}

impl Investigation {
    pub fn apply(&mut self, update: Update) {
        match update {
            Update::Checkout(checkout) => self.checkout = Some(checkout),
            Update::Freeze(freeze) => self.freeze = Some(freeze),
            Update::Problem(error) => self.problems.push(error),
        }
    }

    pub fn anr(&self) -> Option<&AnrReport> {
        self.freeze.as_ref().map(|freeze| &freeze.report)
    }

    pub fn is_empty(&self) -> bool {
        self.freeze.is_none()
    }

    pub fn findings(&self) -> Vec<Finding> {
        let mut findings = self.anr().map(AnrReport::findings).unwrap_or_default();
        findings.extend(
            self.problems
                .iter()
                .map(|error| Finding::new(Rank::Problem, "unread", prose!("{}", lit(error)), Target::Nothing)),
        );
        findings.sort_by_key(|finding| finding.rank);
        findings
    }

    pub fn document(&self) -> Document {
        self.anr().map(AnrReport::document).unwrap_or_default()
    }
}
