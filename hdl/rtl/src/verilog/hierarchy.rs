//! A circuit's blocks and signals, as rust-hdl's probe reports them.

use crate::kit::{Atom, AtomKind, Block, Probe, TypeKind, Verilog};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Type {
    Clock,
    Flag,
    Number,
    /// With its variants, as `Type::Variant`.
    Enum(Vec<String>),
    /// One of rust-hdl's types that the writer does not know the arithmetic of.
    Other(String),
}

#[derive(Clone, Debug)]
pub(super) struct Wire {
    pub(super) name: String,
    pub(super) kind: AtomKind,
    pub(super) width: usize,
    pub(super) of: Type,
    /// What it holds now: for a constant, always.
    pub(super) value: u64,
}

#[derive(Debug, Default)]
pub(super) struct Scope {
    pub(super) name: String,
    pub(super) wires: Vec<Wire>,
    pub(super) children: Vec<Scope>,
    pub(super) code: Verilog,
    pub(super) is_register: bool,
}

impl Scope {
    pub(super) fn of(circuit: &dyn Block) -> Self {
        let mut collector = Collector(vec![Self::default()]);
        circuit.accept("", &mut collector);
        collector.0.remove(0).children.remove(0)
    }

    pub(super) fn wires(&self, kind: AtomKind) -> impl Iterator<Item = &Wire> {
        self.wires.iter().filter(move |wire| wire.kind == kind)
    }
}

/// The value of a literal, which rust-hdl gives only as text such as `32'h1f`.
pub(super) fn literal_value(literal: &impl std::fmt::LowerHex) -> u64 {
    let text = format!("{literal:x}");
    let digits = text.split_once("'h").map_or("", |(_, digits)| digits);
    u64::from_str_radix(digits, 16).expect("a literal is unsigned, and at most 64 bits")
}

/// The scopes that are still open, outermost first.
struct Collector(Vec<Scope>);

impl Collector {
    fn innermost(&mut self) -> &mut Scope {
        self.0.last_mut().expect("the outermost scope is never closed")
    }
}

impl Probe for Collector {
    fn visit_start_scope(&mut self, name: &str, node: &dyn Block) {
        let is_register = node.timing().iter().any(|timing| timing.name == "dff");
        self.0.push(Scope {
            name: name.to_owned(),
            code: node.hdl(),
            is_register,
            ..Scope::default()
        });
    }

    fn visit_atom(&mut self, name: &str, signal: &dyn Atom) {
        let descriptor = signal.descriptor();
        let of = match (descriptor.kind, descriptor.name.as_str()) {
            (TypeKind::Enum(variants), _) => Type::Enum(variants),
            (_, "clock") => Type::Clock,
            (_, "Bit") => Type::Flag,
            (_, "Value") => Type::Number,
            _ => Type::Other(descriptor.name),
        };
        let (kind, width, value) = (signal.kind(), signal.bits(), literal_value(&signal.verilog()));
        self.innermost().wires.push(Wire { name: name.to_owned(), kind, width, of, value });
    }

    fn visit_end_scope(&mut self, _name: &str, _node: &dyn Block) {
        let scope = self.0.pop();
        self.innermost().children.extend(scope);
    }
}
