//! The processors. Each has a twin of the same name in the clock-by-clock model.

mod decoder;
mod head_mover;
pub(crate) mod scanning;
