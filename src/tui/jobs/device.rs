//! Every call to adb, each on a thread of its own. What they report is heard whatever evidence is being loaded.

use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::thread::JoinHandle;

use crate::base::interrupts::Untidy;
use crate::base::progress::{News, Progress};
use crate::device::Adb;
use crate::investigation::Request;
use crate::investigation::live::{Live, LiveNews, Take};
use crate::tui::update::Message;
use crate::tui::update::device::DeviceMessage;

pub enum DeviceJob {
    /// For as long as the start screen is shown.
    ListPhones,
    Attach {
        serial: String,
        app: Option<String>,
    },
    Watch(Arc<Live>),
    Take(Arc<Live>, Take),
    CancelTakes,
}

pub struct DeviceJobs {
    sender: Sender<Message>,
    threads: Vec<JoinHandle<()>>,
    listing: Progress,
    watchers: Vec<Progress>,
    takes: Vec<Progress>,
}

impl DeviceJobs {
    pub fn new(sender: Sender<Message>) -> Self {
        Self { sender, threads: Vec::new(), listing: Progress::silent(), watchers: Vec::new(), takes: Vec::new() }
    }

    pub fn are_running(&mut self) -> bool {
        self.threads.retain(|thread| !thread.is_finished());
        !self.threads.is_empty()
    }

    pub fn stop_listing(&self) {
        self.listing.cancel();
    }

    pub fn start(&mut self, job: DeviceJob, request: &Request) {
        let sender = self.sender.clone();
        let send = move |message| drop(sender.send(Message::Device(message)));
        match job {
            DeviceJob::ListPhones => {
                self.stop_listing();
                let configured = request.config.adb.clone();
                self.listing = self.spawn(Progress::silent(), move |progress| {
                    // Without adb there are no phones to offer, and `doctor` says why.
                    let Ok(adb) = Adb::find(configured.as_deref()) else { return };
                    let _ = adb.watch(progress, |phones| send(DeviceMessage::Phones(phones)));
                });
            }
            DeviceJob::Attach { serial, app } => {
                let request = request.clone();
                self.spawn(Progress::silent(), move |progress| {
                    let attachment = Live::attach(&request, &serial, app.as_deref(), progress);
                    send(DeviceMessage::Attached(serial, attachment));
                });
            }
            DeviceJob::Watch(live) => {
                self.stop_listing();
                for earlier in self.watchers.drain(..) {
                    earlier.cancel();
                }
                for watch in [Live::watch_memory, Live::watch_anrs] {
                    let live = live.clone();
                    let send = send.clone();
                    let tell = move |news: LiveNews| send(DeviceMessage::News(news));
                    let progress = self.spawn(Progress::silent(), move |progress| watch(&live, progress, &tell));
                    self.watchers.push(progress);
                }
            }
            DeviceJob::Take(live, take) => {
                let tell = send.clone();
                let progress = Progress::new(move |(News::Step(step) | News::Announcement(step))| {
                    tell(DeviceMessage::Step(take, step.to_owned()));
                });
                let progress =
                    self.spawn(progress, move |progress| send(DeviceMessage::Taken(take, live.take(take, progress))));
                self.takes.push(progress);
            }
            DeviceJob::CancelTakes => {
                for take in self.takes.drain(..) {
                    take.cancel();
                }
            }
        }
    }

    fn spawn(&mut self, progress: Progress, work: impl FnOnce(&Progress) + Send + 'static) -> Progress {
        let untidy = Untidy::new(&progress);
        let its_own = progress.clone();
        self.threads.push(std::thread::spawn(move || {
            work(&its_own);
            drop(untidy);
        }));
        progress
    }
}
