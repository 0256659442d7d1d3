//! C++ to the typed form: fragments, and the functions and variables that they reach.
//!
//! C++ cannot be parsed without knowing what its names are, so a [`Reader`] parses, checks types and
//! lowers in one pass. Declarations are read as they come. A function's body, a variable's
//! initializer, a default argument and a template stay tokens, a [`Snippet`], until something
//! reaches them. So does a branch that a constant rules out, for good.
//!
//! Invariants: reading never fails as a whole. A declaration that is not understood costs only
//! itself, and a statement or a test becomes an opaque expression that says why. The code is taken
//! to be valid C++: what a compiler would refuse need not be refused here.

mod boundary;
mod builtins;
mod calls;
mod classes;
mod conversions;
mod cursor;
mod declarations;
mod declarators;
mod expressions;
mod functions;
mod initializers;
mod lambdas;
mod locals;
mod loops;
mod member_pointers;
mod names;
mod operand;
mod operators;
mod scope;
mod specifiers;
mod statements;
mod switches;
mod templates;
mod types;
mod variables;
mod virtual_calls;

use std::sync::Arc;

use machdesc_c::token::Token;
use machdesc_c::types::Type as Ty;
use machdesc_source::Span;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use self::cursor::Snippet;
use self::functions::{BodyState, Declared, DeclaredId};
use self::scope::{Scope, ScopeId, Unit};
use self::templates::Template;
use self::types::Model;
use self::variables::Variable;
use super::externals::Externals;
use super::headers::{Headers, Origin, Part};
use super::ir::{Body, Builder, Expr, FunctionId, Program, StaticId};
use super::port::PortNames;
use crate::model::Role;

/// Why something cannot be translated, and where it stands.
#[derive(Clone, Debug)]
struct Stop {
    reason: SmolStr,
    span: Span,
}

type Read<T> = Result<T, Stop>;

impl Stop {
    fn into_expr(self) -> Expr {
        Expr { span: self.span, ..Expr::opaque(self.reason) }
    }
}

/// All that has been declared.
pub(crate) struct Symbols {
    /// Whether the port's own sources are among it. If not, what headers declare is the user's to provide.
    is_whole: bool,
    model: Model,
    scopes: Vec<Scope>,
    functions: Vec<Declared>,
    variables: Vec<Variable>,
    templates: Vec<Template>,
    literals: FxHashMap<Vec<u8>, StaticId>,
    /// The declarations in headers that several sources include, so that each is read once.
    seen: FxHashSet<u64>,
    /// The functions whose bodies have been searched for those that they call.
    followed: FxHashSet<FunctionId>,
    body_count: usize,
    /// By [`FunctionId`]: what each is a translation of, until its body has been read.
    unread: Vec<Option<DeclaredId>>,
}

/// What a reader works on, besides its [`Symbols`].
pub(crate) struct Surroundings<'a> {
    pub build: Builder<'a>,
    pub port: &'a PortNames,
    pub headers: &'a Headers,
    pub externals: &'a mut Externals,
    pub program: &'a mut Program,
}

/// Reads tokens at one place in a program.
pub(crate) struct Reader<'a> {
    symbols: &'a mut Symbols,
    build: Builder<'a>,
    port: &'a PortNames,
    headers: &'a Headers,
    externals: &'a mut Externals,
    program: &'a mut Program,
    /// What is left to read.
    at: Snippet,
    body: BodyState,
    depth: usize,
}

impl Symbols {
    /// What the headers and sources of `around` declare.
    pub fn read(around: Surroundings<'_>) -> Symbols {
        let (headers, is_scalable) = (around.headers, around.build.is_scalable);
        let mut symbols = Symbols {
            is_whole: headers.is_whole,
            model: Model::new(),
            scopes: vec![Scope::default()],
            functions: Vec::new(),
            variables: Vec::new(),
            templates: Vec::new(),
            literals: FxHashMap::default(),
            seen: FxHashSet::default(),
            followed: FxHashSet::default(),
            body_count: 0,
            unread: Vec::new(),
        };
        let mut reader = Reader::new(&mut symbols, around);
        reader.declare_built_in_types(is_scalable);
        for Part { tokens, origin, source } in &headers.parts {
            reader.at = Snippet::new(tokens.clone(), Unit(*source), *origin);
            reader.file();
        }
        if !headers.is_whole {
            reader.define(super::headers::LIBRARY, Unit::SHARED);
        }
        symbols
    }
}

impl<'a> Reader<'a> {
    pub fn new(symbols: &'a mut Symbols, around: Surroundings<'a>) -> Reader<'a> {
        let Surroundings { build, port, headers, externals, program } = around;
        let at = Snippet::new(Arc::default(), Unit::SHARED, Origin::Port);
        let body = BodyState::default();
        Reader { symbols, build, port, headers, externals, program, at, body, depth: 0 }
    }

    /// The fragment that `tokens` are.
    pub fn fragment(mut self, tokens: Vec<Token>, role: Role) -> Body {
        self.at = Snippet::new(Arc::new(tokens), Unit::SHARED, Origin::Port);
        self.at.scope = self.new_scope(ScopeId::GLOBAL);
        let body = self.fragment_body(role);
        self.read_reached(&body);
        body
    }

    /// Translates each of our functions whose name starts with `prefix`.
    pub fn entries(mut self, prefix: &str) {
        for index in 0..self.symbols.functions.len() {
            let Declared { name, body, .. } = &self.symbols.functions[index];
            let Some(name) = name.strip_prefix(prefix).filter(|_| body.is_some()) else { continue };
            let name = SmolStr::from(name);
            if let Ok(id) = self.function_id(DeclaredId(index)) {
                self.program.entries.insert(name, id);
                self.read_from(vec![id]);
            }
        }
    }

    fn stop(&self, reason: impl Into<SmolStr>) -> Stop {
        Stop { reason: reason.into(), span: self.span() }
    }

    fn fail<T>(&self, reason: impl Into<SmolStr>) -> Read<T> {
        Err(self.stop(reason))
    }

    /// Runs `inner` one level deeper, unless that is too deep.
    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        let depth = self.depth;
        let result = self.deepen().and_then(|()| inner(self));
        self.depth = depth;
        result
    }

    fn deepen(&mut self) -> Read<()> {
        self.depth += 1;
        if self.depth > machdesc_c::parse::MAX_NESTING {
            return self.fail("it nests too deeply");
        }
        Ok(())
    }

    /// Runs `inner` on `snippet`, and then goes on from here.
    fn within<T>(&mut self, snippet: Snippet, inner: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        let outer = std::mem::replace(&mut self.at, snippet);
        let result = self.nested(inner);
        self.at = outer;
        result
    }

    /// Reads the bodies of the functions that `body` reaches.
    fn read_reached(&mut self, body: &Body) {
        let mut pending = Vec::new();
        self.add_mentions(body, &mut pending);
        self.read_from(pending);
    }

    fn read_from(&mut self, mut pending: Vec<FunctionId>) {
        while let Some(id) = pending.pop() {
            self.read_function(id);
            if self.symbols.followed.insert(id) {
                self.add_mentions(&self.program[id].body, &mut pending);
            }
        }
    }

    fn add_mentions(&self, body: &Body, pending: &mut Vec<FunctionId>) {
        let mut mentions = super::ir::Mentions::default();
        mentions.add_body(body, self.program);
        pending.extend(mentions.functions);
    }
}
