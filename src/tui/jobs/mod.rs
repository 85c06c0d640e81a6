//! Work that must not hold a key up. Jobs run on threads and report through channels. Those that write a ticket, a
//! picture, markers or a triage decision run at once, so that they have ended before a quit that follows them.

mod device;
mod source;

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

pub use self::device::DeviceJob;
use self::device::DeviceJobs;
use self::source::Turns;
use super::state::{FileVersion, State};
use super::update::Message;
use crate::anr::group::Member;
use crate::anr::scene::Choice;
use crate::anr::triage::Edit;
use crate::base::error::Result;
use crate::base::files;
use crate::base::progress::{News, Progress};
use crate::base::text::counted;
use crate::demo::Story;
use crate::heap::explore::list::{ObjectList, Selection};
use crate::heap::explore::view::ObjectView;
use crate::heap::graph::ObjectIx;
use crate::heap::leaks::reference::Holder;
use crate::investigation::loader::save_picture;
use crate::investigation::notes::{Store, Topic, merge};
use crate::investigation::offers::{self, Opened};
use crate::investigation::trust::{self, Program};
use crate::investigation::{Audience, Request, Task, outputs, triage};
use crate::report::leaks;
use crate::report::mark::MarkReport;
use crate::report::trace::place_of_slice;
use crate::report::trace::query::QueryReport;
use crate::source::mark::{self, Plan};
use crate::source::{Build, Place, Wanted};
use crate::ticket::{Scope, Ticket};
use crate::trace::processor::Session;

const MOST_OBJECTS: usize = 1000;

pub enum Job {
    Load,
    FindOffers,
    Device(DeviceJob),
    /// Opens an offer, or the demo.
    Take(Option<Opened>),
    /// A path that was typed or dropped, or a report that was pasted.
    Add(String),
    OpenReport(PathBuf, Choice),
    Source(FileVersion),
    Blame(Arc<Place>),
    /// With a line of the place's own file and commit.
    FollowToEditor {
        place: Arc<Place>,
        line: u32,
    },
    ListCommits,
    UseRevision(Wanted),
    PlaceHolder(Holder),
    /// The first of these that the sources have.
    PlaceSlices(Vec<Arc<str>>),
    Inspect(ObjectIx),
    List(Selection),
    SavePicture(ObjectIx),
    Query {
        trace: PathBuf,
        sql: String,
    },
    Mark(Topic, bool),
    /// Whether the program may run.
    Remember(Program, bool),
    Note {
        topic: Topic,
        base: String,
        text: String,
    },
    Ticket {
        scope: Scope,
        is_copied: bool,
    },
    Preview(Box<Member>),
    /// With the group's fingerprint.
    Triage(String, Edit),
    PlanMarkers,
    ApplyMarkers(Plan),
    Save {
        path: PathBuf,
        text: String,
        may_overwrite: bool,
    },
}

pub struct Jobs {
    sender: Sender<Message>,
    messages: Receiver<Message>,
    /// What became of notes, and what a phone says, must be heard even after other evidence has been opened.
    lasting_sender: Sender<Message>,
    lasting_messages: Receiver<Message>,
    /// When the latest write to the store began.
    pub stored_at: Instant,
    running: Vec<JoinHandle<()>>,
    pub device: DeviceJobs,
    loader: Progress,
    query: Progress,
    /// The engine stays up between queries, with this trace loaded.
    console: Arc<Mutex<Option<(PathBuf, Session)>>>,
    /// Holding `j` asks for many files. Only the newest is worth colouring, or blaming.
    source_turns: Turns,
    blame_turns: Turns,
    preview_turns: Turns,
}

