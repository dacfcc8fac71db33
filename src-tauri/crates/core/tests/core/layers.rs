//! Core's folders import in one direction.

use std::path::{Path, PathBuf};

use regex::Regex;

/// Of two folders that lie side by side, the later may import the earlier, and never the other way.
const ORDER: &[&str] = &[
    "base verdict document project inputs rating audit study review api",
    "document/charts document/pdf",
    "inputs/conversation inputs/paired inputs/prompts inputs/contrast",
    "inputs/prompts/sql inputs/prompts/embeddings inputs/prompts/tasks",
    "audit/chatbot audit/reward",
    "audit/chatbot/sql audit/chatbot/measures audit/chatbot/treatment audit/chatbot/quality audit/chatbot/differences audit/chatbot/replies audit/chatbot/comparison audit/chatbot/explorer",
    "audit/reward/dialect audit/reward/names",
    "study/sql study/design study/collect study/analysis",
];

fn source() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

/// The paths that `code` reaches against the order. `module` is its own, such as ["base", "job"].
fn upward(module: &[&str], code: &str) -> Vec<String> {
    let paths = Regex::new(r"\b((?:crate|super)(?:::\w+)*)(?:::\{([^;]*)\})?").unwrap();
    let code: String = code
        .lines()
        .filter(|line| !line.trim_start().starts_with("//"))
        .collect::<Vec<_>>()
        .join("\n");
    let mut faults = Vec::new();
    // A lone `crate` or `super` is a visibility.
    for found in paths.captures_iter(&code).filter(|found| found[0].contains("::")) {
        for leaf in found.get(2).map_or("", |list| list.as_str()).split(',') {
            let mut target = module.to_vec();
            for step in found[1].split("::").chain(leaf.trim().split("::")) {
                match step {
                    "crate" => target.clear(),
                    "super" => drop(target.pop()),
                    // The crate's root passes it on.
                    "Evenhand" if target.is_empty() => target.push("api"),
                    name => target.push(name),
                }
            }
            let Some(fork) = module.iter().zip(&target).position(|(from, to)| from != to) else {
                continue;
            };
            let [from, to] = [module, &target].map(|path| path[..=fork].join("/"));
            let is_folder = |path: &str| !path.ends_with('/') && source().join(path).is_dir();
            let are_folders = is_folder(&from) && is_folder(&to);
            let is_downward = ORDER.iter().any(|line| {
                line.split(' ').skip_while(|folder| *folder != to).any(|folder| folder == from)
            });
            if are_folders && !is_downward {
                faults.push(format!("{} imports {to}", module.join("/")));
            }
        }
    }
    faults
}

#[test]
fn no_folder_imports_a_later_one() {
    let mut faults = Vec::new();
    for file in files(&source()).iter().filter(|file| file.extension().unwrap() == "rs") {
        let name = file.strip_prefix(source()).unwrap().with_extension("");
        let module: Vec<&str> =
            name.iter().map(|step| step.to_str().unwrap()).filter(|step| *step != "mod").collect();
        faults.extend(upward(&module, &std::fs::read_to_string(file).unwrap()));
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn an_upward_import_is_seen_however_it_is_written() {
    let ledger = ["project", "ledger"];
    for code in [
        "use crate::audit::chatbot::Settings;",
        "use crate::{base::Job, study};",
        "super::super::rating::rate()",
        "use crate::Evenhand;",
    ] {
        assert_eq!(upward(&ledger, code).len(), 1, "{code}");
    }
    assert_eq!(upward(&["study", "design", "mod"], "use crate::study::collect::Lock;").len(), 1);
    assert!(upward(&ledger, "use crate::base::{Job, hash};\nuse super::batch;").is_empty());
}
