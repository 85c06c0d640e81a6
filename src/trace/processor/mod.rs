//! Perfetto's trace_processor: the pinned build, its download, and talking to it.

mod download;
mod messages;
mod model;
pub mod pin;
mod rpc;

use std::path::PathBuf;
use std::sync::Once;

pub use model::model_of;
pub use rpc::{Cell, Purpose, QueryResult, Session};

use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::input::Seekable;
use crate::trace::toolchain::{EngineName, Toolchain};

/// Which binary to run: the user's own, or else the pin.
#[derive(Clone, Debug, Default)]
pub struct Binary {
    pub custom: Option<Custom>,
    /// Stands in for the start of the download's address.
    pub mirror: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Custom {
    pub path: PathBuf,
    /// `--tp-binary` or `toolchain.tp_binary`.
    pub source: &'static str,
    /// The config file that names it.
    pub named_in: Option<String>,
    /// That file was found in the checkout, and is not the user's own choice.
    pub came_with_checkout: bool,
}

impl Binary {
    /// Whether it can be run without a download.
    pub fn is_at_hand(&self) -> bool {
        self.custom.is_some() || pin::cached().is_some()
    }

    /// Downloads the pin if that is the one and it is not here yet.
    pub fn locate(&self, progress: &Progress) -> Result<PathBuf> {
        let Some(custom) = &self.custom else {
            let build = pin::Build::here()?;
            return download::ensure(&build, self.mirror.as_deref(), build.cache_path()?, progress);
        };
        // A bare name must mean the file here, and not one that is found on PATH.
        let path = std::path::absolute(&custom.path).ok().filter(|path| path.is_file());
        path.ok_or_else(|| {
            Error::new(
                format!("no such file, though {} names it", custom.origin()),
                "Correct the path, or leave it out to use the pinned build.",
            )
            .in_file(custom.path.display())
        })
    }

    fn start(&self, purpose: Purpose, progress: &Progress) -> Result<Session> {
        static ANNOUNCED: Once = Once::new();
        let path = self.locate(progress)?;
        if let Some(custom) = self.custom.as_ref().filter(|custom| custom.came_with_checkout) {
            ANNOUNCED.call_once(|| {
                progress.announce(&format!("running {}, which {} names", path.display(), custom.origin()))
            });
        }
        Session::start(&path, purpose, progress)
    }

    /// An engine with the trace loaded, ready for queries.
    pub fn start_on(&self, trace: &Seekable, name: &str, purpose: Purpose, progress: &Progress) -> Result<Session> {
        let mut session = self.start(purpose, progress)?;
        session.load(trace, progress).map_err(|error| error.in_file(name))?;
        Ok(session)
    }

    pub fn toolchain(&self, session: &Session) -> Toolchain {
        Toolchain {
            engine: EngineName::TraceProcessor,
            defrost: env!("CARGO_PKG_VERSION"),
            trace_processor: Some(session.version.clone()),
            source: Some(self.custom.as_ref().map_or("pinned", |custom| custom.source)),
            binary: self.custom.as_ref().map(|custom| custom.path.display().to_string()),
        }
    }
}

impl Custom {
    pub fn flagged(path: PathBuf) -> Self {
        Self { path, source: "--tp-binary", named_in: None, came_with_checkout: false }
    }

    pub fn origin(&self) -> String {
        self.named_in.as_ref().map_or_else(|| self.source.to_owned(), |file| format!("{} in {file}", self.source))
    }
}
