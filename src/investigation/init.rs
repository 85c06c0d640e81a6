//! Writing a project's first config, from what its checkout says.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::config;
use crate::base::error::{Error, Result};
use crate::base::files::{self, Staged};
use crate::device::ProcessName;
use crate::input;
use crate::source::gradle::{self, GradleApp};

const LOCAL: &str = "local.yml";

#[derive(Default, Serialize)]
pub struct Initialised {
    /// Written, or added to.
    pub files: Vec<PathBuf>,
    /// A config that was there already, and is as it was.
    pub kept: Option<PathBuf>,
    pub app: Option<GradleApp>,
    /// The modules of the checkout's other apps.
    pub other_apps: Vec<String>,
}

pub fn init(root: &Path, package: Option<&str>) -> Result<Initialised> {
    let mut done = Initialised { kept: config::project_file(root), ..Initialised::default() };
    if done.kept.is_none() {
        let mut apps = gradle::apps(root);
        let chosen = choose(&mut apps, package).map_err(|error| error.in_file(root.display()))?;
        let path = root.join("defrost.yml");
        Staged::new(&path, text(&chosen).as_bytes())?.commit_as_new()?;
        done.files.push(path);
        done.app = Some(chosen);
        done.other_apps = apps.into_iter().map(|app| app.module).collect();
    }
    done.files.extend(ignore_local(root)?);
    Ok(done)
}

fn choose(apps: &mut Vec<GradleApp>, package: Option<&str>) -> Result<GradleApp> {
    let remedy = "Run it in the app's checkout, or pass --package with its application id.";
    if let Some(package) = package {
        ProcessName::new(package)?;
        // A flavour has an id of its own, and so may an id that the script computes.
        let at = apps.iter().position(|app| app.package.as_deref() == Some(package));
        let found = at.or((apps.len() == 1).then_some(0)).map(|at| apps.remove(at)).unwrap_or_default();
        let GradleApp { module, mapping, .. } = found.clone();
        let named = GradleApp { module, mapping, package: Some(package.to_owned()), ..GradleApp::default() };
        return Ok(if at.is_some() { found } else { named });
    }
    match apps.first() {
        None => Err(Error::new("no Gradle module under it builds an app", remedy)),
        Some(app) if app.package.is_none() => Err(Error::new(
            format!("the script of `{}` does not state its application id outright", app.module),
            remedy,
        )),
        Some(_) => Ok(apps.remove(0)),
    }
}

fn text(app: &GradleApp) -> String {
    let mut text = "# Settings for defrost. Those of one machine go into local.yml.\nproject:\n".to_owned();
    let keys = [
        ("package", &app.package),
        ("debug_package", &app.debug_package),
        ("mapping", &app.mapping),
        ("firebase_app", &app.firebase_app),
    ];
    for (key, value) in keys {
        let Some(value) = value else { continue };
        let is_plain =
            value.starts_with(char::is_alphabetic) && value.chars().all(|c| c.is_alphanumeric() || "._/-".contains(c));
        // A JSON string is a YAML one.
        let value = if is_plain { value.clone() } else { serde_json::Value::from(value.as_str()).to_string() };
        text += &format!("  {key}: {value}\n");
    }
    text + "runner:\n  mode: launch   # or command, or gradle\n  duration_ms: 12000\n"
}

/// Returns `.gitignore`, if it had to be changed.
fn ignore_local(root: &Path) -> Result<Option<PathBuf>> {
    let path = root.join(".gitignore");
    let mut bytes = match std::fs::read(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        read => read.map_err(|error| Error::reading(path.display(), &error))?,
    };
    let mut rules = ignore::gitignore::GitignoreBuilder::new(root);
    for line in input::decode(&bytes).lines() {
        let _ = rules.add_line(None, line);
    }
    if rules.build().is_ok_and(|rules| rules.matched(LOCAL, false).is_ignore()) {
        return Ok(None);
    }
    if path.is_symlink() {
        let remedy = format!("Add {LOCAL} to a .gitignore yourself.");
        return Err(Error::new("it is a link, which git does not follow", remedy).in_file(path.display()));
    }
    let ending = if bytes.windows(2).any(|pair| pair == b"\r\n") { "\r\n" } else { "\n" };
    if !bytes.is_empty() && !bytes.ends_with(b"\n") {
        bytes.extend(ending.as_bytes());
    }
    bytes.extend(format!("{LOCAL}{ending}").as_bytes());
    files::write_whole(&path, &bytes).map(|()| Some(path))
}
