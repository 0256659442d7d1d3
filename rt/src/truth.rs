crate::record! {
    /// The answer to a test. Only an evaluator that cannot run a user's hooks says `Unknown`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
    pub enum Truth {
        /// Surely not.
        No,
        /// It depends on something that is not known.
        Unknown,
        /// Surely.
        Yes,
    }
}

impl Truth {
    /// Whether this is [`Truth::Yes`].
    #[inline(always)]
    pub fn is_sure(self) -> bool {
        self == Truth::Yes
    }

    /// Whether this is not [`Truth::No`].
    #[inline(always)]
    pub fn is_possible(self) -> bool {
        self != Truth::No
    }

    /// `self && other()`.
    #[inline(always)]
    pub fn and(self, other: impl FnOnce() -> Truth) -> Truth {
        if self == Truth::No { self } else { self.min(other()) }
    }

    /// `self || other()`.
    #[inline(always)]
    pub fn or(self, other: impl FnOnce() -> Truth) -> Truth {
        if self == Truth::Yes { self } else { self.max(other()) }
    }

    /// Whether all hold. Stops at the first that surely does not.
    #[inline]
    pub fn all(tests: impl IntoIterator<Item = Truth>) -> Truth {
        let mut result = Truth::Yes;
        for test in tests {
            match test {
                Truth::No => return Truth::No,
                Truth::Unknown => result = Truth::Unknown,
                Truth::Yes => {}
            }
        }
        result
    }

    /// Whether any holds. Stops at the first that surely does.
    #[inline]
    pub fn any(tests: impl IntoIterator<Item = Truth>) -> Truth {
        !Truth::all(tests.into_iter().map(|test| !test))
    }
}

impl From<bool> for Truth {
    #[inline]
    fn from(holds: bool) -> Truth {
        if holds { Truth::Yes } else { Truth::No }
    }
}

impl From<Option<bool>> for Truth {
    #[inline]
    fn from(holds: Option<bool>) -> Truth {
        holds.map_or(Truth::Unknown, Truth::from)
    }
}

impl core::ops::Not for Truth {
    type Output = Truth;

    #[inline]
    fn not(self) -> Truth {
        match self {
            Truth::No => Truth::Yes,
            Truth::Unknown => Truth::Unknown,
            Truth::Yes => Truth::No,
        }
    }
}
