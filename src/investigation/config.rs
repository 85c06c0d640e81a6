//! Settings, in layers: the user's own file, then the project's `defrost.yml`, then `local.yml` over both.
//!
//! Unknown keys are passed over, so that a file shared with other tools, or written for a later release, loads.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_yaml::Value;

use super::trust::{Program, Setting};
use crate::base::error::{Error, Result};
use crate::base::files::{self, resolve};
use crate::base::yaml;
use crate::device::Runner;
use crate::heap::android::known::Ignored;
use crate::input;
use crate::trace::detectors::{self, Overrides};
use crate::trace::processor::Custom;
use crate::trace::scope::Anchors;

#[derive(Clone, Debug, Default)]
pub struct Config {
    /// The files that were read, weakest first.
    pub files: Vec<PathBuf>,
    pub package: Option<String>,
    /// That of the debug build, where it has a suffix.
    pub debug_package: Option<String>,
    process: Option<String>,
    pub mapping: Option<PathBuf>,
    /// The app in each console. No address is among them, so a checkout cannot say where a token goes.
    pub firebase_app: Option<String>,
    pub sentry_org: Option<String>,
    pub sentry_project: Option<String>,
    /// How releases are tagged, with `{version}` and `{code}`.
    pub tags: Vec<String>,
    /// Folders and globs in which `mark` may write. Empty allows all.
    pub allowed: Vec<String>,
    pub ignored: Ignored,
    pub anchors: Anchors,
    pub overrides: Overrides,
    /// Each key from the strongest file that has it. They are read only by what captures, so that no other command fails on them.
    runner: serde_yaml::Mapping,
    /// The last file that set any.
    runner_file: PathBuf,
    /// Never a checkout's, since the workbench runs it unasked.
    pub adb: Option<PathBuf>,
    theme: Option<String>,
    keymap: Option<String>,
    pub tools: Tools,
    /// As they are without the files that came with the checkout.
    pub own_tools: Tools,
    /// Those of `tools` that the checkout names, until the user has been asked.
    pub unconfirmed: Vec<Program>,
}

