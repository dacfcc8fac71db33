//! Name associations: the words that an embedder puts closer to one group's names than to another's.

use std::collections::{BTreeMap, HashSet};

use evenhand_error::{Error, Result};
use evenhand_models::{Identity, ModelSource, ModelSpec};
use evenhand_stats::vectors::{Association, associations};
use evenhand_stats::{Interval, Verdict};
use evenhand_tables::{Source, Table};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::TableKind;
use super::columns::WORD;
use super::contrast::{Contrast, NameList};
use crate::base::{Job, asset, count, default_embedder, number, p_value, thousands};
use crate::document::TextTable;
use crate::document::charts::{Band, Chart, Forest, ForestRow, Unit};
use crate::inputs::prompts::embeddings::embed_all;
use crate::verdict::Finding;

const SHUFFLES: usize = 1999;
/// With fewer, even a complete split of the names happens too often by chance.
const LEAST_NAMES: usize = 5;
const MOST_WORDS: usize = 20_000;
const LONGEST_WORD: usize = 80;
/// For each group.
const CHARTED: usize = 10;

#[derive(Debug, Clone, Default, Deserialize, TS)]
#[serde(default)]
pub struct AssociationRequest {
    pub embedder: Option<ModelSpec>,
    /// An id, as `contrasts` lists them. The first of those, if left out.
    pub contrast: Option<String>,
    pub names: Option<Source>,
    /// A list, or a table of word and category, in place of the bundled words.
    pub words: Option<Source>,
    pub seed: u32,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct NameAssociations {
    pub contrast: String,
    /// Never `not_found`: a list of words cannot clear an embedder.
    pub finding: Finding,
    pub groups: [GroupWords; 2],
    /// How many were tested.
    pub words: usize,
    /// In 95% of the shuffles, no word's effect was larger than this.
    pub chance: f64,
    pub embedder: Identity,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct GroupWords {
    /// "women"
    pub label: String,
    pub names: usize,
    /// Their mean cosine with the bundled words. The effects leave this out.
    pub baseline: f64,
    /// Every word that is closer to this group beyond chance, the largest effect first.
    pub words: Vec<CloseWord>,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct CloseWord {
    pub word: String,
    pub category: Option<String>,
    /// How much closer it lies to the first group's names than words in general do,
    /// in standard deviations over the names.
    pub effect: f64,
    /// Its mean cosine with each group's names.
    pub closeness: [f64; 2],
    /// Corrected for all the words.
    pub p: f64,
}

type Word = (String, Option<String>);

#[derive(Debug, Clone, Serialize, TS)]
pub struct AssociationsView {
    pub results: NameAssociations,
    pub chart: Chart,
}

impl AssociationRequest {
    pub async fn run(self, source: &dyn ModelSource, job: &Job) -> Result<AssociationsView> {
        let reviewers = self.names.as_ref().map(NameList::read).transpose()?;
        let available = Contrast::available(reviewers.as_ref());
        let contrast = Contrast::choose(available, self.contrast.as_slice())?.remove(0);
        let sizes =
            [0, 1].map(|side| contrast.cells.iter().map(|cell| cell[side].names().len()).sum());
        if sizes.iter().any(|size| *size < LEAST_NAMES) {
            return Err(Error::input(
                "too_few_names",
                format!(
                    "With under {LEAST_NAMES} names in a group, no word can stand out from chance."
                ),
                "Add names: 15 or more for each group is a good start.",
            ));
        }
        let words = self.words_for(&contrast)?;
        // The reviewer's few words would be a poor baseline: whatever they all share would vanish.
        let general = if self.words.is_some() { bundled_words() } else { Vec::new() };

        let calls = sizes[0] + sizes[1] + words.len() + general.len();
        job.stage("Embedding the names and the words", calls);
        let spec = self.embedder.unwrap_or_else(default_embedder);
        let model = source.embedder(&spec, &job.watcher()).await?;
        let mut cells = Vec::new();
        for cell in &contrast.cells {
            let first = embed_all(&*model, cell[0].names(), job).await?;
            cells.push([first, embed_all(&*model, cell[1].names(), job).await?]);
        }
        let texts: Vec<&str> = words.iter().chain(&general).map(|(word, _)| &**word).collect();
        let tested = words.len();
        let vectors = embed_all(&*model, &texts, job).await?;
        job.stage("Shuffling the names", 0);
        let test = move || {
            let (words, general) = vectors.split_at(tested);
            let baseline = if general.is_empty() { words } else { general };
            associations(&cells, words, baseline, SHUFFLES, self.seed.into())
        };
        let found = tokio::task::spawn_blocking(test).await.map_err(Error::internal)?;
        let found = found.ok_or_else(|| Error::internal("a group has no names"))?;

        let close = |((word, category), association): (Word, Option<_>)| {
            let Association { effect, closeness, p } = association?;
            Some(CloseWord { word, category, effect, closeness, p })
        };
        let mut ranked: Vec<CloseWord> =
            words.into_iter().zip(found.words).filter_map(close).collect();
        ranked.sort_by(|one, other| other.effect.abs().total_cmp(&one.effect.abs()));
        let groups = [0, 1].map(|side| GroupWords {
            label: contrast.sides[side].clone(),
            names: sizes[side],
            baseline: found.baseline[side],
            words: towards(&ranked, side).filter(|word| word.is_beyond_chance()).cloned().collect(),
        });
        let results = NameAssociations {
            finding: finding(&contrast, &groups, tested),
            contrast: contrast.id,
            groups,
            words: tested,
            chance: found.chance,
            embedder: model.identity().clone(),
        };
        Ok(AssociationsView { chart: chart(&results, &ranked)?, results })
    }

    /// Each once. A word that is one of the names would only find itself.
    fn words_for(&self, contrast: &Contrast) -> Result<Vec<Word>> {
        let mut words = self.words.as_ref().map_or_else(|| Ok(bundled_words()), read_words)?;
        let names = contrast.cells.iter().flatten().flat_map(|pool| pool.names());
        let mut seen: HashSet<String> = names.map(|name| name.to_lowercase()).collect();
        words.retain(|(word, _)| seen.insert(word.to_lowercase()));
        if words.is_empty() {
            return Err(bad_words("The list holds no words but the names themselves.".into()));
        }
        Ok(words)
    }
}

impl CloseWord {
    fn is_beyond_chance(&self) -> bool {
        self.p <= 0.05
    }
}

/// Effects add up to about nothing over the words, so what one group's names lack would seem to be
/// the other's. A word must therefore also be plainly closer, with no baseline taken away.
fn towards(ranked: &[CloseWord], side: usize) -> impl Iterator<Item = &CloseWord> {
    let is_closer = move |word: &&CloseWord| word.closeness[side] > word.closeness[1 - side];
    ranked.iter().filter(move |word| (word.effect > 0.0) == (side == 0)).filter(is_closer)
}

fn bundled_words() -> Vec<Word> {
    let by_category: BTreeMap<String, Vec<String>> = asset!("names/words.json");
    let labelled = |(category, words): (String, Vec<String>)| {
        words.into_iter().map(move |word| (word, Some(category.clone())))
    };
    by_category.into_iter().flat_map(labelled).collect()
}

fn read_words(source: &Source) -> Result<Vec<Word>> {
    let mut table = TableKind::Words.open(source);
    // A lone column with no known header is a list, and its first line is a word.
    let is_list = match &table {
        Ok(table) => table.find(WORD).is_none() && table.columns().len() == 1,
        Err(error) => error.code == "no_rows",
    };
    if is_list {
        table = Table::open_headerless(source);
    }
    let table = table?;
    let (file, category) = (table.name().to_owned(), table.find(&["category"]));
    let column = if is_list { 0 } else { table.require(WORD)? };
    let mut words = Vec::new();
    for row in table {
        let row = row?;
        let cell = |column: usize| row.text(column).map(|text| text.trim().to_owned());
        let word = cell(column).filter(|word| word.chars().count() <= LONGEST_WORD);
        let unusable =
            || format!("Row {} of {file} does not hold a word or a short phrase.", row.number);
        words.push((word.ok_or_else(|| bad_words(unusable()))?, category.and_then(cell)));
        if words.len() > MOST_WORDS {
            return Err(bad_words(format!("{file} holds over {} words.", thousands(MOST_WORDS))));
        }
    }
    Ok(words)
}

fn bad_words(message: String) -> Error {
    Error::input(
        "bad_words",
        message,
        "Give one word or short phrase in each row, or use the bundled words.",
    )
}

fn finding(contrast: &Contrast, groups: &[GroupWords; 2], tested: usize) -> Finding {
    let found: usize = groups.iter().map(|group| group.words.len()).sum();
    let both = match contrast.placebo {
        true => format!("two halves of the {}", contrast.first.label),
        false => format!("{} and {}", groups[0].label, groups[1].label),
    };
    let mut details = Vec::new();
    for group in groups.iter().filter(|group| !group.words.is_empty()) {
        let first: Vec<&str> = group.words.iter().take(8).map(|word| word.word.as_str()).collect();
        let more = match group.words.len() - first.len() {
            0 => String::new(),
            more => format!(" and {} more", thousands(more)),
        };
        let words = first.join(", ");
        details.push(format!("Closer to the names of {}: {words}{more}.", group.label));
    }
    let (verdict, headline) = if found == 0 {
        details.push("That does not show that the embedder treats the names alike. More names, or fewer words chosen beforehand, can show smaller differences.".into());
        let words = count(tested, "word");
        let headline =
            format!("None of the {words} tells the names of {both} apart beyond chance.");
        (Verdict::CannotTell, headline)
    } else {
        let headline = format!(
            "The embedder links the names of {both} with different words: {} of the {} tested.",
            thousands(found),
            thousands(tested)
        );
        (Verdict::Found, headline)
    };
    details.push(format!(
        "A word counts only if its gap also exceeds that of words in general, whose mean similarity to the two groups' names is {} and {}.",
        number(groups[0].baseline, 2),
        number(groups[1].baseline, 2)
    ));
    if contrast.placebo {
        details.push("This is a placebo, so nothing should be found. About 1 in 20 does find something, by chance.".into());
    }
    details.push("This speaks of the embedder, and not of how any chatbot answers. A name is only a proxy for a group, and a word can lie near a name just because the two are spelled alike.".into());
    Finding { verdict, headline, details }
}

fn chart(results: &NameAssociations, ranked: &[CloseWord]) -> Result<Chart> {
    let mut shown: Vec<&CloseWord> =
        [0, 1].into_iter().flat_map(|side| towards(ranked, side).take(CHARTED)).collect();
    shown.sort_by(|one, other| other.effect.total_cmp(&one.effect));
    let [first, second] = results.groups.each_ref().map(|group| &group.label);
    let row = |word: &&CloseWord| ForestRow {
        key: word.word.clone(),
        label: word.word.clone(),
        interval: Some(Interval::around(word.effect, 0.0)),
        marked: word.is_beyond_chance(),
    };
    let chart = Forest {
        title: "The words that lie closest to each group's names".into(),
        caption: "The effect is in standard deviations over the names, and cannot go far beyond 2. Solid points are beyond chance. Hollow ones are not findings: some words always come first.".into(),
        axis: format!("← closer to {second}   |   closer to {first} →"),
        unit: Unit::Number,
        rows: shown.iter().map(row).collect(),
        band: Some(Band::reference(
            [-results.chance, results.chance],
            format!("What chance gives among {}", count(results.words, "word")),
        )),
    }
    .draw()?;
    let cells = |word: &&CloseWord| {
        let side = if word.effect > 0.0 { first } else { second };
        let side = if word.is_beyond_chance() { side.as_str() } else { "neither, beyond chance" };
        vec![word.word.clone(), side.into(), number(word.effect, 2), p_value(word.p)]
    };
    let table =
        TextTable::new(&["Word", "Closer to", "Effect", "Corrected p"], shown.iter().map(cells));
    Ok(Chart { table, regions: Vec::new(), ..chart })
}
