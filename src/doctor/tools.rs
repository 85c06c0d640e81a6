//! The programs and the folder that parts of defrost rest on.

use std::path::Path;

use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::base::files;
use crate::device::Adb;
use crate::investigation::{Request, editor};
use crate::source;

#[derive(Serialize)]
pub struct Tool {
    name: &'static str,
    pub is_usable: bool,
    /// Its version and path, or why it cannot be used.
    detail: String,
}

impl Tool {
    fn new(name: &'static str, found: Result<String>) -> Self {
        Self { name, is_usable: found.is_ok(), detail: found.unwrap_or_else(|error| error.to_string()) }
    }

    pub fn line(&self) -> String {
        format!("{}: {}", self.name, self.detail)
    }
}

pub fn all(request: &Request) -> Vec<Tool> {
    let adb = Adb::find(request.config.adb.as_deref())
        .and_then(|adb| Ok(format!("{} at {}", adb.version()?, adb.path.display())));
    vec![
        Tool::new("adb", adb),
        Tool::new("git", source::git_version()),
        Tool::new("editor", editor::describe(request.config.tools.editor.as_deref())),
        Tool::new("data folder", data_folder(request.store.folder.as_deref())),
    ]
}

fn data_folder(folder: Option<&Path>) -> Result<String> {
    let folder =
        folder.ok_or_else(|| Error::new("there is none, so notes cannot be kept", "Set HOME or XDG_DATA_HOME."))?;
    files::create_folder(folder)?;
    tempfile::tempfile_in(folder).map_err(|error| Error::writing(folder.display(), &error))?;
    Ok(folder.display().to_string())
}
