//! Audits of every kind, and the one runner that takes them through their life.

pub mod chatbot;
pub mod deck;
mod export;
mod reviewed;
pub mod reward;
mod runner;

pub use export::Format;
pub(crate) use reviewed::{Gauge, GaugeUnit, Provenance, Reviewed};
pub(crate) use runner::{Audit, resume, start};
