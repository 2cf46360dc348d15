//! A constant plus multiples of variables, modulo a cell's range.

/// `constant + Σ factor * variable`. Terms are sorted, and none has a factor of zero.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Affine<V> {
    pub(super) constant: u32,
    pub(super) terms: Vec<(V, u32)>,
}

impl<V: Copy + Ord> Affine<V> {
    pub(super) fn constant(constant: u32) -> Self {
        Self { constant, terms: Vec::new() }
    }

    pub(super) fn variable(variable: V) -> Self {
        Self { constant: 0, terms: vec![(variable, 1)] }
    }

    pub(super) fn as_constant(&self) -> Option<u32> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub(super) fn as_variable(&self) -> Option<V> {
        match self.terms[..] {
            [(variable, 1)] if self.constant == 0 => Some(variable),
            _ => None,
        }
    }

    /// Adds `other * factor`, and keeps the bits of `mask`.
    pub(super) fn add(&mut self, other: &Self, factor: u32, mask: u32) {
        let sum = |own: u32, added: u32| own.wrapping_add(added.wrapping_mul(factor)) & mask;
        self.constant = sum(self.constant, other.constant);
        for &(variable, added) in &other.terms {
            match self.terms.binary_search_by_key(&variable, |term| term.0) {
                Ok(index) => self.terms[index].1 = sum(self.terms[index].1, added),
                Err(index) => self.terms.insert(index, (variable, sum(0, added))),
            }
        }
        self.terms.retain(|term| term.1 != 0);
    }
}
