//! What the user asked to have read, and with which settings.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Evidence;
use super::copies::{Copy, Keeping};
use super::gather::{self, Found};
use super::offers::Opened;
use super::triage::TriageFile;
use super::trust::{Program, Setting};
use crate::anr::group::Compared;
use crate::anr::scene::Choice;
use crate::anr::{self};
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::base::progress::Progress;
use crate::base::text::listing;
use crate::input::{self, Kind, Seekable};
use crate::investigation::config::{Config, Tools};
use crate::investigation::notes::Store;
use crate::source::Wanted;
use crate::trace::engine::Engine;
use crate::trace::processor::{Binary, Custom};
use crate::trace::runs::RunSettings;
use crate::trace::toolchain::EngineName;

/// The flags that every command takes.
#[derive(Default)]
pub struct Flags {
    pub root: PathBuf,
    pub rev: Wanted,
    pub no_blame: bool,
    pub mapping: Option<PathBuf>,
    pub symbols: Vec<PathBuf>,
    pub auto_mapping: bool,
    pub engine: EngineFlags,
}

/// These are kept, since the engine is chosen again whenever the config's programs change.
#[derive(Clone, Debug, Default)]
pub struct EngineFlags {
    pub name: Option<EngineName>,
    pub tp_binary: Option<PathBuf>,
}

impl EngineFlags {
    /// A flag goes before a variable, and that before the config.
    fn choose(&self, tools: &Tools) -> Engine {
        let flagged = self.tp_binary.clone().map(Custom::flagged);
        let mirror = crate::base::variable("DEFROST_TP_MIRROR");
        let binary = Binary {
            custom: flagged.or_else(|| tools.tp_binary.clone()),
            mirror: mirror.or_else(|| tools.tp_mirror.clone()),
        };
        Engine::choose(self.name, binary)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub evidence: Vec<Evidence>,
    /// The paths as the user gave them, folders unexpanded.
    pub named: Vec<PathBuf>,
    /// The path that was added last while the workbench ran. If it is a report, it is the one to open.
    pub added: Option<PathBuf>,
    pub root: PathBuf,
    pub engine_flags: EngineFlags,
    pub config: Config,
    pub choice: Choice,
    pub compared: Compared,
    /// Picked in the workbench, for the traces alone.
    pub traced_process: Option<String>,
    pub rev: Wanted,
    pub no_blame: bool,
    pub mapping: Option<PathBuf>,
    pub symbols: Vec<PathBuf>,
    pub auto_mapping: bool,
    pub engine: Engine,
    pub store: Store,
    /// Files that were given, and will not be read.
    pub passed_over: Vec<Error>,
    /// The files of pasted and piped evidence.
    pub copies: Vec<Arc<Copy>>,
}

impl Request {
    /// With no evidence yet.
    pub fn new(flags: Flags, config: Config) -> Self {
        Self {
            root: flags.root,
            rev: flags.rev,
            no_blame: flags.no_blame,
            mapping: flags.mapping,
            symbols: flags.symbols,
            auto_mapping: flags.auto_mapping,
            engine: flags.engine.choose(&config.tools),
            store: Store { folder: files::data_folder() },
            config,
            engine_flags: flags.engine,
            ..Self::default()
        }
    }

    /// For another project, with nothing of this one's but the user's own programs.
    pub fn elsewhere(&self, root: PathBuf) -> Self {
        let mut request =
            Self { root, engine_flags: self.engine_flags.clone(), store: self.store.clone(), ..Self::default() };
        request.rev = Wanted::WorkingTree;
        request.config.own_tools = self.config.own_tools.clone();
        request.config.tools = self.config.own_tools.clone();
        request.engine = self.engine_flags.choose(&request.config.tools);
        request
    }

    /// The checkout's program, if that is the one that would run.
    pub fn unconfirmed(&self, setting: Setting) -> Option<Program> {
        if setting == Setting::TraceProcessor && self.engine_flags.tp_binary.is_some() {
            return None;
        }
        self.config.unconfirmed.iter().find(|program| program.setting == setting).cloned()
    }

