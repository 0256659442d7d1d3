//! Sections, symbols and data, for the GNU assembler on ELF.

use std::fmt::Write;

use crate::tree::{Base, Cell, Definition, Image, Kind, Program, Symbol, WORD};

/// Says that the program needs no executable stack.
pub const FILE_END: &str = "\t.section\t.note.GNU-stack,\"\",@progbits\n";

/// How many bytes one `.ascii` holds, and the longest run of zeros that it takes in.
const LINE_BYTES: usize = 64;
const MAX_GAP: u32 = 8;

/// The first line of the assembly for the source file `name`.
pub fn file_start(name: &str) -> String {
    format!("\t.file\t{}\n", quoted(name.as_bytes()))
}

/// A name as an operand, where a leading `$` would mean an immediate.
pub fn escaped(name: &str) -> String {
    if name.starts_with('$') { format!("({name})") } else { name.into() }
}

/// The assembly that defines `symbol`, or that declares it where that is needed.
pub fn symbol_text(program: Program<'_>, symbol: &Symbol) -> String {
    let (label, types) = (&symbol.label, program.types);
    let visibility = match symbol {
        Symbol { is_public: false, .. } => String::new(),
        Symbol { is_weak: true, .. } => format!("\t.weak\t{label}\n"),
        Symbol { definition: Definition::None, .. } => String::new(),
        _ => format!("\t.globl\t{label}\n"),
    };
    // An array that never gets a length has one element.
    let element = if let Kind::Array(element, _) = *types.kind(symbol.ty) {
        types.size(element)
    } else {
        None
    };
    let zeros = Image::zeroed(types.size(symbol.ty).or(element).unwrap_or(0));
    let object = |image: &Image| match image {
        _ if symbol.is_read_only => (".section\t.rodata", "object", contents(program, image)),
        _ if image.cells.is_empty() => (".bss", "object", contents(program, image)),
        _ => (".data", "object", contents(program, image)),
    };
    let (section, kind, body) = match &symbol.definition {
        Definition::None => return visibility,
        Definition::Code(text) => (".text", "function", text.clone()),
        Definition::Data(image) => object(image),
        Definition::Tentative => object(&zeros),
    };
    let align = match types.alignment(symbol.ty).max(symbol.alignment.unwrap_or(1)) {
        1 => String::new(),
        bytes => format!("\t.balign\t{bytes}\n"),
    };
    format!(
        "\t{section}\n{align}{visibility}\t.type\t{label}, @{kind}\n{label}:\n{body}\t.size\t{label}, .-{label}\n"
    )
}

fn contents(program: Program<'_>, image: &Image) -> String {
    let (mut out, mut at) = (String::new(), 0);
    let gap = |at: u32| image.cells.range(at..).next().map_or(image.size, |it| *it.0) - at;
    while at < image.size {
        if let Some(Cell::Address { base: Base::Symbol(id), offset, .. }) = image.cell(at) {
            let offset = if offset == 0 { String::new() } else { format!("{offset:+}") };
            _ = writeln!(out, "\t.long\t{}{offset}", escaped(&program.symbols[id].label));
            at += WORD;
        } else if gap(at) > MAX_GAP || image.cells.is_empty() {
            _ = writeln!(out, "\t.zero\t{}", gap(at));
            at += gap(at);
        } else {
            let byte = |at| match image.cell(at) {
                Some(Cell::Byte(byte)) if gap(at) <= MAX_GAP => Some(byte),
                _ => None,
            };
            let bytes: Vec<u8> = (at..image.size).take(LINE_BYTES).map_while(byte).collect();
            _ = writeln!(out, "\t.ascii\t{}", quoted(&bytes));
            at += bytes.len() as u32;
        }
    }
    out
}

fn quoted(bytes: &[u8]) -> String {
    let spell = |&byte: &u8| match byte {
        b' '..=b'~' if byte != b'"' && byte != b'\\' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", bytes.iter().map(spell).collect::<String>())
}
