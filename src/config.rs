//! Settings, in layers: the user's own file, then the project's `defrost.yml`, then `local.yml` over both.
//!
//! Unknown keys are passed over, so that a file shared with other tools, or written for a later release, loads.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::error::{Error, Result};
use crate::{files, input, yaml};

#[derive(Clone, Debug, Default)]
pub struct Config {
    /// The files that were read, weakest first.
    pub files: Vec<PathBuf>,
    package: Option<String>,
    process: Option<String>,
    pub mapping: Option<PathBuf>,
    /// Folders and globs in which `mark` may write. Empty allows all.
    pub allowed: Vec<String>,
    pub theme: Option<String>,
    pub keymap: Option<String>,
    /// A command with `{file}` and `{line}` in it.
    pub editor: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Layer {
    project: Option<Project>,
    instrumentation: Option<Instrumentation>,
    ui: Option<Ui>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Instrumentation {
    allowed: Option<Vec<String>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Project {
    package: Option<String>,
    process: Option<String>,
    mapping: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Ui {
    theme: Option<String>,
    keymap: Option<String>,
    editor: Option<String>,
}

impl Config {
    /// `named` is `--config`, which must exist; the other files are optional.
    pub fn load(root: &Path, named: Option<&Path>) -> Result<Self> {
        let found = || ["defrost.yml", "echolot.yml"].iter().map(|name| root.join(name)).find(|path| path.is_file());
        let project = named.map(Path::to_owned).or_else(found);
        let local = project.as_deref().and_then(Path::parent).unwrap_or(root).join("local.yml");
        let user = files::config_folder().map(|folder| folder.join("config.yml"));
        let mut config = Self::default();
        for path in [user.filter(|path| path.is_file()), project, Some(local).filter(|path| path.is_file())] {
            path.map_or(Ok(()), |path| config.add(path))?;
        }
        Ok(config)
    }

    /// The app's process, which is named after its package unless the config says otherwise.
    pub fn process(&self) -> Option<&str> {
        self.process.as_deref().or(self.package.as_deref())
    }

    fn add(&mut self, path: PathBuf) -> Result<()> {
        let name = path.display().to_string();
        let bytes = std::fs::read(&path).map_err(|error| Error::reading(&name, &error))?;
        let layer: Layer = yaml::parse(&name, &input::decode(&bytes))?;
        let folder = path.parent().unwrap_or(Path::new(""));
        let name_or_file = |value: String| match value.contains(['.', '/', '\\']) {
            true => resolve(folder, &value).display().to_string(),
            false => value,
        };
        let (project, ui) = (layer.project.unwrap_or_default(), layer.ui.unwrap_or_default());
        set(&mut self.package, project.package);
        set(&mut self.process, project.process);
        set(&mut self.mapping, project.mapping.map(|path| resolve(folder, &path)));
        if let Some(allowed) = layer.instrumentation.and_then(|it| it.allowed) {
            self.allowed = allowed;
        }
        set(&mut self.theme, ui.theme.map(name_or_file));
        set(&mut self.keymap, ui.keymap.map(name_or_file));
        set(&mut self.editor, ui.editor);
        self.files.push(path);
        Ok(())
    }
}

fn set<T>(setting: &mut Option<T>, value: Option<T>) {
    if value.is_some() {
        *setting = value;
    }
}

/// Expands `~`, and takes a relative path from the folder of the file that names it.
fn resolve(folder: &Path, value: &str) -> PathBuf {
    match (Path::new(value).strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => folder.join(value),
    }
}
