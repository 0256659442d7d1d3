//! The attributes of insns.

crate::record! {
    /// The attributes of a description, compiled.
    #[derive(Clone, Debug, Default)]
    pub struct AttributeTables {}
}

/// Whether the `enabled` attribute allows the alternative in `frame`.
pub fn is_enabled(
    _cx: &(impl crate::Evaluator + ?Sized),
    _insn: crate::InsnId,
    _frame: &crate::Frame<'_>,
) -> crate::Truth {
    crate::Truth::Yes
}
