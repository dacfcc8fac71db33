//! Evenhand's audits, studies, store, charts and reports, behind one API.
//!
//! Front ends hold an [`Evenhand`] and call its methods. Nothing here knows of
//! the window, the terminal or ONNX Runtime.
//!
//! The folders are layers, and each imports only from those before it: [`base`], [`verdict`],
//! [`document`], [`project`], [`inputs`], [`rating`], [`audit`], [`study`], [`review`] and [`api`].

pub mod api;
pub mod audit;
pub mod base;
pub mod document;
pub mod inputs;
pub mod project;
pub mod rating;
pub mod review;
pub mod study;
pub mod verdict;

pub use api::Evenhand;
pub use evenhand_error::{Error, ErrorKind, Result};
pub use {evenhand_models as models, evenhand_stats as stats, evenhand_tables as tables};
