//! The state and its jobs, with no terminal: what the real loop, the tests and the screenshots all drive.

use std::time::{Duration, Instant};

use crossterm::event::Event;
use ratatui::layout::Rect;

use super::jobs::{Job, Jobs};
use super::state::{Draft, Settings, State};
use super::update::{self, Effect, Message};
use crate::base::error::{Error, Result};
use crate::input::Kind;
use crate::investigation::Request;
use crate::investigation::notes::merge::without_cursor;
use crate::investigation::trust::{self, Setting};
use crate::trace::toolchain::EngineName;

pub struct App {
    pub state: State,
    pub jobs: Jobs,
}

impl App {
    pub fn start(request: Request, settings: Settings, screen: Rect) -> Self {
        let mut app = Self { state: State { settings, screen, ..State::default() }, jobs: Jobs::new() };
        app.receive(Message::Begin(Box::new(request)));
        app
    }

    /// Returns the effects that need the terminal.
    pub fn input(&mut self, event: Event) -> Vec<Effect> {
        let effects = update::input(&mut self.state, event);
        self.start_jobs(effects)
    }

    pub fn receive(&mut self, message: Message) -> Vec<Effect> {
        let effects = update::message(&mut self.state, message);
        self.start_jobs(effects)
    }

    /// Text is drawn once it is stored, so that what was seen survives a kill. A held lock delays that only briefly.
    pub fn waits_for_a_note(&self) -> bool {
        const PATIENCE: Duration = Duration::from_millis(300);
        self.state.drafts.iter().any(Draft::is_being_saved) && self.jobs.stored_at.elapsed() < PATIENCE
    }

    /// Gives unsaved notes a last chance. The error holds the text of those that miss it.
    pub fn close(&mut self) -> Result<()> {
        const PATIENCE: Duration = Duration::from_millis(700);
        let started = Instant::now();
        let unsaved = self.state.drafts.iter_mut().filter(|draft| !draft.is_saved());
        let retries = unsaved.filter_map(update::notes::send).collect();
        self.start_jobs(retries);
        while started.elapsed() < PATIENCE && self.state.drafts.iter().any(|draft| draft.sent.is_some()) {
            match self.jobs.next_message() {
                Some(message @ Message::Written(..)) => drop(self.receive(message)),
                _ => std::thread::sleep(Duration::from_millis(1)),
            }
        }
        let unsaved: Vec<_> = self.state.drafts.iter().filter(|draft| !draft.is_saved()).collect();
        let Some(first) = unsaved.first() else { return Ok(()) };
        let why = first.failure.as_ref().map_or("its file is locked".to_owned(), Error::without_folder);
        let texts: String = unsaved
            .iter()
            .map(|draft| format!("\n\nOn {}:\n{}", draft.topic.about, without_cursor(&draft.text)))
            .collect();
        Err(Error::new(format!("a note could not be saved ({why})"), format!("Copy it from here.{texts}")))
    }

    /// Holds an effect back, and asks, if it would run a program that the checkout names.
    fn unless_asking(&mut self, effect: Effect) -> Option<Effect> {
        let request = &mut self.state.request;
        let reads_with_it =
            || request.engine.name == EngineName::TraceProcessor && !request.paths_of(&[Kind::Trace]).is_empty();
        let setting = match effect {
            Effect::Edit(..) => Setting::Editor,
            Effect::Run(Job::Query { .. }) => Setting::TraceProcessor,
            Effect::Run(Job::Load) if reads_with_it() => Setting::TraceProcessor,
            _ => return Some(effect),
        };
        let Some(program) = request.unconfirmed(setting) else { return Some(effect) };
        // Answers that cannot be read are asked for again, and keeping the new one reports the damage.
        let Ok(Some(may_run)) = trust::answer(request.store.folder.as_deref(), &program) else {
            update::trust::ask(&mut self.state, program, effect);
            return None;
        };
        request.decide(setting, may_run);
        Some(effect)
    }

    fn start_jobs(&mut self, effects: Vec<Effect>) -> Vec<Effect> {
        let mut rest = Vec::new();
        for effect in effects {
            let Some(effect) = self.unless_asking(effect) else { continue };
            match effect {
                Effect::Run(job) => self.jobs.start(job, &self.state),
                Effect::Cancel => self.jobs.cancel(),
                Effect::CancelQuery => self.jobs.cancel_query(),
                other => rest.push(other),
            }
        }
        rest
    }
}
