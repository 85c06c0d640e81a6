//! The source pane's jobs, of which only the newest is worth finishing.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use crate::investigation::Task;
use crate::source::{Place, Workspace};
use crate::tui::highlight::{self, SourceText};
use crate::tui::state::FileVersion;
use crate::tui::update::Message;

#[derive(Default)]
pub struct Turns(Arc<AtomicU64>);

impl Turns {
    /// The answer says whether no later turn has been taken.
    pub fn take(&self) -> impl Fn() -> bool + Send + 'static {
        let newest = self.0.clone();
        let turn = newest.fetch_add(1, Ordering::Relaxed) + 1;
        move || newest.load(Ordering::Relaxed) == turn
    }
}

pub fn read(workspace: &Workspace, file: &FileVersion, is_newest: impl Fn() -> bool, send: impl Fn(SourceText)) {
    let text = match workspace.read(file.commit.as_deref(), &file.path) {
        Ok(text) => text,
        Err(error) => return send(SourceText::Unreadable(error)),
    };
    send(SourceText::Plain(highlight::plain(&text)));
    match highlight::coloured(Path::new(&file.path), &text, &is_newest) {
        Some(lines) => send(SourceText::Coloured(lines)),
        None if is_newest() => {}
        // Forgotten, so that it is read and coloured if the user comes back to it.
        None => send(SourceText::Requested),
    }
}

pub fn blame(task: &Task, place: Arc<Place>, is_newest: impl Fn() -> bool) -> Message {
    /// Longer than a held key takes to repeat.
    const REST: Duration = Duration::from_millis(60);
    std::thread::sleep(REST);
    if !is_newest() {
        return Message::NotBlamed(place);
    }
    let mut blamed = Place::clone(&place);
    task.loader.workspace().add_blame([&mut blamed]);
    Message::Blamed(place, blamed.blame)
}
