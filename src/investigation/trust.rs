//! Whether a program that a checkout's config names may be run. The user is asked once for each.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::base::files;

const VERSION: u64 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
pub enum Setting {
    #[serde(rename = "toolchain.tp_binary")]
    #[strum(to_string = "toolchain.tp_binary")]
    TraceProcessor,
    #[serde(rename = "ui.editor")]
    #[strum(to_string = "ui.editor")]
    Editor,
}

/// If any of these changes, the user is asked again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Program {
    /// The config that names it, as an absolute path.
    pub file: PathBuf,
    pub setting: Setting,
    pub command: String,
}

#[derive(Serialize, Deserialize)]
struct Answer {
    #[serde(flatten)]
    program: Program,
    may_run: bool,
}

#[derive(Serialize, Deserialize)]
struct File {
    version: u64,
    answers: Vec<Answer>,
}

fn path(data_folder: Option<&Path>) -> Result<PathBuf> {
    let no_folder = || Error::new("there is no folder to keep the answer in", "Set HOME or XDG_DATA_HOME.");
    Ok(data_folder.ok_or_else(no_folder)?.join("trusted.json"))
}

fn read(path: &Path) -> Result<Vec<Answer>> {
    Ok(files::read_versioned::<File>(path, VERSION)?.map(|file| file.answers).unwrap_or_default())
}

pub fn answer(data_folder: Option<&Path>, program: &Program) -> Result<Option<bool>> {
    Ok(read(&path(data_folder)?)?.iter().find(|answer| answer.program == *program).map(|answer| answer.may_run))
}

pub fn remember(data_folder: Option<&Path>, program: Program, may_run: bool) -> Result<()> {
    let path = path(data_folder)?;
    let _lock = files::lock_beside(&path)?;
    let mut answers = read(&path)?;
    answers.retain(|answer| answer.program != program);
    answers.push(Answer { program, may_run });
    files::write_json(&path, &File { version: VERSION, answers })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn version_1_opens_whole_and_is_what_is_written() {
        let folder = tempfile::tempdir().unwrap();
        let data = Some(folder.path());
        let stored = include_str!("../../fixtures/trusted/version-1.json");
        std::fs::write(path(data).unwrap(), stored).unwrap();
        let program =
            |setting, command: &str| Program { file: "/plume/defrost.yml".into(), setting, command: command.into() };
        assert_eq!(answer(data, &program(Setting::TraceProcessor, "/plume/tools/tp")), Ok(Some(true)));
        assert_eq!(answer(data, &program(Setting::Editor, "vim")), Ok(Some(false)));
        assert_eq!(answer(data, &program(Setting::Editor, "vim -u x")), Ok(None));
        remember(data, program(Setting::Editor, "vim"), false).unwrap();
        assert_eq!(std::fs::read_to_string(path(data).unwrap()).unwrap(), stored);
    }
}
