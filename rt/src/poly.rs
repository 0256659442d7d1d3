//! Sizes and offsets that can depend on the length of a vector.

use core::ops;

crate::record! {
    /// `constant + scaled * x`, where `x` is the run-time vector length of a target such as SVE.
    /// Arithmetic wraps around.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Poly {
        /// The value when `x` is 0.
        pub constant: i64,
        /// The coefficient of `x`.
        pub scaled: i64,
    }
}

impl Poly {
    /// A value that does not depend on the vector length.
    #[inline]
    pub const fn fixed(constant: i64) -> Poly {
        Poly { constant, scaled: 0 }
    }

    /// The value, if it does not depend on the vector length.
    #[inline]
    pub const fn to_constant(self) -> Option<i64> {
        if self.scaled == 0 { Some(self.constant) } else { None }
    }

    /// Whether this is less than `other` for some vector length.
    #[inline]
    pub const fn may_be_less(self, other: Poly) -> bool {
        self.constant < other.constant || self.scaled < other.scaled
    }

    /// Whether this equals `other` for some vector length.
    pub fn may_equal(self, other: Poly) -> bool {
        let Poly { constant, scaled } = self - other;
        constant == 0 || (constant.checked_rem(scaled) == Some(0) && (constant < 0) != (scaled < 0))
    }

    /// The integer by which `other` must be multiplied to give this, if there is one.
    pub fn ratio_to(self, other: Poly) -> Option<i64> {
        let ratio =
            self.constant.checked_div(other.constant).or(self.scaled.checked_div(other.scaled));
        ratio.filter(|&ratio| other * ratio == self)
    }
}

impl ops::Add for Poly {
    type Output = Poly;

    fn add(self, other: Poly) -> Poly {
        Poly {
            constant: self.constant.wrapping_add(other.constant),
            scaled: self.scaled.wrapping_add(other.scaled),
        }
    }
}

impl ops::Sub for Poly {
    type Output = Poly;

    fn sub(self, other: Poly) -> Poly {
        Poly {
            constant: self.constant.wrapping_sub(other.constant),
            scaled: self.scaled.wrapping_sub(other.scaled),
        }
    }
}

impl ops::Mul<i64> for Poly {
    type Output = Poly;

    fn mul(self, factor: i64) -> Poly {
        Poly {
            constant: self.constant.wrapping_mul(factor),
            scaled: self.scaled.wrapping_mul(factor),
        }
    }
}

impl ops::Div<i64> for Poly {
    type Output = Poly;

    fn div(self, divisor: i64) -> Poly {
        Poly {
            constant: self.constant.wrapping_div(divisor),
            scaled: self.scaled.wrapping_div(divisor),
        }
    }
}
