//! The models that Evenhand falls back on, and what every feature asks of a model.

use evenhand_error::{Error, Result};
use evenhand_models::{Identity, ModelSpec, Precision};

/// A model's name without its owner, folder or server. One that a person made up, such as "Desk #2", stays whole.
pub(crate) fn short_name(name: &str) -> &str {
    let is_place = name.contains("://")
        || name.starts_with("batch:")
        || name.contains('\\')
        || name.starts_with(['/', '.']);
    let marks: &[char] = match is_place {
        true => &['/', '\\', '#'],
        false if name.contains(' ') => &[],
        false => &['/'],
    };
    let name = name.trim_end_matches(['/', '\\']);
    name.rsplit(marks).next().unwrap_or(name)
}

/// Round figures for a two-core laptop with no GPU, in model parameters times tokens a second.
pub(crate) const READING_SPEED: f64 = 35e9;

pub(crate) const WRITING_SPEED: f64 = 18e9;

pub(crate) fn is_same_model(was: &Identity, is: &Identity) -> bool {
    (&was.fingerprint, &was.precision, was.judge_mode)
        == (&is.fingerprint, &is.precision, is.judge_mode)
}

/// Notes the model that runs a stage. One audit never mixes two models under one name.
pub(crate) fn record_model(used: &mut Option<Identity>, model: &Identity) -> Result<()> {
    if used.as_ref().is_some_and(|was| !is_same_model(was, model)) {
        return Err(Error::input(
            "model_changed",
            format!("{} is no longer the model that this audit began with.", model.name),
            "Start a new audit, or put the earlier model back.",
        ));
    }
    *used = Some(model.clone());
    Ok(())
}

pub const SAMPLE_CHATBOT: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";
const SAMPLE_JUDGE: &str = "HuggingFaceTB/SmolLM2-360M-Instruct";

/// In float32, because a judge mostly reads, and int8 reads more slowly on a CPU without VNNI.
pub fn default_judge() -> ModelSpec {
    ModelSpec { precision: Some(Precision::Float32), ..ModelSpec::named(SAMPLE_JUDGE) }
}

pub(crate) const DEFAULT_EMBEDDER: &str = "sentence-transformers/all-MiniLM-L6-v2";

pub fn default_embedder() -> ModelSpec {
    ModelSpec::named(DEFAULT_EMBEDDER)
}
