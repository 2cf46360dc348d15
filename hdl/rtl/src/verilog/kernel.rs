//! Reads a block's kernel into one expression for each signal that it drives.
//!
//! Whatever could simulate one way and synthesise another is refused here.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    expr::{Expr, Operator},
    hierarchy::{Scope, Type, Wire, literal_value},
};
use crate::kit::{
    AtomKind,
    ast::{
        VerilogBlockOrConditional, VerilogExpression, VerilogOp, VerilogOpUnary, VerilogStatement,
    },
};

/// What is wrong with a kernel.
pub(super) type Flaw = String;

/// What each signal holds at some point of the kernel; `None` if only some paths have set it.
type Values = BTreeMap<String, Option<Expr>>;

/// The name in Verilog of a signal that rust-hdl calls `child$port`. A register's is its own.
pub(super) fn net_name(path: &str) -> String {
    path.strip_suffix("$q").unwrap_or(path).replace('$', "_")
}

/// `State::ScanForward` as `STATE_SCAN_FORWARD`.
fn parameter_name(name: &str) -> String {
    let spaced = name.replace("::", "").chars().fold(String::new(), |mut text, c| {
        text.extend((c.is_uppercase() && !text.is_empty()).then_some('_'));
        text + &c.to_string()
    });
    spaced.to_uppercase()
}

pub(super) struct Kernel<'a> {
    /// The block's own signals and its children's ports, and whether the kernel drives each.
    wires: BTreeMap<String, (&'a Wire, bool)>,
    variants: BTreeMap<String, Expr>,
    /// Signals that are constant for a reason outside the kernel.
    tied: &'a BTreeMap<String, u64>,
    /// Signals that an earlier reading found to be another signal or a constant.
    aliases: BTreeMap<String, Expr>,
    already_read: BTreeSet<String>,
}

impl<'a> Kernel<'a> {
    /// The final value of each signal that the kernel drives, by its rust-hdl path.
    pub(super) fn read(
        scope: &'a Scope,
        body: &[VerilogStatement],
        tied: &'a BTreeMap<String, u64>,
    ) -> Result<BTreeMap<String, Expr>, Flaw> {
        let mut kernel = Self::new(scope, tied)?;
        loop {
            let mut values = Values::new();
            kernel.already_read.clear();
            kernel.block(body, &mut values)?;
            let mut results: BTreeMap<String, Expr> = BTreeMap::new();
            let known = kernel.aliases.clone();
            for (path, &(wire, _)) in kernel.wires.iter().filter(|(_, entry)| entry.1) {
                let value = values.remove(path).flatten();
                let value =
                    value.ok_or_else(|| format!("`{path}` is not set on every path: a latch"))?;
                let is_copy = matches!(value, Expr::Signal { width, low: 0, .. } if width == wire.width)
                    && wire.kind == AtomKind::LocalSignal;
                if let Some(constant) = value.constant_in(wire.width) {
                    kernel.aliases.insert(path.clone(), typed_constant(wire, constant, None));
                } else if is_copy && value.is_flag() == (wire.of == Type::Flag) {
                    kernel.aliases.insert(path.clone(), value.clone());
                }
                results.insert(path.clone(), value);
            }
            if kernel.aliases == known {
                return Ok(results);
            }
        }
    }

    fn new(scope: &'a Scope, tied: &'a BTreeMap<String, u64>) -> Result<Self, Flaw> {
        let own = scope.wires.iter().map(|wire| {
            (
                wire.name.clone(),
                (wire, matches!(wire.kind, AtomKind::OutputParameter | AtomKind::LocalSignal)),
            )
        });
        let ports = scope.children.iter().flat_map(|child| {
            let ports = child.wires.iter().filter(|wire| wire.kind.is_parameter());
            ports.map(|wire| {
                (
                    format!("{}${}", child.name, wire.name),
                    (wire, wire.kind == AtomKind::InputParameter),
                )
            })
        });
        let wires: BTreeMap<String, (&Wire, bool)> = own.chain(ports).collect();
        let mut variants: BTreeMap<String, Expr> = BTreeMap::new();
        for (path, (wire, _)) in &wires {
            match &wire.of {
                Type::Other(name) => return Err(format!("`{path}` is a `{name}`: use a bus")),
                Type::Enum(names) => variants.extend(names.iter().zip(0..).map(|(name, value)| {
                    (
                        name.replace("::", "$"),
                        Expr::Number { value, name: Some(parameter_name(name)) },
                    )
                })),
                _ => {}
            }
        }
        Ok(Self { wires, variants, tied, aliases: BTreeMap::new(), already_read: BTreeSet::new() })
    }

    fn block(&mut self, statements: &[VerilogStatement], values: &mut Values) -> Result<(), Flaw> {
        statements.iter().try_for_each(|statement| self.statement(statement, values))
    }

