//! The engines that a run can be given to.

use anyhow::Result;
use bfsim_fast::FastEngine;
use bfsim_model::{Engine, TickEngine};
use bfsim_rtl::RtlEngine;
use bfsim_spec::Program;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum EngineKind {
    /// The fastest that can do what was asked
    Auto,
    /// Clock by clock: the reference
    Tick,
    /// Native code where the host allows it, else the interpreter
    Fast,
    /// The fast engine without native code
    Interpreter,
    /// The circuits themselves, signal by signal
    Rtl,
}

impl EngineKind {
    pub(crate) fn start(self, program: &Program) -> Result<Box<dyn Engine + '_>> {
        Ok(match self {
            Self::Auto | Self::Fast => Box::new(FastEngine::new(program)?),
            Self::Interpreter => Box::new(FastEngine::interpreter(program)?),
            Self::Tick => Box::new(TickEngine::new(program)?),
            Self::Rtl => Box::new(RtlEngine::new(program)?),
        })
    }
}