impl Jobs {
    pub fn new() -> Self {
        let (sender, messages) = mpsc::channel();
        let (lasting_sender, lasting_messages) = mpsc::channel();
        Self {
            device: DeviceJobs::new(lasting_sender.clone()),
            sender,
            messages,
            lasting_sender,
            lasting_messages,
            stored_at: Instant::now(),
            running: Vec::new(),
            loader: Progress::silent(),
            query: Progress::silent(),
            console: Arc::default(),
            source_turns: Turns::default(),
            blame_turns: Turns::default(),
            preview_turns: Turns::default(),
        }
    }

    pub fn next_message(&self) -> Option<Message> {
        self.lasting_messages.try_recv().or_else(|_| self.messages.try_recv()).ok()
    }

    pub fn is_busy(&mut self) -> bool {
        self.running.retain(|thread| !thread.is_finished());
        !self.running.is_empty()
    }

    pub fn cancel(&self) {
        self.loader.cancel();
    }

    pub fn cancel_query(&self) {
        self.query.cancel();
    }

    pub fn start(&mut self, job: Job, state: &State) {
        // Whatever still runs is about the last evidence. With a new channel, nothing more is heard from it.
        if matches!(job, Job::Load) {
            self.cancel();
            self.cancel_query();
            self.device.stop_listing();
            (self.sender, self.messages) = mpsc::channel();
        }
        let sender = self.sender.clone();
        // Nobody listens once the workbench has closed, and that is fine.
        let send = move |message| drop(sender.send(message));
        match job {
            Job::Device(job) => self.device.start(job, &state.request),
            Job::FindOffers => {
                self.device.start(DeviceJob::ListPhones, &state.request);
                self.investigate(state, Progress::silent(), |task| Ok(Some(Message::Offers(offers::all(task.request)))))
            }
            Job::Add(typed) => self.investigate(state, Progress::silent(), move |task| {
                Ok(Some(Message::Extend(task.request.with(&typed)?.into())))
            }),
            Job::Take(opened) => self.investigate(state, Progress::silent(), |task| {
                let request = match opened {
                    Some(opened) => task.request.reopen(opened)?,
                    None => crate::demo::request(task.request, Story::Freeze)?,
                };
                Ok(Some(Message::Begin(request.into())))
            }),
            Job::Load => {
                let tell = send.clone();
                self.loader = Progress::new(move |(News::Step(step) | News::Announcement(step))| {
                    tell(Message::Step(step.to_owned()))
                });
                self.investigate(state, self.loader.clone(), |task| {
                    task.load_all();
                    // The list is a convenience, and failing to keep it is not worth a message.
                    if !task.known.is_empty() {
                        let _ = offers::remember(task.request);
                    }
                    Ok(Some(Message::Loaded))
                });
            }
            Job::OpenReport(path, choice) => {
                self.investigate(state, Progress::silent(), move |task| task.open_report(&path, &choice).map(|()| None))
            }
            Job::Source(file) => {
                let is_newest = self.source_turns.take();
                self.investigate(state, Progress::silent(), move |task| {
                    source::read(task.loader.workspace(), &file, is_newest, |text| {
                        send(Message::Source(file.clone(), text))
                    });
                    Ok(None)
                });
            }
            Job::Blame(place) => {
                let is_newest = self.blame_turns.take();
                self.investigate(state, Progress::silent(), |task| Ok(Some(source::blame(task, place, is_newest))));
            }
            Job::FollowToEditor { place, line } => self.investigate(state, Progress::silent(), move |task| {
                let (path, line) = task.loader.workspace().follow(&place, line)?;
                Ok(Some(Message::Edit(path, line)))
            }),
            Job::ListCommits => self.investigate(state, Progress::silent(), |task| {
                Ok(Some(Message::Commits(task.loader.workspace().labels()?)))
            }),
            Job::UseRevision(rev) => self.investigate(state, Progress::silent(), |task| {
                // One that cannot be read is refused here, so that what is on screen stays.
                task.loader.workspace().sources(&rev, Build::default(), &[])?;
                Ok(Some(Message::Extend(Box::new(Request { rev, added: None, ..task.request.clone() }))))
            }),
            Job::PlaceHolder(holder) => self.investigate(state, Progress::silent(), |task| {
                let place = task.known.sources.as_ref().and_then(|sources| leaks::place(&holder, sources));
                Ok(Some(Message::Placed(holder, place)))
            }),
            Job::PlaceSlices(slices) => self.investigate(state, Progress::silent(), |task| {
                let place = slices.iter().find_map(|name| place_of_slice(task.known.sources.as_ref()?, name));
                Ok(Some(Message::SlicesPlaced(slices, place)))
            }),
            Job::Inspect(object) => self.investigate(state, Progress::silent(), move |task| {
                let Some(leaks) = &task.known.leaks else { return Ok(None) };
                let view = ObjectView::of(&leaks.holdings, object)?;
                Ok(Some(Message::Object(leaks.holdings.clone(), object, view.into())))
            }),
            Job::List(selection) => self.investigate(state, Progress::silent(), move |task| {
                let Some(leaks) = &task.known.leaks else { return Ok(None) };
                let list = ObjectList::of(&leaks.holdings, &selection, MOST_OBJECTS, &Progress::silent());
                Ok(Some(Message::Objects(leaks.holdings.clone(), selection, list)))
            }),
            Job::SavePicture(object) => {
                let Some(leaks) = &state.investigation.leaks else { return };
                match save_picture(&leaks.holdings, object, Path::new(".")) {
                    Ok(saved) => {
                        send(Message::Done(saved.iter().map(|path| format!("Saved {}.", path.display())).collect()))
                    }
                    Err(error) => send(Message::Failed(error)),
                }
            }
            Job::Query { trace, sql } => {
                self.cancel_query();
                self.query = Progress::new(move |(News::Step(step) | News::Announcement(step))| {
                    send(Message::Done(step.to_owned()))
                });
                let console = self.console.clone();
                let number = state.console.asked;
                self.investigate(state, self.query.clone(), move |task| {
                    // It is taken out, so that the next query never waits for this one.
                    let slot = || console.lock().unwrap_or_else(PoisonError::into_inner);
                    let mut session = slot().take();
                    let answer = query(&mut session, trace, &sql, task);
                    if session.is_some() {
                        *slot() = session;
                    }
                    Ok(Some(Message::Answer(number, answer)))
                });
            }
            Job::Preview(member) => {
                let is_newest = self.preview_turns.take();
                self.investigate(state, Progress::silent(), move |task| {
                    // Holding `j` passes over reports, which may be whole bugreports.
                    std::thread::sleep(Duration::from_millis(40));
                    if !is_newest() {
                        return Ok(None);
                    }
                    let report = task.loader.unplaced_freeze(&member.path, &member.choice()).map(|it| it.report.into());
                    Ok(Some(Message::Previewed(member, report)))
                });
            }
            Job::Triage(fingerprint, edit) => match state.request.triage_file().edit(&fingerprint, vec![edit]) {
                Ok(_) => {
                    send(Message::Done(format!("Recorded in {}.", triage::NAME)));
                    send(Message::Extend(Box::new(Request { added: None, ..state.request.clone() })));
                }
                Err(error) => send(Message::Failed(error)),
            },
            Job::Ticket { scope, is_copied } => {
                let unsaved = state.drafts.iter().filter(|draft| !draft.is_saved());
                let unsaved: Vec<_> =
                    unsaved.map(|draft| (draft.topic.clone(), merge::without_cursor(&draft.text))).collect();
                self.investigate(state, Progress::silent(), move |task| {
                    if let Scope::Group(fingerprint) = &scope {
                        task.turn_to_group(fingerprint)?;
                    }
                    // Another workbench may have written notes since these were read.
                    for (keeper, notes) in &mut task.known.notes {
                        if let Ok(stored) = task.request.store.read(keeper) {
                            *notes = stored;
                        }
                    }
                    for (topic, text) in unsaved {
                        if let Some(notes) = task.known.notes.get_mut(&topic.keeper) {
                            let note = notes.entry(topic.key).or_default();
                            note.about = topic.about;
                            note.text = text;
                        }
                    }
                    Ok(Some(Message::Ticket { ticket: Ticket::of(&task.known, task.request, &scope), is_copied }))
                })
            }
            Job::PlanMarkers => self.investigate(state, Progress::silent(), |task| {
                let Some(report) = task.known.anr() else { return Ok(None) };
                MarkReport::plan(report, task.loader.workspace(), &task.request.config.allowed)
                    .map(|report| Some(Message::Planned(report)))
            }),
            Job::ApplyMarkers(plan) => {
                let done = |files: Vec<String>| {
                    Message::Done(format!(
                        "Marked {}. `defrost mark --remove` undoes it.",
                        counted(files.len(), "file")
                    ))
                };
                if let Some(sources) = &state.investigation.sources {
                    send(mark::apply(&sources.workspace, &plan).map_or_else(Message::Failed, done));
                }
            }
            Job::Remember(program, may_run) => {
                self.store(state, move |store| match trust::remember(store.folder.as_deref(), program, may_run) {
                    Ok(()) => Message::Done("The answer is remembered.".to_owned()),
                    Err(error) => Message::Failed(error),
                })
            }
            Job::Mark(topic, marked) => self.store(state, move |store| {
                store.mark(&topic, marked).map_or_else(Message::Failed, |notes| Message::Notes(topic.keeper, notes))
            }),
            Job::Note { topic, base, text } => self.store(state, move |store| {
                let written = store.write(&topic, &base, &text);
                Message::Written(topic, written)
            }),
            Job::Save { path, text, may_overwrite } => send(match outputs::check(&path, state.request.inputs()) {
                Ok(()) if path.exists() && !may_overwrite => Message::Exists(path),
                checked => match checked.and_then(|()| files::write_whole(&path, text.as_bytes())) {
                    Ok(()) => Message::Done(format!("Saved {}.", path.display())),
                    Err(error) => Message::Failed(error),
                },
            }),
        }
    }

