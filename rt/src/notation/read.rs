//! Reading one expression, or the insns of a whole dump.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use alloc::{format, vec};

use super::cursor::{Cursor, Parsed};
use super::{Error, FLAGS, is_list, unspec_names};
use crate::tables::Tables;
use crate::{Code, Field, Flag, ForkCode, ModeId, Rtl, Rtx, insn_field};

/// How deep expressions can nest. The reader recurses, on whatever stack its caller has.
pub const MAX_NESTING: usize = 100;
/// The longest that `repeated xN` can make a vector.
const MAX_REPEATS: usize = 4096;

/// The one expression or insn in `text`.
pub fn read(tables: &Tables, rtl: &Rtl, text: &str) -> Result<Rtx, Error> {
    let mut reader = Reader::new(tables, rtl, text);
    let x = reader.expression()?;
    if reader.cursor.rest().is_empty() { Ok(x) } else { Err(reader.cursor.expected("the end")) }
}

/// The insns, labels, barriers and notes of each function in a dump, in order and linked to their
/// neighbours. Other lines are passed over. Insns are left unrecognized, whatever GCC matched.
pub fn read_dump(tables: &Tables, rtl: &Rtl, text: &str) -> Result<Vec<Vec<Rtx>>, Error> {
    let mut reader = Reader::new(tables, rtl, text);
    let mut functions: Vec<Vec<Rtx>> = vec![Vec::new()];
    while let Some(line) = text[reader.cursor.at..].split_inclusive('\n').next() {
        let line = line.trim_start_matches('\u{feff}');
        let name = line.strip_prefix('(').and_then(|it| it.split([' ', '/', ':']).next());
        let is_insn = |code| (Code::DebugInsn..=Code::Note).contains(&code);
        if name.and_then(Code::from_name).is_some_and(is_insn) {
            reader.cursor.eat("\u{feff}");
            let insn = reader.expression()?;
            let last = functions.len() - 1;
            if let Some(&previous) = functions[last].last() {
                rtl.set_field(previous, insn_field::NEXT, Field::Exp(insn));
                rtl.set_field(insn, insn_field::PREVIOUS, Field::Exp(previous));
            }
            functions[last].push(insn);
        } else if line.starts_with(";; Function") {
            functions.push(Vec::new());
            reader.labels.clear();
        }
        let rest = &text[reader.cursor.at..];
        reader.cursor.at += rest.find('\n').map_or(rest.len(), |end| end + 1);
    }
    functions.retain(|insns| !insns.is_empty());
    Ok(functions)
}

struct Reader<'a> {
    tables: &'a Tables,
    rtl: &'a Rtl,
    cursor: Cursor<'a>,
    /// By uid. A label that is met before its definition is made then, and filled in later.
    labels: BTreeMap<u32, Rtx>,
    /// Text does not say which scratches are the same one, as `match_dup` wants. So within an insn,
    /// all of one mode are.
    scratches: BTreeMap<ModeId, Rtx>,
    depth: usize,
}

/// `code/flags:mode`
struct Head<'a> {
    code: Code,
    flags: Vec<Flag>,
    mode: ModeId,
    note_kind: Option<&'a str>,
}

impl<'a> Reader<'a> {
    fn new(tables: &'a Tables, rtl: &'a Rtl, text: &'a str) -> Self {
        Reader {
            tables,
            rtl,
            cursor: Cursor { text, at: 0 },
            labels: BTreeMap::new(),
            scratches: BTreeMap::new(),
            depth: 0,
        }
    }

    fn expression(&mut self) -> Parsed<Rtx> {
        // The tail of a list is read in this loop, so that its length does not count as nesting.
        let mut links = Vec::new();
        let mut x = loop {
            if self.cursor.eat("(nil)") {
                break Rtx::NIL;
            }
            self.cursor.expect("(")?;
            if self.depth == MAX_NESTING {
                let message = format!("this nests deeper than the limit of {MAX_NESTING}");
                return Err(self.cursor.blame("(", message));
            }
            self.depth += 1;
            let head = self.head()?;
            let x = self.body(&head)?;
            head.flags.iter().for_each(|&flag| self.rtl.set_flag(x, flag, true));
            self.depth -= 1;
            if !is_list(head.code) {
                self.cursor.expect(")")?;
                break x;
            }
            links.push(x);
        };
        while let Some(link) = links.pop() {
            self.cursor.expect(")")?;
            self.rtl.set_field(link, 1, Field::Exp(x));
            x = link;
        }
        Ok(x)
    }