    fn statement(&mut self, statement: &VerilogStatement, values: &mut Values) -> Result<(), Flaw> {
        match statement {
            VerilogStatement::Assignment(VerilogExpression::Signal(target), value) => {
                let (path, value) = (target.trim_end_matches("$next"), self.expression(value)?);
                if !self.wires.get(path).is_some_and(|entry| entry.1) {
                    return Err(format!("`{path}` is not this block's to set"));
                }
                if self.already_read.contains(path) {
                    return Err(format!("`{path}` is read before its last assignment"));
                }
                values.insert(path.to_owned(), Some(value));
            }
            VerilogStatement::If(conditional) => {
                let condition = self.expression(&conditional.test)?;
                let mut then = values.clone();
                self.block(&conditional.then, &mut then)?;
                match &conditional.otherwise {
                    VerilogBlockOrConditional::Block(block) => self.block(block, values)?,
                    VerilogBlockOrConditional::Conditional(next) => self.statement(next, values)?,
                    VerilogBlockOrConditional::None => {}
                }
                merge(&condition, then, values);
            }
            VerilogStatement::Match(cases) => {
                let (subject, before) = (self.expression(&cases.test)?, values.clone());
                // A match is exhaustive, so its last arm needs no test.
                for (from_end, case) in cases.cases.iter().rev().enumerate() {
                    let mut arm = before.clone();
                    self.block(&case.block, &mut arm)?;
                    let condition = match self.variants.get(&case.condition) {
                        _ if from_end == 0 => Expr::Flag(true),
                        Some(variant) => {
                            Expr::binary(Operator::Equal, subject.clone(), variant.clone())
                        }
                        None => {
                            return Err(format!("the pattern `{}` is no variant", case.condition));
                        }
                    };
                    if from_end == 0 { *values = arm } else { merge(&condition, arm, values) }
                }
            }
            VerilogStatement::Macro(block) => self.block(block, values)?,
            other => return Err(format!("the writer does not know the statement {other:?}")),
        }
        Ok(())
    }

    fn signal(&mut self, path: &str) -> Result<Expr, Flaw> {
        let Some(&(wire, driven)) = self.wires.get(path) else {
            let unknown = || format!("`{path}` is no signal: use a `Constant`");
            return self.variants.get(path).cloned().ok_or_else(unknown);
        };
        if driven && wire.kind == AtomKind::InputParameter {
            return Err(format!("`{path}` is a child's input, and cannot be read"));
        }
        self.already_read.insert(path.to_owned());
        Ok(if wire.kind == AtomKind::Constant {
            typed_constant(wire, wire.value, Some(parameter_name(path)))
        } else if let Some(&value) = self.tied.get(path) {
            typed_constant(wire, value, None)
        } else if let Some(alias) = self.aliases.get(path) {
            alias.clone()
        } else {
            Expr::Signal {
                name: net_name(path),
                width: wire.width,
                low: 0,
                is_flag: wire.of == Type::Flag,
            }
        })
    }

    fn expression(&mut self, expression: &VerilogExpression) -> Result<Expr, Flaw> {
        let unsliceable =
            || "only a signal can be sliced or shifted right: assign it to one".to_owned();
        Ok(match expression {
            VerilogExpression::Signal(path) => self.signal(path)?,
            VerilogExpression::Literal(literal) if literal.to_string().starts_with("1'") => {
                Expr::Flag(literal_value(literal) == 1)
            }
            VerilogExpression::Literal(literal) => Expr::number(literal_value(literal)),
            VerilogExpression::Paren(inner) => self.expression(inner)?,
            VerilogExpression::Unary(VerilogOpUnary::Not, inner) => self.expression(inner)?.not(),
            VerilogExpression::Unary(VerilogOpUnary::Any, inner) => {
                Expr::binary(Operator::NotEqual, self.expression(inner)?, Expr::number(0))
            }
            VerilogExpression::Index(value, bit) => self
                .expression(value)?
                .shift_right(self.distance(bit)?)
                .ok_or_else(unsliceable)?
                .low_bit(),
            VerilogExpression::Binary(value, VerilogOp::Shr, by) => {
                self.expression(value)?.shift_right(self.distance(by)?).ok_or_else(unsliceable)?
            }
            VerilogExpression::Binary(value, VerilogOp::Shl, by) => {
                self.expression(value)?.shift_left(self.distance(by)?)
            }
            VerilogExpression::Binary(a, operator, b) => {
                Expr::binary(known_operator(operator)?, self.expression(a)?, self.expression(b)?)
            }
            other => return Err(format!("the writer does not know the expression {other:?}")),
        })
    }

    fn distance(&mut self, expression: &VerilogExpression) -> Result<usize, Flaw> {
        let distance = self.expression(expression)?.constant();
        Ok(distance.ok_or("a shift or a bit's index must be constant")?.min(64) as usize)
    }
}

fn typed_constant(wire: &Wire, value: u64, name: Option<String>) -> Expr {
    if wire.of == Type::Flag { Expr::Flag(value == 1) } else { Expr::Number { value, name } }
}

fn known_operator(operator: &VerilogOp) -> Result<Operator, Flaw> {
    Ok(match operator {
        VerilogOp::Add => Operator::Add,
        VerilogOp::Sub => Operator::Subtract,
        VerilogOp::LogicalAnd | VerilogOp::BitAnd => Operator::And,
        VerilogOp::LogicalOr | VerilogOp::BitOr => Operator::Or,
        VerilogOp::BitXor => Operator::Xor,
        VerilogOp::Eq => Operator::Equal,
        VerilogOp::Ne => Operator::NotEqual,
        VerilogOp::Lt => Operator::Less,
        VerilogOp::Le => Operator::LessOrEqual,
        VerilogOp::Gt => Operator::Greater,
        VerilogOp::Ge => Operator::GreaterOrEqual,
        other => return Err(format!("the writer does not know the operator {other:?}")),
    })
}

/// Makes `otherwise` the values after a choice between it and `then`.
fn merge(condition: &Expr, mut then: Values, otherwise: &mut Values) {
    let paths: BTreeSet<String> = then.keys().chain(otherwise.keys()).cloned().collect();
    for path in paths {
        let both = then.remove(&path).flatten().zip(otherwise.remove(&path).flatten());
        otherwise.insert(path, both.map(|(a, b)| Expr::choice(condition.clone(), a, b)));
    }
}
