//! genautomata.

use machdesc_rt::pipeline::PipelineTables;

use crate::model::pipeline::Pipeline;

/// The automata, latencies and bypasses.
pub(crate) fn build(_pipeline: &Pipeline) -> PipelineTables {
    PipelineTables::default()
}
