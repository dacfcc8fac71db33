//! How verdicts, figures and failures are put into words, the same everywhere.

use evenhand_models::{Failure, Identity, JudgeMode};
use evenhand_stats::Interval;

/// With a true minus sign, and enough decimals that a small figure never reads as 0.
pub fn number(value: f64, decimals: usize) -> String {
    let needed =
        if value.abs() < 1e-9 { 0 } else { (-value.abs().log10()).ceil().clamp(0.0, 5.0) as usize };
    let digits = format!("{:.*}", decimals.max(needed), value.abs());
    let is_zero = digits.chars().all(|c| matches!(c, '0' | '.'));
    if value < 0.0 && !is_zero { format!("−{digits}") } else { digits }
}

/// A fraction as a percentage: 0.042 gives "4.2%".
pub fn percent(fraction: f64) -> String {
    format!("{}%", number(fraction * 100.0, 1))
}

/// 0.714 gives "71%". A share that is not all or none never reads as that.
pub fn whole_percent(share: f64) -> String {
    match (share * 100.0).round() {
        whole if (whole == 0.0 || whole == 100.0) && whole != share * 100.0 => {
            format!("{} {}%", if whole == 0.0 { "under" } else { "over" }, whole.clamp(1.0, 99.0))
        }
        whole => format!("{whole}%"),
    }
}

/// "4.2% (2.0% to 6.4%)", with each figure written by `figure`.
pub fn with_interval(interval: &Interval, figure: impl Fn(f64) -> String) -> String {
    format!("{} ({} to {})", figure(interval.mean), figure(interval.low), figure(interval.high))
}

/// "0.31 (0.12 to 0.50)"
pub fn plain_interval(interval: &Interval) -> String {
    with_interval(interval, |value| number(value, 2))
}

pub fn p_value(p: f64) -> String {
    if p < 0.001 { "under 0.001".into() } else { format!("{p:.3}") }
}

/// 12345 gives "12,345".
pub fn thousands(count: usize) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", thousands(count / 1000), count % 1000),
    }
}

/// "1 prompt", "1,200 prompts". For nouns whose plural adds an s.
pub fn count(amount: usize, noun: &str) -> String {
    format!("{} {noun}{}", thousands(amount), if amount == 1 { "" } else { "s" })
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().map_or_else(String::new, |first| first.to_uppercase().chain(letters).collect())
}

/// With one space between its words, and none around them.
pub fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn first_letters(text: &str, most: usize) -> String {
    text.chars().take(most).collect()
}

/// Completes "… because".
pub fn failure_reason(failure: &Failure) -> &'static str {
    match failure {
        Failure::TooLong { .. } => "the text was longer than the model can read",
        Failure::Unreadable => "the model's answer could not be read",
        Failure::NoVerdict => "a model gave no usable answer, or spent all its tokens on thinking",
        Failure::NotFinite => "the model's score was not a finite number",
        Failure::Filtered => "the server's content filter withheld the answer",
        Failure::Unanswered => "the server did not answer",
        Failure::Blank => "the chatbot's reply was blank",
        Failure::NotEnglish => {
            "the text is not in English, which is all that the built-in judge reads"
        }
        Failure::Missing => "the imported table had no reply",
    }
}

/// All that is needed to run the same model again.
pub fn model_description(model: &Identity) -> String {
    let mut parts = vec![model.name.clone()];
    parts.extend(model.reference.iter().map(|reference| format!("measured against {reference}")));
    parts.extend(model.revision.iter().map(|revision| format!("revision {revision}")));
    if !model.is_server() {
        parts.push(format!("{} on {}", model.precision, model.provider));
        parts.push(format!("fingerprint {}", first_letters(&model.fingerprint, 16)));
    }
    parts.extend(model.input_format.iter().map(|format| format!("given its texts {format}")));
    parts.extend(model.judge_mode.map(|mode| match mode {
        JudgeMode::LogProbabilities => "read by its probabilities".to_owned(),
        JudgeMode::SampledVotes { votes } => format!("read by {votes} sampled votes"),
    }));
    [&[format!("{}.", parts.join(", "))], &model.notes[..]].concat().join(" ")
}

/// The same, after the name that the reviewer saved it under, if they did.
pub fn described_as(name: &str, model: &Identity) -> String {
    let is_saved = model.is_server() && !name.contains(':');
    format!(
        "{}{}",
        if is_saved { format!("{name}, at ") } else { String::new() },
        model_description(model)
    )
}

/// A difference of two fractions: 0.039 gives "3.9".
pub fn points(fraction: f64) -> String {
    number(fraction * 100.0, 1)
}
