//! Reading what a solver says to `get-value`.

use std::io;

use machdesc_rt::eval::Bits;

/// The error for a reply that is no answer to what was asked.
pub(super) fn unexpected(reply: &str) -> io::Error {
    io::Error::other(format!("it says `{reply}`"))
}

/// The values in a reply such as `((t0 #x1f) (t3 #b01))`. It must have one of each of `widths`.
pub fn values(reply: &str, widths: &[u32]) -> io::Result<Vec<Bits>> {
    let all: Option<Vec<Bits>> = reply.split('#').skip(1).map(literal).collect();
    let is_whole = |all: &Vec<Bits>| all.iter().map(Bits::width).eq(widths.iter().copied());
    all.filter(is_whole).ok_or_else(|| unexpected(reply))
}

/// The value that `text` starts with: `x1f` or `b01`.
fn literal(text: &str) -> Option<Bits> {
    let (digit_width, digits) = match text.split_at_checked(1)? {
        ("x", digits) => (4, digits),
        ("b", digits) => (1, digits),
        _ => return None,
    };
    let mut bits = Bits::from_i64(0, 0);
    for digit in digits.chars().map_while(|digit| digit.to_digit(1 << digit_width)) {
        bits = bits.concat(&Bits::from_i64(digit_width, digit.into()));
    }
    Some(bits)
}

#[test]
fn a_reply_gives_all_values_or_an_error() {
    let read = |reply| values(reply, &[8, 2]).map_err(|error| error.to_string());
    assert_eq!(
        read("((t0 #x1f) (t3 #b01))"),
        Ok(vec![Bits::from_i64(8, 31), Bits::from_i64(2, 1)])
    );
    for reply in
        ["(error \"no model\")", "((t0 #x1f))", "((t0 #x1f) (t3 #b011))", "((t0 #x1f) (t3 #é))"]
    {
        assert_eq!(read(reply), Err(format!("it says `{reply}`")));
    }
}
