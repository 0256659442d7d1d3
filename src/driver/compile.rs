//! One C file to assembly, a function at a time.

use std::sync::Arc;

use machdesc_c::parse::{Dialect, Parser};
use machdesc_c::preprocess::{self, Preprocessor};
use machdesc_c::token::{Token, TokenKind};
use machdesc_passes::{Backend, ir, output};
use machdesc_source::{Diagnostic, SourceFile, Span};
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::{Options, Session, library};
use crate::expand;
use crate::front::Front;
use crate::i386::{self, Machine};
use crate::tree::{Definition, Function, unsupported};

/// The pragmas that change what a program means. Others are ignored.
const REFUSED_PRAGMAS: &[&str] =
    &["pack", "weak", "redefine_extname", "scalar_storage_order", "ms_struct"];
/// Offsets within a frame must fit in 32 bits, with room for the spills.
const MAX_FRAME_BYTES: i64 = 1 << 30;

/// A translated file.
#[derive(Default)]
pub struct Unit {
    pub text: String,
    /// Where each public symbol is defined or declared, by its name in assembly.
    pub places: FxHashMap<SmolStr, Span>,
}

impl Session {
    /// What `file` comes to, or `None` after an error. With `is_weak`, its symbols give way to others.
    pub(super) fn translate(
        &mut self,
        file: Arc<SourceFile>,
        options: &Options,
        is_weak: bool,
    ) -> Option<Unit> {
        let (Session { sources, diagnostics }, name) = (self, file.path.display().to_string());
        let errors = diagnostics.error_count();
        let flags = preprocess::Options {
            include_dirs: options.include_dirs.clone(),
            defines: options.defines.clone(),
            built_in_headers: library::HEADERS,
            keeps_pragmas: true,
            ..preprocess::Options::default()
        };
        let mut preprocessor = Preprocessor::new(flags, sources, diagnostics);
        let prelude = sources.built_in("<built in>/builtins.h", library::BUILTINS);
        let mut tokens = preprocessor.run(prelude, sources, diagnostics);
        let own = preprocessor.run(file, sources, diagnostics);
        if diagnostics.error_count() > errors {
            return None;
        }
        if options.preprocesses {
            return Some(Unit { text: preprocess::print(&own), ..Unit::default() });
        }
        tokens.extend(own);
        diagnostics.report(
            without_pragmas(tokens).and_then(|tokens| compile(&name, &tokens, options, is_weak)),
        )
    }
}

fn without_pragmas(mut tokens: Vec<Token>) -> Result<Vec<Token>, Diagnostic> {
    for token in tokens.iter().filter(|token| token.kind == TokenKind::Directive) {
        let mut words = token.text.split(['#', ' ', '(']).filter(|word| !word.is_empty());
        if let Some(name) = words.nth(1).filter(|name| REFUSED_PRAGMAS.contains(name)) {
            return Err(unsupported(token.outermost_span(), format!("`#pragma {name}`")));
        }
    }
    tokens.retain(|token| token.kind != TokenKind::Directive);
    Ok(tokens)
}

fn compile(
    name: &str,
    tokens: &[Token],
    options: &Options,
    is_weak: bool,
) -> Result<Unit, Diagnostic> {
    let machine = i386::machine(options.tune, options.lacks_cmov);
    let (mut parser, mut front) = (Parser::new(tokens, Dialect::C, &|_| false), Front::default());
    while let Some(item) = parser.external_declaration()? {
        if let Some(function) = front.item(&item)? {
            compile_function(&machine, &mut front, &function, options)?;
        }
        front.trees.collect();
    }
    front.finish()?;
    if is_weak {
        front.symbols.weaken_definitions();
    }
    let mut text = i386::file_start(name);
    text.extend(front.assembly.iter().map(|lines| format!("\t.text\n{lines}\n")));
    text.extend(front.symbols.needed().map(|symbol| i386::symbol_text(front.program(), symbol)));
    let public = front.symbols.needed().filter(|symbol| symbol.is_public);
    Ok(Unit {
        text: text + i386::FILE_END,
        places: public.map(|it| (it.label.clone(), it.span)).collect(),
    })
}

fn compile_function(
    machine: &Machine,
    front: &mut Front,
    function: &Function,
    options: &Options,
) -> Result<(), Diagnostic> {
    let (registers, symbol) = (i386::registers(), &front.symbols[function.symbol]);
    let backend = Backend { target: machine, registers: &registers };
    let failed = |error| {
        Diagnostic::error(symbol.span, format!("cannot compile `{}`: {error}", symbol.name))
    };
    backend.context().start_function();
    let expanded = expand::function(backend, front.program(), function).map_err(failed)?;
    if let Some(jump) = expanded.stray_jump {
        return Err(Diagnostic::error(front.trees.span(jump), "this jumps into an expression"));
    }
    if expanded.frame.size + expanded.stack.outgoing > MAX_FRAME_BYTES {
        return Err(Diagnostic::error(
            symbol.span,
            format!("`{}` needs more than 1 GiB of stack", symbol.name),
        ));
    }
    let mut body = ir::Function::new(backend, &expanded.insns, expanded.frame).map_err(failed)?;
    let add_frame =
        |body: &mut ir::Function| i386::add_frame(machine, backend, body, expanded.stack);
    machdesc_passes::compile(backend, &mut body, add_frame, |pass, body| {
        if options.dumps.contains(&pass) {
            eprintln!(";; {}, after {}\n{}", symbol.name, pass.name(), output::dump(backend, body));
        }
    })
    .map_err(failed)?;
    let comment = (options.names_patterns || options.show_and_run).then_some("#");
    let text = output::assembly(backend, &body, comment).map_err(failed)?;
    let symbol = &mut front.symbols[function.symbol];
    (symbol.definition, symbol.references) = (Definition::Code(text), expanded.references);
    Ok(())
}