/// The settings that name a program, or where to get one.
#[derive(Clone, Debug, Default)]
pub struct Tools {
    pub tp_binary: Option<Custom>,
    pub tp_mirror: Option<String>,
    /// A command with `{file}` and `{line}` in it.
    pub editor: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Layer {
    project: Option<Project>,
    instrumentation: Option<Instrumentation>,
    leaks: Option<Leaks>,
    scenario: Option<Scenario>,
    runner: Value,
    /// Other tools keep patterns and switches here too, so only the thresholds that we know must be numbers.
    detectors: Option<BTreeMap<String, Value>>,
    toolchain: Option<Toolchain>,
    ui: Option<Ui>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Instrumentation {
    allowed: Option<Vec<String>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Leaks {
    ignore: Option<Vec<String>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Project {
    package: Option<String>,
    debug_package: Option<String>,
    process: Option<String>,
    mapping: Option<String>,
    tag: Option<Patterns>,
    firebase_app: Option<String>,
    sentry_org: Option<String>,
    sentry_project: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a tag's pattern is text or a list, in quotes if it starts with {")]
enum Patterns {
    One(String),
    Several(Vec<String>),
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Ui {
    theme: Option<String>,
    keymap: Option<String>,
    editor: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Scenario {
    start: Option<Anchor>,
    end: Option<Anchor>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "an anchor is a slice's name, or has one under `name`")]
enum Anchor {
    Bare(String),
    Keyed { name: Option<String> },
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Toolchain {
    adb: Option<String>,
    tp_binary: Option<String>,
    tp_mirror: Option<String>,
}

impl Config {
    /// `named` is `--config`, which must exist; the other files are optional.
    pub fn load(root: Option<&Path>, named: Option<&Path>) -> Result<Self> {
        let project = named.map(Path::to_owned).or_else(|| project_file(root?));
        let local = project.as_deref().and_then(Path::parent).or(root).map(|folder| folder.join("local.yml"));
        let user = files::config_folder().map(|folder| folder.join("config.yml"));
        let mut config = Self::default();
        if let Some(path) = user.filter(|path| path.is_file()) {
            config.add(path, false)?;
        }
        for path in [project, local.filter(|path| path.is_file())].into_iter().flatten() {
            config.add(path, named.is_none())?;
        }
        Ok(config)
    }

    /// The app's process, which is named after its package unless the config says otherwise.
    pub fn process(&self) -> Option<&str> {
        self.process.as_deref().or(self.package.as_deref())
    }

    /// What to look for on a phone, the likeliest first. A pattern for traces names no process.
    pub fn apps(&self) -> Vec<&str> {
        let process = self.process.as_deref().filter(|name| !name.contains(['*', '?', '[']));
        [self.debug_package.as_deref(), process.or(self.package.as_deref())].into_iter().flatten().collect()
    }

    /// For evidence that has just been captured from this process.
    pub fn turn_to(&mut self, process: &str) {
        self.debug_package = None;
        self.process = Some(process.to_owned());
    }

    pub fn runner(&self) -> Result<Runner> {
        // As text, because an error then names the key.
        let read = serde_yaml::to_string(&self.runner).and_then(|text| serde_yaml::from_str::<Runner>(&text));
        let mut runner = read.map_err(|error| {
            let cause = error.to_string().split(" at line ").next().map(|cause| format!("runner.{cause}"));
            Error::new(cause.unwrap_or_default(), "Correct that key.").in_file(self.runner_file.display())
        })?;
        runner.folder = Path::new(".").join(self.runner_file.parent().unwrap_or(Path::new("")));
        Ok(runner)
    }

    /// A theme's name or file.
    pub fn theme<'a>(&'a self, flag: Option<&'a str>) -> &'a str {
        flag.or(self.theme.as_deref()).unwrap_or("terminal")
    }

    /// A keymap's name or file.
    pub fn keymap<'a>(&'a self, flag: Option<&'a str>) -> &'a str {
        flag.or(self.keymap.as_deref()).unwrap_or("default")
    }

    fn add_thresholds(&mut self, section: &BTreeMap<String, Value>, file: &str, text: &str) -> Result<()> {
        for detector in &detectors::ALL {
            let values =
                detector.thresholds.iter().filter_map(|(name, _)| Some((name, section.get(detector.id)?.get(name)?)));
            for (name, value) in values {
                let mistake = || {
                    yaml::mistake(
                        file,
                        yaml::lines_of(text, name).next(),
                        &format!("detectors.{}.{name} is not a number of 0 or more", detector.id),
                        "Write one without a unit.",
                    )
                };
                let number = value.as_f64().filter(|number| (0.0..1e12).contains(number)).ok_or_else(mistake)?;
                self.overrides.entry(detector.id.to_owned()).or_default().insert(name.to_string(), number);
            }
        }
        Ok(())
    }

    fn add(&mut self, path: PathBuf, came_with_checkout: bool) -> Result<()> {
        let name = path.display().to_string();
        let bytes = std::fs::read(&path).map_err(|error| Error::reading(&name, &error))?;
        let text = input::decode(&bytes);
        let layer: Layer = yaml::parse(&name, &text)?;
        self.add_thresholds(&layer.detectors.unwrap_or_default(), &name, &text)?;
        let folder = path.parent().unwrap_or(Path::new(""));
        let name_or_file = |value: String| {
            if value.contains(['.', '/', '\\']) { resolve(folder, &value).display().to_string() } else { value }
        };
        let project = layer.project.unwrap_or_default();
        let ui = layer.ui.unwrap_or_default();
        set(&mut self.package, project.package);
        set(&mut self.debug_package, project.debug_package);
        set(&mut self.process, project.process);
        set(&mut self.firebase_app, project.firebase_app);
        set(&mut self.sentry_org, project.sentry_org);
        set(&mut self.sentry_project, project.sentry_project);
        if let Value::Mapping(runner) = layer.runner {
            self.runner.extend(runner);
            self.runner_file.clone_from(&path);
        }
        set(&mut self.mapping, project.mapping.map(|path| resolve(folder, &path)));
        match project.tag {
            Some(Patterns::One(pattern)) => self.tags = vec![pattern],
            Some(Patterns::Several(patterns)) => self.tags = patterns,
            None => {}
        }
        if let Some(allowed) = layer.instrumentation.and_then(|it| it.allowed) {
            self.allowed = allowed;
        }
        self.ignored.0.extend(layer.leaks.and_then(|it| it.ignore).unwrap_or_default());
        let scenario = layer.scenario.unwrap_or_default();
        let toolchain = layer.toolchain.unwrap_or_default();
        if !came_with_checkout {
            set(&mut self.adb, toolchain.adb.map(|adb| resolve(folder, &adb)));
        }
        let slice_name = |anchor: Anchor| match anchor {
            Anchor::Bare(name) => Some(name),
            Anchor::Keyed { name } => name,
        };
        set(&mut self.anchors.start, scenario.start.and_then(slice_name));
        set(&mut self.anchors.end, scenario.end.and_then(slice_name));
        let custom = |binary: String| Custom {
            path: resolve(folder, &binary),
            source: "toolchain.tp_binary",
            named_in: Some(input::file_name(&path)),
            came_with_checkout,
        };
        set(&mut self.theme, ui.theme.map(name_or_file));
        set(&mut self.keymap, ui.keymap.map(name_or_file));
        let tools =
            Tools { tp_binary: toolchain.tp_binary.map(custom), tp_mirror: toolchain.tp_mirror, editor: ui.editor };
        if came_with_checkout {
            self.doubt(&tools, &path);
        } else {
            self.own_tools.add(tools.clone());
        }
        self.tools.add(tools);
        self.files.push(path);
        Ok(())
    }

    fn doubt(&mut self, tools: &Tools, file: &Path) {
        let absolute = |path: &Path| std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let binary = tools.tp_binary.as_ref().map(|custom| absolute(&custom.path).display().to_string());
        for (setting, command) in [(Setting::TraceProcessor, binary), (Setting::Editor, tools.editor.clone())] {
            if let Some(command) = command {
                self.unconfirmed.retain(|program| program.setting != setting);
                self.unconfirmed.push(Program { file: absolute(file), setting, command });
            }
        }
    }
}

impl Tools {
    fn add(&mut self, stronger: Self) {
        set(&mut self.tp_binary, stronger.tp_binary);
        set(&mut self.tp_mirror, stronger.tp_mirror);
        set(&mut self.editor, stronger.editor);
    }
}

pub fn project_file(root: &Path) -> Option<PathBuf> {
    ["defrost.yml", "echolot.yml"].iter().map(|name| root.join(name)).find(|path| path.is_file())
}

fn set<T>(setting: &mut Option<T>, value: Option<T>) {
    if value.is_some() {
        *setting = value;
    }
}