    /// A program that may not run gives way to the user's own.
    pub fn decide(&mut self, setting: Setting, may_run: bool) {
        let config = &mut self.config;
        config.unconfirmed.retain(|program| program.setting != setting);
        match setting {
            _ if may_run => {}
            Setting::Editor => config.tools.editor.clone_from(&config.own_tools.editor),
            Setting::TraceProcessor => {
                config.tools.tp_binary.clone_from(&config.own_tools.tp_binary);
                self.engine = self.engine_flags.choose(&config.tools);
            }
        }
    }

    pub fn triage_file(&self) -> TriageFile {
        TriageFile { root: self.root.clone() }
    }

    /// The process to read in a trace or a meminfo. A report says itself which process froze.
    pub fn process(&self) -> Option<&str> {
        self.choice.process.as_deref().or(self.config.process())
    }

    /// It goes before the config's process, in evidence that has it.
    pub fn debug_build(&self) -> Option<&str> {
        self.config.debug_package.as_deref().filter(|_| self.choice.process.is_none() && self.traced_process.is_none())
    }

    pub fn run_settings(&self) -> RunSettings {
        RunSettings {
            process: self.traced_process.as_deref().or(self.process()).map(str::to_owned),
            anchors: self.config.anchors.clone(),
            overrides: self.config.overrides.clone(),
        }
    }

    /// For a command that takes one kind. A folder or a zip stands for its files of that kind and its mappings. Any
    /// other file is taken unseen, so that reading it gives the error, and a pipe is still unread.
    pub fn add_as(&mut self, kind: Kind, paths: &[PathBuf]) -> Result<()> {
        let mut all = Vec::new();
        for path in paths {
            // trace_processor reads a zip of traces as one.
            let is_whole = kind == Kind::Trace && self.engine.name == EngineName::TraceProcessor;
            if !path.is_dir() && (is_whole || input::sniff(path) != Ok(Kind::Zip)) {
                all.push(Found { path: path.clone(), kind: Ok(kind), is_named: true });
                continue;
            }
            let mut inside = gather::recognise(std::slice::from_ref(path));
            inside.retain(|found| found.kind.as_ref().map_or(true, |its| [kind, Kind::Mapping].contains(its)));
            if !inside.iter().any(|found| found.kind == Ok(kind)) {
                let cause = format!("nothing in it is {}", kind.describe());
                return Err(Error::new(cause, "Name the file itself.").in_file(path.display()));
            }
            all.extend(inside);
        }
        for twin in self.take_in(all) {
            self.passed_over.push(Error::new("it is named twice", "It counts once.").in_file(input::name_of(&twin)));
        }
        Ok(())
    }

    /// For a command that takes one file. Returns that file.
    pub fn add_one(&mut self, kind: Kind, path: &Path) -> Result<PathBuf> {
        self.add_as(kind, &[path.to_owned()])?;
        match self.paths_of(&[kind]).as_slice() {
            [only] => Ok(only.clone()),
            several => {
                let remedy = format!("Name one of {}.", listing(several.iter().map(|path| path.display()), 5));
                Err(Error::new(format!("several files in it are {}", kind.describe()), remedy).in_file(path.display()))
            }
        }
    }

    /// The mappings that came in a zip with its report.
    pub fn add_mappings_in(&mut self, report: &Path) {
        if input::sniff(report) == Ok(Kind::Zip) {
            let mut found = gather::recognise(&[report.to_owned()]);
            found.retain(|found| found.kind == Ok(Kind::Mapping));
            self.take_in(found);
        }
    }

    /// Any mix of files, folders and zips. Fails on a named path that cannot be opened, or if only files of no known
    /// kind are named.
    pub fn add(&mut self, paths: &[PathBuf], pipes: Keeping) -> Result<()> {
        let mut files = paths.to_vec();
        // A pipe can be read only once, and the evidence is read several times.
        for path in files.iter_mut().filter(|path| input::is_stream(path)) {
            *path = self.keep(&Seekable::open(path, &Progress::silent())?, pipes)?;
        }
        let mut found = gather::recognise(&files);
        found.retain(|it| it.is_named || it.kind != Ok(Kind::Binary));
        let has_evidence = found.iter().any(|it| it.kind != Ok(Kind::Binary));
        for it in found.iter_mut().filter(|it| it.is_named) {
            let unknown = Kind::Binary.unexpected("evidence").in_file(it.path.display());
            it.kind = match it.kind.clone()? {
                Kind::Binary if self.engine.name == EngineName::TraceProcessor => Ok(Kind::Trace),
                Kind::Binary if has_evidence => Err(unknown),
                Kind::Binary => return Err(unknown),
                kind => Ok(kind),
            };
        }
        self.take_in(found);
        self.named.extend(paths.iter().filter(|path| path.is_file() || path.is_dir()).cloned());
        Ok(())
    }

