//! The state and its jobs, with no terminal: what the real loop, the tests and the screenshots all drive.

use crossterm::event::Event;
use ratatui::layout::Rect;

use super::jobs::Jobs;
use super::state::{Settings, State};
use super::update::{self, Effect, Message};
use crate::investigation::Request;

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

    fn start_jobs(&mut self, effects: Vec<Effect>) -> Vec<Effect> {
        let mut rest = Vec::new();
        for effect in effects {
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
