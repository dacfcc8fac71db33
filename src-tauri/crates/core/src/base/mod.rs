//! What every layer uses: hashes, seeds, JSON, time, bundled assets, phrases and jobs.

mod assets;
mod hashing;
mod job;
mod json;
mod language;
mod models;
mod phrases;

pub(crate) use assets::{asset, asset_lines, asset_text, parse_asset, pattern};
pub(crate) use hashing::{Hash, TextsHash};
pub use hashing::{hash, seed_from};
pub use job::{Job, Progress, ProgressUnit};
pub(crate) use json::{day, enum_word, now, to_json};
pub use language::foreign_language;
pub use models::SAMPLE_CHATBOT;
pub(crate) use models::{
    DEFAULT_EMBEDDER, READING_SPEED, WRITING_SPEED, default_embedder, default_judge, is_same_model,
    record_model, short_name,
};
pub use phrases::{
    capitalised, count, described_as, failure_reason, first_letters, model_description, number,
    on_one_line, p_value, percent, plain_interval, points, thousands, whole_percent, with_interval,
};