    /// The reports and mappings that [`Self::add`] would find. Anything else that is named is taken for a report, so
    /// that it is listed as unread with its reason.
    pub fn add_reports(&mut self, paths: &[PathBuf]) {
        let mut found = gather::recognise(paths);
        found.retain_mut(|it| match it.kind {
            Ok(Kind::Text | Kind::Zip | Kind::Mapping) => true,
            Ok(_) if !it.is_named => false,
            _ => {
                it.kind = Ok(Kind::Text);
                true
            }
        });
        self.take_in(found);
    }

    /// Returns the files that were known already.
    fn take_in(&mut self, mut found: Vec<Found>) -> Vec<PathBuf> {
        let twins = gather::each_once(&mut found, self.evidence.iter().map(|evidence| evidence.path.as_path()));
        for Found { path, kind, .. } in found {
            match kind {
                Ok(kind) => self.evidence.push(Evidence { path, kind }),
                Err(error) => self.passed_over.push(error),
            }
        }
        twins
    }

    /// A nearby or recent investigation, with its own checkout's config.
    pub fn reopen(&self, Opened { paths, root }: Opened) -> Result<Self> {
        let mut request = self.clone();
        if gather::identity(&root) != gather::identity(&self.root) {
            request.config = Config::load(Some(&root), None)?;
            request.engine = self.engine_flags.choose(&request.config.tools);
        }
        request.root = root;
        request.add(&paths, Keeping::Recent)?;
        Ok(request)
    }

    /// This investigation with more evidence: a path, or else the text of a report.
    pub fn with(&self, typed: &str) -> Result<Self> {
        // A terminal quotes or escapes the path of a file that is dropped on it.
        let spellings = [
            Some(typed.trim().to_owned()),
            shlex::split(typed).filter(|words| words.len() == 1).map(|words| words.concat()),
        ];
        let existing = spellings
            .into_iter()
            .flatten()
            .map(|path| files::resolve(Path::new(""), &path))
            .find(|path| path.is_file() || path.is_dir());
        let mut request = self.clone();
        let path = match existing {
            Some(path) => path,
            None if !anr::parse(typed).entries.is_empty() => {
                request.keep(&typed.as_bytes().to_vec().into(), Keeping::Recent)?
            }
            None if typed.trim().contains(char::is_whitespace) => {
                return Err(Error::new(
                    "that is no file, and nothing in it announces a thread or an ANR",
                    "Paste the whole report.",
                ));
            }
            None => return Err(Error::reading(typed.trim(), &std::io::ErrorKind::NotFound.into())),
        };
        // It may be known under another spelling.
        let identity = gather::identity(&path);
        let known = self.evidence.iter().find(|evidence| gather::identity(&evidence.path) == identity);
        request.added = Some(known.map_or(&path, |evidence| &evidence.path).clone());
        request.add(&[path], Keeping::Recent)?;
        Ok(request)
    }

    fn keep(&mut self, contents: &Seekable, keeping: Keeping) -> Result<PathBuf> {
        let copy = Copy::new(self.store.folder.as_deref(), contents, keeping)?;
        let path = copy.path.clone();
        self.copies.push(Arc::new(copy));
        Ok(path)
    }

    /// Every file that is read for it, but for the checkout's sources.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        let settings = self.config.files.iter().chain(&self.mapping).chain(&self.config.mapping).chain(&self.symbols);
        self.evidence.iter().map(|evidence| &evidence.path).chain(settings).map(PathBuf::as_path)
    }

    /// The files that may hold an ANR.
    pub fn reports(&self) -> Vec<PathBuf> {
        self.paths_of(&[Kind::Text, Kind::Zip])
    }

    pub fn paths_of(&self, kinds: &[Kind]) -> Vec<PathBuf> {
        self.evidence
            .iter()
            .filter(|evidence| kinds.contains(&evidence.kind))
            .map(|evidence| evidence.path.clone())
            .collect()
    }
}
