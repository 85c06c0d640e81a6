//! Drives the workbench without a terminal.

use std::path::PathBuf;

use crossterm::event::{Event, KeyEvent};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use tempfile::TempDir;
use unicode_width::UnicodeWidthStr;

use crate::device::{Attached, Phone, ProcessName, Saved};
use crate::heap::meminfo::{self, Meminfo};
use crate::input::Kind;
use crate::investigation::Request;
use crate::investigation::live::{Attachment, Live, LiveNews, Take, Taken};
use crate::investigation::offers::{Offer, Origin};
use crate::tui::app::App;
use crate::tui::keymap::Key;
use crate::tui::panes::View;
use crate::tui::update::device::DeviceMessage;
use crate::tui::update::{self, Effect, Message};
use crate::tui::{Keymap, Settings, Theme, draw};

pub struct Driver {
    pub app: App,
    /// The checkout.
    pub folder: TempDir,
    /// What the last event asked of the terminal.
    pub effects: Vec<Effect>,
}

impl Driver {
    pub fn demo(width: u16, height: u16) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let evidence = crate::demo::refresh(folder.path()).unwrap();
        Self::start(folder, &evidence, width, height)
    }

    /// `reports` or `field`.
    pub fn demo_folder(name: &str, width: u16, height: u16) -> Self {
        let folder = tempfile::tempdir().unwrap();
        crate::demo::refresh(folder.path()).unwrap();
        let reports = folder.path().join(name);
        let mut driver = Self::start(folder, &[reports], width, height);
        driver.hide_the_folder();
        driver
    }

    /// The temporary folder's name must not reach a picture. It is back whenever the groups are loaded again.
    pub fn hide_the_folder(&mut self) -> &mut Self {
        let Some(groups) = &mut self.app.state.investigation.groups else { return self };
        let groups = std::sync::Arc::get_mut(groups).unwrap();
        for member in groups.groups.iter_mut().flat_map(|group| &mut group.group.members) {
            member.file = member.path.strip_prefix(self.folder.path()).unwrap().display().to_string();
        }
        self.app.state.generation += 1;
        self.app.state.refresh_findings();
        // Any event builds the tables again.
        self.resize(self.app.state.screen.width, self.app.state.screen.height)
    }

    /// The start screen, with the demo's checkout.
    pub fn empty(width: u16, height: u16) -> Self {
        let folder = tempfile::tempdir().unwrap();
        crate::demo::refresh(folder.path()).unwrap();
        let mut driver = Self::start(folder, &[], width, height);
        // What is nearby depends on the folder that the tests run in.
        let demo = driver.app.state.offers.pop().unwrap();
        let name = "bugreports/anr-2026-03-09.txt".into();
        let nearby = Offer { origin: Origin::Nearby, name, about: "an ANR report".into(), opens: None };
        driver.app.receive(Message::Offers(vec![nearby, demo]));
        driver
    }

    /// A phone whose app has grown for two minutes, and which has sent the demo's dumps. No adb is run.
    pub fn with_a_phone(width: u16, height: u16) -> Self {
        let mut driver = Self::empty(width, height);
        let attached = Attached { serial: "emulator-5554".into(), state: "device".into(), model: Some("Heron".into()) };
        let app = ProcessName::new("com.example.plume").unwrap();
        let live =
            Live::new(&driver.app.state.request, Phone::for_a_picture(attached, "20260309-084127"), app).unwrap();
        // The effect is dropped, since it would start to watch the phone.
        let attached = DeviceMessage::Attached(String::new(), Ok(Attachment::Live(live.into())));
        update::message(&mut driver.app.state, Message::Device(attached));
        let first = meminfo::parse(crate::demo::text("evidence/meminfo.txt")).remove(0);
        for second in 0..120 {
            let grown = |kib: Option<u64>, by: u64| kib.map(|kib| kib + by);
            let [java, native] = [second / 10 * 140 + second % 10 * 30, second / 10 * 1_500];
            let reading = Meminfo {
                java_heap_kb: grown(first.java_heap_kb, java),
                native_heap_kb: grown(first.native_heap_kb, native),
                total_pss_kb: grown(first.total_pss_kb, java + native),
                ..first.clone()
            };
            driver.app.receive(Message::Device(DeviceMessage::News(LiveNews::Memory(Some(reading)))));
        }
        for number in 1..=3 {
            let path = driver.folder.path().join(format!("evidence/heap-{number}.hprof"));
            let taken = Taken { files: vec![Saved { path, kind: Kind::Heap }], starts_a_series: false };
            driver.app.receive(Message::Device(DeviceMessage::Taken(Take::HeapDump, Ok(taken))));
            driver.finish_jobs();
        }
        driver.view(View::Device);
        driver
    }

    pub fn open(paths: &[PathBuf], width: u16, height: u16) -> Self {
        Self::start(tempfile::tempdir().unwrap(), paths, width, height)
    }

    pub fn start(folder: TempDir, paths: &[PathBuf], width: u16, height: u16) -> Self {
        let mut request = Request {
            root: folder.path().to_owned(),
            store: crate::investigation::notes::Store { folder: Some(folder.path().join(".data")) },
            ..Request::default()
        };
        request.config.adb = Some("no-adb".into());
        request.add(paths, crate::investigation::Keeping::Recent).unwrap();
        let settings = Settings {
            theme: Theme::load("terminal", true).unwrap(),
            keymap: Keymap::load("default").unwrap(),
            true_colour: true,
            ..Settings::default()
        };
        let mut driver =
            Self { app: App::start(request, settings, Rect::new(0, 0, width, height)), folder, effects: Vec::new() };
        driver.finish_jobs();
        driver
    }

    fn finish_jobs(&mut self) {
        loop {
            let was_busy = self.app.jobs.is_busy();
            match self.app.jobs.next_message() {
                Some(message) => self.effects.extend(self.app.receive(message)),
                None if was_busy => std::thread::sleep(std::time::Duration::from_millis(1)),
                None => return,
            }
        }
    }

    pub fn send(&mut self, event: Event) -> &mut Self {
        self.effects = self.app.input(event);
        self.finish_jobs();
        self
    }

    /// Keys as a keymap spells them, with spaces between.
    pub fn press(&mut self, keys: &str) -> &mut Self {
        for key in keys.split(' ').map(|key| Key::parse(key).expect(key)) {
            self.send(Event::Key(KeyEvent::new(key.code, key.modifiers)));
        }
        self
    }

    pub fn view(&mut self, view: View) -> &mut Self {
        while self.press("v").app.state.here.view != view {}
        self
    }

    pub fn paste(&mut self, text: &str) -> &mut Self {
        self.send(Event::Paste(text.to_owned()))
    }

    pub fn resize(&mut self, width: u16, height: u16) -> &mut Self {
        self.send(Event::Resize(width, height))
    }

    pub fn buffer(&self) -> Buffer {
        let mut buffer = Buffer::empty(self.app.state.screen);
        draw::screen(&self.app.state, &mut buffer);
        buffer
    }

    pub fn text(&self) -> String {
        let buffer = self.buffer();
        let line = |cells: &[ratatui::buffer::Cell]| {
            // The cell after a wide character is its other half.
            let shown = cells.iter().enumerate().filter(|(at, _)| *at == 0 || cells[at - 1].symbol().width() < 2);
            shown.map(|(_, cell)| cell.symbol()).collect::<String>().trim_end().to_owned() + "\n"
        };
        buffer.content.chunks(buffer.area.width.into()).map(line).collect()
    }

    #[track_caller]
    pub fn shows(&mut self, texts: &[&str]) -> &mut Self {
        let screen = self.text();
        for text in texts {
            assert!(screen.contains(text), "no {text:?} on:\n{screen}");
        }
        self
    }

    #[track_caller]
    pub fn lacks(&mut self, text: &str) -> &mut Self {
        assert!(!self.text().contains(text), "{text:?} on:\n{}", self.text());
        self
    }
}
