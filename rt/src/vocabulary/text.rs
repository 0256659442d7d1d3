//! C strings, and `printf`'s formats.

use alloc::borrow::Cow;
use alloc::format;
use alloc::string::String;

use super::Handle;
use crate::Rtx;

/// A C string. The null pointer is the empty one.
pub type Text = Cow<'static, str>;

/// One of the arguments that a C function takes as `...`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Argument {
    /// A number of any width, a mode or a code.
    Int(i64),
    /// A string.
    Text(Text),
    /// An expression.
    Rtx(Rtx),
    /// Anything else.
    Handle(Handle),
}

/// `template` with its conversions of integers, characters and strings carried out.
pub(super) fn printf(template: &str, arguments: &[Argument]) -> String {
    let (mut out, mut rest, mut arguments) = (String::new(), template, arguments.iter());
    while let Some((before, after)) = rest.split_once('%') {
        out += before;
        let Some(end) = after.find(|c: char| !"-+#0123456789hlz".contains(c)) else { return out };
        let (options, mut tail) = (&after[..end], after[end..].chars());
        let conversion = tail.next().unwrap_or('%');
        rest = tail.as_str();
        let converted = match (conversion, (conversion != '%').then(|| arguments.next()).flatten())
        {
            (_, Some(Argument::Int(value))) => integer(*value, options, conversion),
            (_, Some(Argument::Text(text))) => String::from(&**text),
            _ => conversion.into(),
        };
        let digits = options.trim_matches(|c: char| !c.is_ascii_digit());
        let width = digits.parse::<u8>().unwrap_or(0).into();
        out += &match converted.strip_prefix('-') {
            _ if options.contains('-') => format!("{converted:<width$}"),
            _ if !digits.starts_with('0') => format!("{converted:>width$}"),
            Some(magnitude) => format!("-{magnitude:0>0$}", width.saturating_sub(1)),
            None => format!("{converted:0>width$}"),
        };
    }
    out + rest
}

fn integer(value: i64, options: &str, conversion: char) -> String {
    let (signed, bits) = match options.contains(['l', 'z']) {
        true => (value, value as u64),
        false => ((value as i32).into(), (value as u32).into()),
    };
    match conversion {
        'c' => char::from(value as u8).into(),
        'u' => format!("{bits}"),
        'o' => format!("{bits:o}"),
        'x' if options.contains('#') && bits != 0 => format!("{bits:#x}"),
        'x' => format!("{bits:x}"),
        'X' => format!("{bits:X}"),
        _ if options.contains('+') => format!("{signed:+}"),
        _ => format!("{signed}"),
    }
}
