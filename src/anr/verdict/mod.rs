//! The cause of one ANR: a sentence, its evidence and what to try.
//!
//! Rules are tried in order and the first that applies decides. `unknown` is better than a wrong cause.

pub mod activity;
mod advice;
pub mod binder;
mod context;
mod counterparts;
pub mod device;
mod fingerprint;
mod idle_main;
mod locks;
pub mod patterns;
mod place;
mod rules;

pub use counterparts::Counterpart;
pub use place::{FrameRole, NamedFrame};
use serde::Serialize;

use super::model::ThreadIx;
use super::scene::Scene;
use super::trigger::TriggerKind;
use crate::base::text::Prose;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Cause {
    Deadlock,
    Lock,
    Binder,
    Io,
    Network,
    Sleep,
    Wait,
    NativeLock,
    Gpu,
    Busy,
    Crash,
    Debugger,
    Frozen,
    Device,
    Idle,
    #[default]
    Unknown,
}

impl Cause {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Verdict {
    pub cause: Cause,
    /// One sentence, fit for a ticket's title.
    pub summary: Prose,
    pub fingerprint: String,
    pub evidence: Vec<Prose>,
    pub advice: Vec<Prose>,
    /// The frames that the answer rests on, the line to change first.
    pub frames: Vec<NamedFrame>,
    /// The SDK that the culprit's wait or work is inside.
    pub sdk: Option<Prose>,
    /// The ids of the known patterns that match.
    pub patterns: Vec<&'static str>,
    /// Threads that may hold what main waits for. Always guesses.
    pub guesses: Vec<Counterpart>,
    /// The thread to look at first.
    #[serde(skip)]
    pub culprit: Option<ThreadIx>,
}

impl Verdict {
    fn new(cause: Cause, summary: Prose, culprit: Option<ThreadIx>) -> Self {
        Self { cause, summary, culprit, ..Self::default() }
    }

    fn because(mut self, evidence: impl IntoIterator<Item = Prose>) -> Self {
        self.evidence.extend(evidence);
        self
    }

    fn advising(mut self, advice: impl Into<Prose>) -> Self {
        self.advice.push(advice.into());
        self
    }
}

type Rule = fn(&Scene) -> Option<Verdict>;

const RULES: [Rule; 9] = [
    rules::debugger,
    rules::crash,
    rules::frozen,
    rules::no_stacks,
    locks::deadlock,
    locks::lock,
    rules::no_main,
    idle_main::idle,
    rules::main_at_work,
];

/// The cause, the sentence and the fingerprint alone, which is all that grouping needs.
pub fn headline(scene: &Scene) -> Verdict {
    let mut verdict = RULES.iter().find_map(|rule| rule(scene)).unwrap_or_default();
    verdict.fingerprint = fingerprint::of(scene, &verdict);
    counterparts::guess(scene, &mut verdict);
    verdict
}

pub fn judge(scene: &Scene) -> Verdict {
    let mut verdict = headline(scene);
    place::name_frames(scene, &mut verdict);
    patterns::apply(scene, &mut verdict);
    if let Some((_, fix)) = scene.stated_trigger().and_then(TriggerKind::omission) {
        verdict.advice.push(fix.into());
    }
    verdict.evidence.extend(context::evidence(scene, verdict.cause));
    verdict
}
