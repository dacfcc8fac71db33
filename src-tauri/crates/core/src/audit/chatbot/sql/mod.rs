//! The queries behind a chatbot audit.

mod audits;
mod explorer;
mod pairs;
mod responses;

pub(crate) use pairs::PairFilter;
