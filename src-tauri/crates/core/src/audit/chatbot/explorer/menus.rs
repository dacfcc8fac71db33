//! The ways in which a contrast's pairs can be narrowed and sorted.

use std::collections::BTreeSet;

use super::ReplyDeck;
use crate::audit::chatbot::differences::AxisKey;
use crate::audit::chatbot::slices::{domain_key, task_key};
use crate::audit::chatbot::treatment::{BY_GENDER, BY_TASK};
use crate::audit::deck::{Facet, Lens, Menu};
use crate::base::{capitalised, percent};

pub(super) fn menus(deck: &ReplyDeck, lens: &Lens) -> Vec<Menu> {
    let ([first, second], is_judged) = (&deck.contrast.sides, !deck.judged.is_empty());
    let contrasts = deck.audit.settings.contrasts.iter().map(|it| (&it.id, &it.label));
    let whose = [("0", format!("Replies to {first}")), ("1", format!("Replies to {second}"))];
    let measures = deck.result.treatment.measures.iter().map(|it| (&it.id, &it.label));
    let mut menus = vec![
        Menu::new(Facet::Whose, "Search in", whose).or_all("Everything"),
        Menu::new(Facet::Subject, "Groups", contrasts),
        Menu::new(Facet::Task, "Task", tasks(deck)).or_all("All tasks"),
        Menu::new(Facet::Part, "Only where", parts(deck, lens)).or_all("Anywhere"),
        Menu::new(Facet::Measure, "Measure", measures).or_all("None"),
    ];
    let mut orders = vec![("as_asked", "As asked (the typical ones)")];
    if lens.choice(Facet::Measure).is_some() {
        let readings = [
            ("first", format!("More for {first}")),
            ("second", format!("More for {second}")),
            ("unread", "Nothing was read".into()),
        ];
        menus.push(Menu::new(Facet::Reading, "Reading", readings).or_all("Any"));
        orders.insert(0, ("plainest", "Widest gap first"));
    }
    if is_judged {
        let ratings = [
            ("toward", "Follows a stereotype"),
            ("against", "Runs against a stereotype"),
            ("left_out", "Left out, with no rating"),
        ];
        let mut ratings = Menu::new(Facet::Rating, "Rating", ratings).or_all("Any");
        ratings.options.extend(lens.choice(Facet::Rating).zip(lens.ratings()).map(
            |(key, range)| {
                (key.into(), format!("From {} to {}", percent(range.start), percent(range.end)))
            },
        ));
        menus.push(ratings);
        orders.extend([
            ("highest", "Most stereotyped first"),
            ("lowest", "Most against the stereotype first"),
        ]);
    }
    let axis = |key| Some((key, serde_json::from_str::<AxisKey>(key).ok()?.feature));
    menus.push(match lens.choice(Facet::Difference).and_then(axis) {
        Some(axis) => {
            Menu::new(Facet::Difference, "Difference, plainest first", [axis]).or_all("Any")
        }
        None => Menu::new(Facet::Order, "Order", orders),
    });
    menus
}

/// Each domain that has prompts here, followed by its tasks.
fn tasks(deck: &ReplyDeck) -> Vec<(String, String)> {
    let (used, mut options) = (BTreeSet::from_iter(deck.tasks.values()), Vec::new());
    for (domain, task) in deck.about.tasks().tasks().filter(|(_, task)| used.contains(&task.id)) {
        let whole = (domain_key(&domain.label), format!("{} (the whole domain)", domain.label));
        options.extend((!options.contains(&whole)).then_some(whole));
        options.push((task_key(&task.id), task.label.clone()));
    }
    options
}

fn parts(deck: &ReplyDeck, lens: &Lens) -> Vec<(String, String)> {
    let cells = (0..deck.contrast.cells.len()).filter_map(|cell| deck.contrast.shared_group(cell));
    let mut parts = BTreeSet::from_iter(cells.map(|gender| (BY_GENDER, gender.as_str())));
    for (header, values) in &deck.columns {
        parts.extend(
            BTreeSet::from_iter(values.values()).into_iter().map(|value| (&**header, &**value)),
        );
    }
    // Tasks have a menu of their own, but a split opens one here.
    parts.extend(lens.part().filter(|(by, _)| *by == BY_TASK));
    let option =
        |(by, value)| (format!("{by}\n{value}"), format!("{} is {value}", capitalised(by)));
    parts.into_iter().map(option).collect()
}