    fn spawn(&mut self, work: impl FnOnce() + Send + 'static) {
        self.running.push(std::thread::spawn(work));
    }

    /// A write is given a moment, so that the next key or the ticket finds it done. A slow one is left to go on.
    fn store(&mut self, state: &State, work: impl FnOnce(&Store) -> Message + Send + 'static) {
        const MOMENT: Duration = Duration::from_millis(20);
        self.stored_at = Instant::now();
        let store = state.request.store.clone();
        let sender = self.lasting_sender.clone();
        let (running, ended) = mpsc::channel::<()>();
        self.spawn(move || {
            drop(sender.send(work(&store)));
            drop(running);
        });
        let _ = ended.recv_timeout(MOMENT);
    }

    fn investigate(
        &mut self,
        state: &State,
        progress: Progress,
        work: impl FnOnce(&mut Task) -> Result<Option<Message>> + Send + 'static,
    ) {
        let request = state.request.clone();
        let known = state.investigation.clone();
        let sender = self.sender.clone();
        self.spawn(move || {
            let listener = |update| drop(sender.send(Message::Update(update)));
            let last = work(&mut Task::new(&request, &progress, known, Audience::Workbench, &listener));
            if let Some(message) = last.unwrap_or_else(|error| Some(Message::Failed(error))) {
                drop(sender.send(message));
            }
        });
    }
}

fn query(console: &mut Option<(PathBuf, Session)>, trace: PathBuf, sql: &str, task: &Task) -> Result<QueryReport> {
    const MOST_ROWS: usize = 10_000;
    let mut session = match console.take().filter(|(loaded, _)| *loaded == trace) {
        Some((_, session)) => session,
        None => task.loader.sql_session(&trace)?,
    };
    let report = task.loader.query(&mut session, sql, MOST_ROWS);
    *console = Some((trace, session)).filter(|(_, session)| !session.is_broken);
    report
}
