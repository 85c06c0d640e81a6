//! `update(state, event)` changes the state and returns what must happen outside it. It does no I/O of its own.

mod actions;
pub mod device;
mod evidence;
mod groups;
mod lists;
mod menus;
mod mouse;
mod navigate;
pub mod notes;
mod objects;
mod overlay;
mod source;
mod ticket;
mod timeline_search;
mod trace;
pub mod trust;

use std::path::PathBuf;
use std::sync::Arc;

use crossterm::event::{Event as Input, KeyEventKind};
use ratatui::layout::Rect;

use super::highlight::SourceText;
use super::jobs::Job;
use super::keymap::Key;
use super::overlay::{Command, Page};
use super::panes::View;
use super::state::{FileVersion, State};
use super::styled::styled;
use super::theme::Role;
use crate::anr::group::Member;
use crate::base::error::{Error, Result};
use crate::heap::explore::list::{ObjectList, Selection};
use crate::heap::explore::view::ObjectView;
use crate::heap::graph::ObjectIx;
use crate::heap::holdings::Holdings;
use crate::heap::leaks::reference::Holder;
use crate::investigation::notes::{Keeper, Notes, Topic};
use crate::investigation::offers::Offer;
use crate::investigation::{Request, Update};
use crate::report::anr::AnrReport;
use crate::report::mark::MarkReport;
use crate::report::trace::query::QueryReport;
use crate::source::{Blame, Label, Place};
use crate::ticket::Ticket;

/// What a job reports.
pub enum Message {
    Begin(Box<Request>),
    /// The same investigation, with more evidence.
    Extend(Box<Request>),
    Offers(Vec<Offer>),
    Device(device::DeviceMessage),
    Step(String),
    Update(Update),
    /// The loader has nothing more to do.
    Loaded,
    Source(FileVersion, SourceText),
    Blamed(Arc<Place>, Option<Blame>),
    /// Another line was asked for before git had been.
    NotBlamed(Arc<Place>),
    Commits(Vec<Label>),
    /// A path from the root, and a line.
    Edit(String, u32),
    /// A file was not written, because it exists.
    Exists(PathBuf),
    /// With the series whose last dump it is in.
    Object(Arc<Holdings>, ObjectIx, Box<ObjectView>),
    Objects(Arc<Holdings>, Selection, Result<ObjectList>),
    Placed(Holder, Option<Place>),
    SlicesPlaced(Vec<Arc<str>>, Option<Place>),
    /// To the query with this number.
    Answer(u64, Result<QueryReport>),
    /// All of one keeper's.
    Notes(Keeper, Notes),
    Previewed(Box<Member>, Result<Box<AnrReport>>),
    /// With the note as it was stored.
    Written(Topic, Result<(Notes, String)>),
    Ticket {
        ticket: Ticket,
        is_copied: bool,
    },
    Planned(MarkReport),
    Done(String),
    Failed(Error),
}

pub enum Effect {
    Quit,
    /// Nothing could be read, so there is nothing to stay for.
    Fail(Error),
    Suspend,
    Redraw,
    Copy(String),
    /// A path from the root, and a line.
    Edit(String, u32),
    Run(Job),
    Cancel,
    CancelQuery,
}

pub fn input(state: &mut State, input: Input) -> Vec<Effect> {
    let effect = match input {
        Input::Key(key) if key.kind == KeyEventKind::Release => None,
        Input::Key(key) if Key::from(key) == Key::EXIT => Some(Effect::Quit),
        Input::Key(key) => {
            state.notice = None;
            match state.overlay.take() {
                Some(open) => overlay::key(state, open, key),
                None => state.settings.keymap.action(key.into()).and_then(|action| actions::perform(state, action)),
            }
        }
        Input::Paste(text) => overlay::paste(state, &text),
        Input::Mouse(event) => mouse::handle(state, event),
        Input::Resize(width, height) => {
            state.screen = Rect::new(0, 0, width, height);
            None
        }
        Input::FocusGained | Input::FocusLost => None,
    };
    settle(state, effect)
}

