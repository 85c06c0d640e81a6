//! Which engine reads a trace. It depends on what was asked for, and never on what happens to be installed.

use super::builtin;
use super::model::Trace;
use super::toolchain::{EngineName, Toolchain};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::input::Seekable;
use crate::trace::processor::{self, Binary};

#[derive(Clone, Debug, Default)]
pub struct Engine {
    pub name: EngineName,
    /// Also behind SQL, whichever engine reads the model.
    pub binary: Binary,
}

impl Engine {
    /// Naming a binary asks for it, unless the flag says otherwise.
    pub fn choose(asked: Option<EngineName>, binary: Binary) -> Self {
        let implied = if binary.custom.is_some() { EngineName::TraceProcessor } else { EngineName::Builtin };
        Self { name: asked.unwrap_or(implied), binary }
    }

    pub fn read(&self, file: &Seekable, name: &str, progress: &Progress) -> Result<(Trace, Toolchain)> {
        if self.name == EngineName::Builtin {
            let toolchain = Toolchain { defrost: env!("CARGO_PKG_VERSION"), ..Toolchain::default() };
            return Ok((builtin::read(file, progress).map_err(|error| error.in_file(name))?, toolchain));
        }
        let mut session = self.binary.start_on(file, name, processor::Purpose::Model, progress)?;
        let trace = processor::model_of(&mut session, progress).map_err(|error| error.in_file(name))?;
        Ok((trace, self.binary.toolchain(&session)))
    }
}
