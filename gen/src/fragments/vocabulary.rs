//! The runtime's table of GCC's vocabulary, with the types of each word and a way to run it.

use std::hash::{Hash, Hasher};
use std::sync::LazyLock;

use machdesc_c::fold::IntegerType;
use machdesc_rt::vocabulary::{self as gcc, Argument, Pointer, Text};
use machdesc_rt::{Code, InsnId, ModeId, Poly, RtVec, Rtl, Rtx};
use rustc_hash::FxHashMap;

use super::ir::{Type, Value};

/// One function of [`machdesc_rt::vocabulary`].
#[derive(Debug)]
pub(crate) struct Word {
    pub name: &'static str,
    pub reads: Reads,
    /// The variable that it takes before its parameters.
    pub context: Option<&'static str>,
    pub parameters: Vec<Type>,
    pub result: Type,
    run: fn(&Rtl, &[Value]) -> Option<Value>,
}

/// What the result of a word depends on. The table says what each means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reads {
    Pure,
    Size,
    UnitSize,
    Lanes,
    Makes,
    State,
    Changes,
}

impl Word {
    /// Its result, if that can be known without the compiler that runs it.
    pub fn apply(&self, rtl: &Rtl, arguments: &[Value]) -> Option<Value> {
        let is_pending = |argument: &Value| {
            let &Value::Mode(mode) = argument else { return false };
            let info = &rtl.modes()[mode];
            match self.reads {
                Reads::Size => info.size_is_pending,
                Reads::Makes | Reads::Lanes => {
                    info.size_is_pending && !rtl.modes()[info.inner].size_is_pending
                }
                Reads::UnitSize => rtl.modes()[info.inner].size_is_pending,
                _ => false,
            }
        };
        let is_known = !matches!(self.reads, Reads::State | Reads::Changes)
            && !arguments.iter().any(is_pending);
        is_known.then(|| (self.run)(rtl, arguments)).flatten()
    }
}

impl PartialEq for Word {
    fn eq(&self, other: &Word) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Word {}

impl Hash for Word {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

/// A Rust type that words take or give.
trait Operand<'a>: Sized {
    fn ty() -> Type;

    fn from_value(_: &'a Value) -> Option<Self> {
        None
    }

    fn into_value(self) -> Option<Value> {
        None
    }
}

macro_rules! operands {
    ($($rust:ty: $ty:expr $(, $variant:ident($value:ident) => $from:expr, $into:expr)?;)*) => {$(
        impl<'a> Operand<'a> for $rust {
            fn ty() -> Type {
                $ty
            }
            $(
                fn from_value(value: &'a Value) -> Option<Self> {
                    let Value::$variant($value) = value else { return None };
                    Some($from)
                }

                fn into_value(self) -> Option<Value> {
                    let $value = self;
                    Some(Value::$variant($into))
                }
            )?
        }
    )*};
}

operands! {
    bool: Type::Bool, Bool(it) => *it, it;
    i8: Type::Int(IntegerType::signed(8)), Int(it) => *it as i8, it.into();
    u8: Type::Int(IntegerType::unsigned(8)), Int(it) => *it as u8, it.into();
    u16: Type::Int(IntegerType::unsigned(16)), Int(it) => *it as u16, it.into();
    i32: Type::INT, Int(it) => *it as i32, it.into();
    u32: Type::Int(IntegerType::unsigned(32)), Int(it) => *it as u32, it.into();
    i64: Type::LONG, Int(it) => *it, it;
    u64: Type::Int(IntegerType::unsigned(64)), Int(it) => *it as u64, it as i64;
    Poly: Type::Poly, Poly(it) => *it, it;
    Rtx: Type::Rtx, Rtx(it) => *it, it;
    RtVec: Type::Vector, Vector(it) => *it, it;
    ModeId: Type::Mode, Mode(it) => *it, it;
    Code: Type::Code, Code(it) => *it, it;
    &'a str: Type::Text, Text(it) => it, it.into();
    Text: Type::Text, Text(it) => it.to_string().into(), it.into();
    (): Type::Void;
    InsnId: Type::Insn;
    Pointer<'a, Rtx>: Type::Pointer(Type::Rtx.into());
    &'a [Rtx]: Type::RestOfRtx;
    &'a [Argument]: Type::Rest;
}

static WORDS: LazyLock<FxHashMap<&str, Word>> = LazyLock::new(|| {
    macro_rules! word {
        ($context:expr, $run:expr, $reads:ident $name:ident($($ty:ty),*) -> $result:ty) => {
            Word {
                name: stringify!($name),
                reads: Reads::$reads,
                context: $context,
                parameters: vec![$(<$ty>::ty()),*],
                result: <$result>::ty(),
                run: $run,
            }
        };
    }
    macro_rules! plain {
        ($($reads:ident $name:ident($($parameter:ident: $ty:ty),*) -> $result:ty;)*) => {[$(word!(
            None,
            |_, values| {
                let [$($parameter),*] = values else { return None };
                gcc::$name($(Operand::from_value($parameter)?),*).into_value()
            },
            $reads $name($($ty),*) -> $result
        )),*]};
    }
    macro_rules! on_rtl {
        ($($reads:ident $name:ident($($parameter:ident: $ty:ty),*) -> $result:ty;)*) => {[$(word!(
            Some("rtl"),
            |rtl, values| {
                let [$($parameter),*] = values else { return None };
                gcc::$name(rtl, $(Operand::from_value($parameter)?),*).into_value()
            },
            $reads $name($($ty),*) -> $result
        )),*]};
    }
    macro_rules! on_target {
        ($($reads:ident $name:ident($($parameter:ident: $ty:ty),*) -> $result:ty;)*) => {
            [$(word!(Some("cx"), |_, _| None, $reads $name($($ty),*) -> $result)),*]
        };
    }
    let words = (machdesc_rt::plain_words!(plain).into_iter())
        .chain(machdesc_rt::mode_words!(on_rtl))
        .chain(machdesc_rt::rtl_words!(on_rtl))
        .chain(machdesc_rt::target_words!(on_target));
    words.map(|word| (word.name, word)).collect()
});

/// The word called `name`.
pub(crate) fn word(name: &str) -> Option<&'static Word> {
    WORDS.get(name)
}

/// The name of every word.
pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    WORDS.keys().copied()
}