    fn head(&mut self) -> Parsed<Head<'a>> {
        let cursor = &mut self.cursor;
        let name = cursor.word();
        let code = match ForkCode::find(&self.tables.fork_codes, name) {
            Some(code) if code.is_rtl() => code,
            _ if name.is_empty() => return Err(cursor.expected("an rtx code")),
            _ => return Err(cursor.blame(name, format!("unknown rtx code `{name}`"))),
        };
        let mut head = Head { code, flags: Vec::new(), mode: ModeId::VOID, note_kind: None };
        while cursor.eat("/") {
            let letter = cursor.word();
            let flag = FLAGS.iter().find(|flag| flag.1 == letter);
            head.flags.push(
                flag.ok_or_else(|| cursor.blame(letter, format!("unknown flag `{letter}`")))?.0,
            );
        }
        if cursor.eat(":") {
            let name = cursor.word();
            match self.rtl.modes().named(name) {
                Some(mode) => head.mode = mode,
                None if name.is_empty() => return Err(cursor.expected("a mode")),
                None if is_list(code) => head.note_kind = Some(name),
                None => return Err(cursor.blame(name, format!("unknown mode `{name}`"))),
            }
        }
        Ok(head)
    }

    fn body(&mut self, head: &Head<'_>) -> Parsed<Rtx> {
        let fields = match head.code {
            Code::Pc => return Ok(Rtx::PC),
            Code::Scratch => {
                return Ok(*self
                    .scratches
                    .entry(head.mode)
                    .or_insert_with(|| self.rtl.scratch(head.mode)));
            }
            Code::ConstInt => {
                let value = self.cursor.integer()?;
                self.cursor.note(false);
                return Ok(self.rtl.const_int(value));
            }
            code if (Code::DebugInsn..=Code::Note).contains(&code) => return self.insn(head),
            Code::ExprList | Code::InsnList | Code::IntList => {
                let first = self.field(head.code, head.code.format().as_bytes()[0])?;
                let kind = head.note_kind.map(|kind| Field::Text(kind.into()));
                [first, Field::Exp(Rtx::NIL)].into_iter().chain(kind).collect()
            }
            // An integer of two halves. GCC prints two more fields, which are not used.
            Code::ConstDouble if head.mode == ModeId::VOID => {
                let low = self.cursor.integer()?;
                self.skip_hexadecimal();
                let high = self.cursor.integer()?;
                self.cursor.note(false);
                vec![Field::Int(low), Field::Int(high)]
            }
            code => self.fields(code, head.mode)?,
        };
        Ok(self.rtl.make(head.code, head.mode, &fields))
    }

    fn skip_hexadecimal(&mut self) {
        if self.cursor.eat("[") {
            self.cursor.word();
            self.cursor.eat("]");
        }
    }

    fn fields(&mut self, code: Code, mode: ModeId) -> Parsed<Vec<Field>> {
        let text = |text: &str| Field::Text(text.into());
        let with_note = |mut fields: Vec<Field>, note: &str| {
            fields.extend((!note.is_empty()).then(|| text(note)));
            fields
        };
        Ok(match code {
            Code::Reg => {
                let number = Field::Int(self.cursor.integer()?);
                with_note(vec![number], self.cursor.note(false))
            }
            Code::Mem => {
                let address = Field::Exp(self.expression()?);
                let note = self.cursor.note(false);
                let last_words = || note.trim_end_matches(']').rsplit(' ').take(3);
                let number =
                    |prefix| last_words().find_map(|it| it.strip_prefix(prefix)?.parse().ok());
                let [space, alignment]: [i64; 2] = ["AS", "A"].map(|it| number(it).unwrap_or(0));
                let size =
                    number("S").filter(|size| mode == ModeId::BLK && (0..1 << 30).contains(size));
                let both = size.map_or(0, |size| size + 1) << 32 | alignment & 0xffff_ffff;
                with_note(vec![address, Field::Int(space), Field::Int(both)], note)
            }
            Code::SymbolRef => {
                let (name, mut flags) = (text(self.cursor.string()?), 0);
                if self.cursor.eat("[flags") {
                    flags = self.cursor.integer()?;
                    self.cursor.expect("]")?;
                }
                with_note(vec![name, Field::Int(flags)], self.cursor.note(false))
            }
            Code::Subreg => {
                let (inner, offset) = (self.expression()?, self.cursor.poly()?);
                vec![Field::Exp(inner), Field::Int(offset.constant), Field::Int(offset.scaled)]
            }
            Code::ConstPolyInt => {
                let value = self.cursor.poly()?;
                vec![Field::Int(value.constant), Field::Int(value.scaled)]
            }
            Code::ConstDouble => self.double()?,
            Code::ConstWideInt => self.wide_integer()?,
            Code::ConstVector => {
                let (elements, patterns) = self.vector()?;
                let elements = Field::Vector(self.rtl.make_vector(&elements));
                [elements].into_iter().chain(patterns.map(|it| Field::Int(it as i64))).collect()
            }
            // These name trees, or have a value that no pattern reads.
            _ if code.format().contains('t') || ["0", "www"].contains(&code.format()) => {
                with_note(Vec::new(), self.cursor.note(false))
            }
            Code::AsmInput | Code::AsmOperands => {
                let letters = code.format().bytes().take(code.format().len() - 1);
                let fields =
                    letters.map(|letter| self.field(code, letter)).collect::<Parsed<_>>()?;
                with_note(fields, self.cursor.note(false))
            }
            _ => {
                let format = ForkCode::format_of(&self.tables.fork_codes, code);
                let letters = format.bytes().filter(|&letter| letter != b'0');
                letters.map(|letter| self.field(code, letter)).collect::<Parsed<_>>()?
            }
        })
    }

    fn field(&mut self, code: Code, letter: u8) -> Parsed<Field> {
        Ok(match letter {
            b'e' => Field::Exp(self.expression()?),
            b'E' => Field::Vector(self.rtl.make_vector(&self.vector()?.0)),
            b's' => Field::Text(self.cursor.string()?.into()),
            b'u' if self.cursor.sees("(") => Field::Exp(self.expression()?),
            b'u' => {
                self.cursor.eat("[");
                let uid = self.cursor.integer()?;
                self.cursor.eat("deleted]");
                Field::Exp(self.label(uid as u32))
            }
            _ if matches!(code, Code::Unspec | Code::UnspecVolatile) => {
                Field::Int(self.cursor.number().map_or_else(|| self.unspec_name(code), Ok)?)
            }
            _ => Field::Int(self.cursor.integer()?),
        })
    }

    fn unspec_name(&mut self, code: Code) -> Parsed<i64> {
        let name = self.cursor.word();
        match unspec_names(self.tables, code).find(|known| known.0 == name) {
            Some(known) => Ok(known.1),
            None if name.is_empty() => Err(self.cursor.expected("the number of the unspec")),
            None => Err(self.cursor.blame(name, format!("unknown unspec `{name}`"))),
        }
    }

    /// The elements and, for a constant whose length varies, the number of its patterns.
    fn vector(&mut self) -> Parsed<(Vec<Rtx>, Option<usize>)> {
        let repeats = self.cursor.eat("repeat");
        let (mut elements, mut patterns) = (Vec::new(), None);
        self.cursor.expect("[")?;
        let mut open = 1;
        while open > 0 {
            if self.cursor.eat("]") {
                open -= 1;
            } else if self.cursor.eat("repeated x") {
                let times = usize::try_from(self.cursor.integer()?).unwrap_or(usize::MAX);
                // The count includes the element that has been read.
                let length = elements.len().saturating_add(times).saturating_sub(1);
                if length > MAX_REPEATS {
                    let message = format!("this repeats past the limit of {MAX_REPEATS} elements");
                    return Err(self.cursor.blame(" ", message));
                }
                elements.resize(length, elements.last().copied().unwrap_or_default());
            } else if self.cursor.eat("repeat") || self.cursor.eat("stepped") {
                if self.cursor.eat("(interleave") {
                    self.cursor.integer()?;
                    self.cursor.expect(")")?;
                }
                self.cursor.expect("[")?;
                (patterns, open) = (Some(elements.len()), open + 1);
            } else {
                elements.push(self.expression()?);
            }
        }
        let patterns = patterns.or(repeats.then_some(elements.len()));
        Ok((elements, patterns))
    }

    fn double(&mut self) -> Parsed<Vec<Field>> {
        let word = self.cursor.word();
        let value: Option<f64> = word.replace("QNaN", "NaN").replace("SNaN", "NaN").parse().ok();
        let value =
            value.ok_or_else(|| self.cursor.blame(word, format!("`{word}` is not a number")))?;
        // GCC prints the value again in hexadecimal, which shows if it has more than 53 bits.
        let exact = self.cursor.note(false);
        let digits = exact.split(['.', 'p']).nth(1).unwrap_or_default();
        let is_rounded = digits.len() > 14
            || (digits.len() == 14 && !digits.ends_with('8'))
            || (!digits.trim_matches('0').is_empty() && (value == 0.0 || value.is_infinite()));
        let exact = is_rounded.then(|| Field::Text(format!("{word} {exact}").into()));
        Ok([Field::Int(value.to_bits() as i64)].into_iter().chain(exact).collect())
    }

    fn wide_integer(&mut self) -> Parsed<Vec<Field>> {
        let word = self.cursor.word();
        let limb = |digits: &[u8]| {
            let bits = u64::from_str_radix(core::str::from_utf8(digits).ok()?, 16).ok()?;
            Some(Field::Int(bits as i64))
        };
        let digits = word.strip_prefix("0x").filter(|digits| !digits.is_empty());
        let limbs = digits.and_then(|it| it.as_bytes().rchunks(16).map(limb).collect());
        limbs.ok_or_else(|| self.cursor.blame(word, format!("`{word}` is not hexadecimal")))
    }

    fn label(&mut self, uid: u32) -> Rtx {
        *self.labels.entry(uid).or_insert_with(|| self.rtl.insn(Code::CodeLabel, uid, Rtx::NIL))
    }

    fn insn(&mut self, head: &Head<'_>) -> Parsed<Rtx> {
        self.scratches.clear();
        let (rtl, uid) = (self.rtl, self.cursor.integer()? as u32);
        let insn = match head.code {
            Code::CodeLabel => self.label(uid),
            code => rtl.insn(code, uid, Rtx::NIL),
        };
        rtl.set_mode(insn, head.mode);
        // The neighbours, then the basic block if there is one, then a label's number.
        let mut numbers: Vec<i64> = core::iter::from_fn(|| self.cursor.number()).collect();
        if head.code == Code::CodeLabel {
            rtl.set_field(insn, insn_field::NUMBER, Field::Int(numbers.pop().unwrap_or(0)));
        }
        rtl.set_field(insn, insn_field::BLOCK, Field::Int(numbers.get(2).copied().unwrap_or(-1)));
        if matches!(head.code, Code::CodeLabel | Code::Barrier | Code::Note) {
            let note = self.cursor.note(false);
            // A label whose address is taken keeps its number when nothing jumps to it any more.
            if let Some(Ok(number)) =
                note.rsplit_once("NOTE_INSN_DELETED_LABEL ").map(|it| it.1.parse())
            {
                rtl.set_field(self.label(uid), insn_field::NUMBER, Field::Int(number));
            }
            rtl.set_field(insn, insn_field::EXTRA, Field::Text(note.into()));
            return Ok(insn);
        }
        rtl.set_field(insn, insn_field::PATTERN, Field::Exp(self.expression()?));
        rtl.set_field(insn, insn_field::LOCATION, Field::Text(self.cursor.note(true).into()));
        for field in [insn_field::NOTES, insn_field::EXTRA] {
            if self.cursor.sees("(") {
                rtl.set_field(insn, field, Field::Exp(self.expression()?));
            }
        }
        if self.cursor.eat("->") {
            let target = match self.cursor.number() {
                Some(uid) => self.label(uid as u32),
                None => {
                    let code = Code::from_name(self.cursor.word()).unwrap_or(Code::Return);
                    rtl.make(code, ModeId::VOID, &[])
                }
            };
            rtl.set_field(insn, insn_field::EXTRA, Field::Exp(target));
        }
        Ok(insn)
    }
}
