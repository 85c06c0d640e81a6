//! Which phone and which app a capture is of, and taking its files in as evidence.

use super::{Evidence, Request};
use crate::base::error::Result;
use crate::device::{Access, ProcessName, Saved};
use crate::input::Kind;

impl Request {
    /// A flag goes before adb's own variable, and that before the config.
    pub fn access(&self, serial: Option<&str>) -> Result<Access> {
        let variable = crate::base::variable("ANDROID_SERIAL");
        Ok(Access {
            adb: self.config.adb.clone(),
            serial: serial.map(str::to_owned).or(variable).or(self.config.runner()?.device),
            data_folder: self.store.folder.clone(),
        })
    }

    /// The first of these that the phone has is the app.
    pub fn apps(&self, flag: Option<&str>) -> Result<Vec<ProcessName>> {
        flag.map_or_else(|| self.config.apps(), |name| vec![name]).into_iter().map(ProcessName::new).collect()
    }

    /// Their kinds are known, so nothing is read. The latest report is the one to open.
    pub fn add_captured(&mut self, files: &[Saved]) {
        for Saved { path, kind } in files {
            if !self.named.contains(path) {
                self.evidence.push(Evidence { path: path.clone(), kind: *kind });
                self.named.push(path.clone());
            }
        }
        self.added = files.iter().rfind(|file| file.kind == Kind::Text).map(|file| file.path.clone());
    }

    /// Dumps of a process that has ended cannot be compared with its successor's.
    pub fn drop_heap_series(&mut self) {
        for dropped in self.evidence.extract_if(.., |it| matches!(it.kind, Kind::Heap | Kind::Meminfo)) {
            self.named.retain(|path| *path != dropped.path);
        }
    }
}
