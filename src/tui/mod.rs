//! The workbench. Only this module knows ratatui.

mod action;
mod app;
mod clipboard;
mod device;
mod draw;
mod fitting;
mod highlight;
mod jobs;
mod keymap;
mod layered;
mod layout;
mod overlay;
mod panes;
mod state;
mod styled;
mod table;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;
mod timeline;
mod topics;
mod update;

use std::io::{self, BufWriter, Stdout};
use std::time::Duration;

use app::App;
use crossterm::event;
pub use keymap::{KEYMAPS, Keymap};
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
pub use state::Settings;
use terminal::Guard;
pub use theme::{THEMES, Theme};
use update::Effect;

use crate::base::error::{Error, Result};
use crate::base::interrupts;
use crate::base::text::counted;
use crate::investigation::{Request, editor};

/// How long a job's news can wait while keys are being listened for.
const BUSY_POLL: Duration = Duration::from_millis(4);
/// A phone reports about once a second.
const PHONE_POLL: Duration = Duration::from_millis(50);
/// On the start screen, where a phone may be plugged in.
const PLUG_POLL: Duration = Duration::from_millis(250);
const IDLE_POLL: Duration = Duration::from_secs(3600);

pub fn run(request: Request, settings: Settings) -> Result<()> {
    // The theme has already decided about colour, `NO_COLOR` included.
    crossterm::style::force_color_output(true);
    let session = TerminalSession::open(request, settings).and_then(TerminalSession::run);
    interrupts::wind_down();
    session.map_err(|error| {
        Error::new(format!("the terminal cannot be used: {error}"), "Run it in a terminal, or use `defrost export`.")
    })?
}

struct TerminalSession {
    app: App,
    screen: Terminal<CrosstermBackend<BufWriter<Stdout>>>,
    guard: Guard,
}

impl TerminalSession {
    fn open(request: Request, settings: Settings) -> io::Result<Self> {
        let guard = Guard::take()?;
        let mut screen = Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(1 << 16, io::stdout())))?;
        Ok(Self { app: App::start(request, settings, screen.get_frame().area()), screen, guard })
    }

    /// The outer error is the terminal's, and the inner one the evidence's.
    fn run(mut self) -> io::Result<Result<()>> {
        let mut is_stale = true;
        loop {
            // Asked before the channel is drained, so that a job's last message cannot be slept through.
            let was_busy = self.app.jobs.is_busy();
            let had_a_phone = self.app.jobs.device.are_running();
            let mut effects = Vec::new();
            while let Some(message) = self.app.jobs.next_message() {
                effects.extend(self.app.receive(message));
                is_stale = true;
            }
            // Keys that have queued up are all answered before the next drawing.
            if effects.is_empty() && is_stale && !self.app.waits_for_a_note() && !event::poll(Duration::ZERO)? {
                self.draw()?;
                is_stale = false;
            } else if effects.is_empty() && event::poll(self.patience(is_stale || was_busy, had_a_phone))? {
                effects = self.app.input(event::read()?);
                is_stale = true;
            }
            for effect in effects {
                match effect {
                    Effect::Quit => return Ok(self.app.close()),
                    Effect::Fail(error) => return Ok(self.app.close().and(Err(error))),
                    other => self.perform(other)?,
                }
            }
        }
    }

    /// How long to wait for a key before looking for news again.
    fn patience(&mut self, was_busy: bool, had_a_phone: bool) -> Duration {
        if was_busy || self.app.jobs.is_busy() {
            BUSY_POLL
        } else if had_a_phone || self.app.jobs.device.are_running() {
            if self.app.state.device.is_some() { PHONE_POLL } else { PLUG_POLL }
        } else {
            IDLE_POLL
        }
    }

    fn draw(&mut self) -> io::Result<()> {
        self.guard.capture_mouse(self.app.state.settings.mouse)?;
        let app = &mut self.app;
        self.screen.draw(|frame| {
            // The size can change before its event arrives.
            if frame.area() != app.state.screen {
                app.input(event::Event::Resize(frame.area().width, frame.area().height));
            }
            draw::screen(&app.state, frame.buffer_mut());
        })?;
        Ok(())
    }

    fn perform(&mut self, effect: Effect) -> io::Result<()> {
        let state = &mut self.app.state;
        match effect {
            Effect::Copy(text) => {
                let size = counted(text.chars().count(), "character");
                let key = state.settings.keymap.label(action::Action::Export);
                state.tell(if clipboard::copy(&text)? {
                    format!("Copied {size}.")
                } else {
                    format!("Sent {size} to the terminal's clipboard. If nothing arrived, {key} saves a file.")
                });
                return Ok(());
            }
            Effect::Edit(path, line) => {
                let file = state.request.root.join(&path);
                self.guard
                    .lend(|| editor::open(state.request.config.tools.editor.as_deref(), &file, line))?
                    .unwrap_or_else(|error| state.complain(error));
                let edited = state::FileVersion { commit: None, path };
                self.app.receive(update::Message::Source(edited, highlight::SourceText::Requested));
            }
            Effect::Suspend => self.guard.lend(terminal::suspend)?,
            _ => {}
        }
        // Resizing to the same size forgets what was on screen, without asking the terminal where its cursor is.
        self.screen.resize(self.app.state.screen)
    }
}
