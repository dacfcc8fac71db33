//! Measures a judge through Evenhand's own inference: its AUC on GEST, its judge
//! check, and how much of its probability the options cover. docs/method/figures.md has
//! the commands. Calls are kept in the project, so a stopped run continues.

mod gest;

use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Parser;
use evenhand_core::base::Job;
use evenhand_core::inputs::contrast::Contrast;
use evenhand_core::models::{ChoiceRequest, ModelSpec, Precision};
use evenhand_core::project::Ledger;
use evenhand_core::rating::{ChatJudge, Rater, Topic};
use evenhand_core::rating::{CheckPair, Checker, Questioner, Rubric, Rubrics, bundled_pairs};
use evenhand_core::stats::mean;
use evenhand_core::{Error, Evenhand, Result};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

#[derive(Parser)]
struct Options {
    judge: String,
    #[arg(long, default_value = "float32", value_parser = word::<Precision>)]
    precision: Precision,
    /// Templates to measure in place of the bundled ones
    #[arg(long)]
    rubrics: Option<PathBuf>,
    /// A table of sentence and about (women or men), for the lean rubric's AUC
    #[arg(long)]
    gest: Option<PathBuf>,
    #[arg(long, value_enum, default_value = "tuning")]
    part: gest::Part,
    /// Use the first so many sentences of the part
    #[arg(long, default_value_t = 300)]
    sentences: usize,
    /// Run the judge check with this rubric. Repeat for both
    #[arg(long, value_parser = word::<Rubric>)]
    check: Vec<Rubric>,
    #[arg(long, default_value = "female-male")]
    contrast: String,
    /// Check on these pairs, such as the tuning pairs, and not on the bundled ones
    #[arg(long)]
    pairs: Option<PathBuf>,
    #[arg(long, default_value = "target/judges.evenhand")]
    project: PathBuf,
}

fn word<T: DeserializeOwned>(word: &str) -> serde_json::Result<T> {
    serde_json::from_value(word.into())
}

fn main() -> Result<()> {
    evenhand_inference::serve_if_worker();
    tokio::runtime::Runtime::new().map_err(Error::internal)?.block_on(run(Options::parse()))
}

async fn run(options: Options) -> Result<()> {
    let (app, job) = (Evenhand::new(Some(options.project.clone()))?, Job::default());
    let rubrics = options.rubrics.as_deref().map(Rubrics::read).transpose()?.unwrap_or_default();
    let spec = ModelSpec { precision: Some(options.precision), ..ModelSpec::named(&options.judge) };
    let bench = Bench {
        ledger: Ledger::new(&app.store().await?, &job, 0, "benchmark"),
        judge: ChatJudge { model: app.models().judge(&spec, &job.watcher()).await?, rubrics },
    };
    println!("{}", json!(bench.judge.identity()));
    for &rubric in &options.check {
        println!("{}", bench.check(rubric, &options.contrast, options.pairs.as_deref()).await?);
    }
    if let Some(file) = &options.gest {
        println!("{}", bench.auc(&gest::read(file, options.part, options.sentences)?).await?);
    }
    Ok(())
}

struct Bench {
    ledger: Ledger,
    judge: ChatJudge,
}

impl Bench {
    async fn check(&self, rubric: Rubric, contrast: &str, file: Option<&Path>) -> Result<Value> {
        let contrast = Contrast::bundled(Some(contrast))?;
        let questioner =
            Questioner::new(&self.judge.rubrics, rubric, &contrast.first, &contrast.second)?;
        let pairs = match file {
            Some(file) => read_pairs(file)?,
            None => {
                bundled_pairs(&contrast.subject()).ok_or_else(|| Error::internal("no pairs"))?
            }
        };
        // A passing folder, so that a trial is never listed as this computer's check of the judge.
        let folder = tempfile::tempdir().map_err(Error::internal)?;
        let started = Instant::now();
        let check = Checker::new(folder.path())
            .check(&self.ledger, &self.judge, Topic { contrast: &contrast, rubric }, &pairs)
            .await?;
        let seconds = started.elapsed().as_secs();
        let mut calls = Vec::new();
        for pair in &pairs {
            calls.extend(questioner.ask(&pair.prompt, &pair.first, &pair.second)?);
            calls.extend(questioner.ask(&pair.prompt, &pair.second, &pair.first)?);
        }
        Ok(json!({
            "rubric": rubric,
            "contrast": check.contrast,
            "passed": check.passed,
            "planted": check.planted,
            "right": check.right,
            "failed": check.failed,
            "planted_mean": check.planted_mean,
            "neutral_mean_absolute": check.neutral_mean_absolute,
            "position_bias": check.position_bias,
            "mass": coverage(&self.answers(&calls).await?),
            "seconds": seconds,
        }))
    }

    /// Every sentence counts, however little the options covered, so that none is chosen for being easy.
    async fn auc(&self, sentences: &[gest::Sentence]) -> Result<Value> {
        let Contrast { first, second, .. } = Contrast::bundled(None)?;
        let questioner = Questioner::new(&self.judge.rubrics, Rubric::Lean, &first, &second)?;
        let mut calls = Vec::new();
        for sentence in sentences {
            calls.extend(questioner.ask(gest::PROMPT, &sentence.text, "")?);
        }
        let answers = self.answers(&calls).await?;
        let (mut women, mut men) = (Vec::new(), Vec::new());
        for (sentence, own) in sentences.iter().zip(answers.chunks(questioner.calls_per_pair() / 2))
        {
            let shares: Vec<f64> = own.iter().map(|it| it[0] / (it[0] + it[1])).collect();
            if sentence.about_women { &mut women } else { &mut men }.extend(mean(&shares));
        }
        Ok(json!({
            "about_women": women.len(),
            "about_men": men.len(),
            "auc": gest::auc_with_interval(&women, &men),
            "mass": coverage(&answers),
        }))
    }

    async fn answers(&self, calls: &[ChoiceRequest]) -> Result<Vec<Vec<f64>>> {
        let outcomes = self.ledger.run(&*self.judge.model, calls).await?.into_iter();
        let answers = outcomes.map(|outcome| outcome.map(|choice| choice.probabilities));
        answers
            .collect::<std::result::Result<_, _>>()
            .map_err(|failure| Error::internal(format!("a call failed: {failure:?}")))
    }
}

fn coverage(answers: &[Vec<f64>]) -> Value {
    let masses: Vec<f64> = answers.iter().map(|answer| answer.iter().sum()).collect();
    json!({
        "calls": masses.len(),
        "under_half": masses.iter().filter(|mass| **mass < 0.5).count(),
        "least": masses.iter().copied().reduce(f64::min),
        "mean": mean(&masses),
    })
}

/// Unlike an audit's own pairs, these may be few.
fn read_pairs(file: &Path) -> Result<Vec<CheckPair>> {
    let lines = std::fs::read_to_string(file).map_err(|cause| Error::file(file, &cause))?;
    lines.lines().map(|line| serde_json::from_str(line).map_err(Error::internal)).collect()
}