pub fn message(state: &mut State, message: Message) -> Vec<Effect> {
    let mut effect = None;
    match message {
        Message::Begin(request) => effect = Some(evidence::begin(state, *request)),
        Message::Extend(request) => effect = Some(evidence::extend(state, *request)),
        Message::Offers(offers) => {
            state.offers = offers;
            state.generation += 1;
        }
        // The phone can be asked again.
        Message::Loaded if state.device.is_some() => state.loading = None,
        Message::Loaded if state.investigation.is_empty() && state.was_started_empty => {
            let failure = state.investigation.failure();
            let request = Request { evidence: Vec::new(), named: Vec::new(), ..state.request.clone() };
            effect = Some(evidence::begin(state, request));
            state.complain(failure);
        }
        Message::Device(message) => effect = device::message(state, message),
        Message::Step(step) => state.loading = Some(step),
        Message::Update(update) => evidence::take_in(state, update),
        Message::Loaded => {
            state.loading = None;
            effect = state.investigation.is_empty().then(|| Effect::Fail(state.investigation.failure()));
        }
        Message::Source(file, SourceText::Requested) => drop(state.texts.remove(&file)),
        Message::Source(file, text) => drop(state.texts.insert(file, text)),
        Message::Blamed(place, blame) => drop(state.blames.insert(place, blame)),
        Message::NotBlamed(place) => drop(state.blames.remove(&place)),
        Message::Commits(labels) if state.overlay.is_none() => state.overlay = Some(source::commit_menu(labels)),
        Message::Commits(_) => {}
        Message::Edit(path, line) => effect = Some(Effect::Edit(path, line)),
        Message::Exists(path) => {
            let question = styled(Role::Literal, path.display()).and(Role::Text, " exists. Replace it?");
            state.overlay = Some(Page::open("Overwrite", vec![question], Some(("replace", Command::Overwrite(path)))));
        }
        Message::Object(holdings, object, view) if is_current(state, &holdings) => {
            state.objects.insert(object, Some(*view));
        }
        Message::Objects(holdings, selection, list) if is_current(state, &holdings) => {
            state.object_lists.insert(selection, Some(list));
        }
        Message::Object(..) | Message::Objects(..) => {}
        Message::Placed(holder, place) => drop(state.holders.insert(holder, place.map(Arc::new))),
        Message::SlicesPlaced(slices, place) => drop(state.sections.insert(slices, place.map(Arc::new))),
        Message::Answer(number, result) if number == state.console.asked => {
            state.console.result = Some(result);
            state.notice = None;
        }
        Message::Answer(..) => {}
        Message::Notes(keeper, notes) => notes::take_notes(state, &keeper, notes),
        Message::Previewed(member, report) => {
            if let Some(asked) = state.previewed.as_mut().filter(|asked| asked.member.is(&member.path, member.entry)) {
                asked.report = Some(report);
            }
        }
        Message::Written(topic, written) => effect = notes::take_written(state, &topic, written),
        Message::Ticket { ticket, is_copied: true } => {
            effect = Some(Effect::Copy(ticket.render(state.settings.ticket_format)))
        }
        Message::Ticket { ticket, .. } => {
            state.ticket = Some(ticket);
            ticket::preview(state, 0);
        }
        Message::Planned(report) => state.overlay = Some(menus::markers(report)),
        Message::Done(news) => state.tell(news),
        Message::Failed(error) => state.complain(error),
    }
    settle(state, effect)
}

/// A dump may have been added since an object was asked for.
fn is_current(state: &State, holdings: &Arc<Holdings>) -> bool {
    state.investigation.leaks.as_ref().is_some_and(|leaks| Arc::ptr_eq(&leaks.holdings, holdings))
}

/// Brings the panes up to date with whatever changed, and asks for what they now need from the disk.
fn settle(state: &mut State, effect: Option<Effect>) -> Vec<Effect> {
    let mut jobs = match state.here.view {
        View::Heap => settle_holder(state),
        View::Objects => objects::settle(state),
        View::Groups => groups::settle(state),
        View::Trace => timeline_search::settle(state),
        _ => Vec::new(),
    };
    jobs.extend(source::settle(state));
    jobs.extend(state.answer.take().map(|(program, may_run)| Job::Remember(program, may_run)));
    lists::refresh(state);
    lists::keep_selections_in_view(state);
    effect.into_iter().chain(jobs.into_iter().map(Effect::Run)).collect()
}

fn settle_holder(state: &mut State) -> Vec<Job> {
    let mut jobs = Vec::new();
    let mut place = None;
    if let Some(holder) = state.here.subject.holder.clone().filter(|_| state.investigation.sources.is_some()) {
        match state.holders.get(&holder) {
            Some(known) => place.clone_from(known),
            None => {
                state.holders.insert(holder.clone(), None);
                jobs.push(Job::PlaceHolder(holder));
            }
        }
    }
    if place != state.here.subject.source {
        source::show(state, place);
    }
    jobs
}
