//! The attributes of insns.

crate::record! {
    /// The attributes of a description, compiled.
    #[derive(Clone, Debug, Default)]
    pub struct AttributeTables {}
}
