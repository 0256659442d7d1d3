//! Pipeline automata.

crate::record! {
    /// The pipeline models of a description, compiled.
    #[derive(Clone, Debug, Default)]
    pub struct PipelineTables {}
}
