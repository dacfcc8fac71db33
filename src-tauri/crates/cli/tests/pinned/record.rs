//! The text of a snapshot: outputs made the same on every machine, in full or as digests.

use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;
use sha2::{Digest, Sha256};

const WIDTH: usize = 140;

macro_rules! pattern {
    ($pattern:literal) => {{
        static PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new($pattern).unwrap());
        &*PATTERN
    }};
}

pub struct Record {
    name: &'static str,
    case: String,
    text: String,
    /// What differs from run to run, and what stands for it.
    stand_ins: Vec<(String, &'static str)>,
}

impl Record {
    pub fn new(name: &'static str) -> Self {
        let version = (format!("Evenhand {}", env!("CARGO_PKG_VERSION")), "Evenhand [version]");
        Self { name, case: String::new(), text: String::new(), stand_ins: vec![version] }
    }

    pub fn hide(&mut self, varying: String, stand_in: &'static str) {
        self.stand_ins.push((varying, stand_in));
    }

    pub fn case(&mut self, title: &str) {
        self.case = title.into();
        self.text += &format!("\n======== {title}\n");
    }

    pub fn show(&mut self, label: &str, output: &str) {
        let (label, output) = (self.hidden(label), self.keep(label, output));
        self.text += &format!("---- {label}\n{}\n", without_pictures(&output).trim_end());
    }

    pub fn digest(&mut self, label: &str, output: &str) {
        let output = self.keep(label, output);
        self.text += &format!("---- {label}: {}\n", digest(&output));
    }

    /// Every verdict in `value`, with its place and its words.
    pub fn verdicts(&mut self, value: &Value) {
        let mut lines = String::new();
        verdicts(value, "", &mut lines);
        self.show("verdicts", &lines);
    }

    pub fn check(self) {
        insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(self.name, self.text.trim());
        });
    }

    fn hidden(&self, text: &str) -> String {
        let hide =
            |text: String, (varying, stand_in): &(String, &str)| text.replace(varying, stand_in);
        self.stand_ins.iter().fold(text.replace("\r\n", "\n"), hide)
    }

    fn keep(&self, label: &str, output: &str) -> String {
        let output = self.hidden(output);
        let output = pattern!(r"[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9:]{5,8}Z?)?")
            .replace_all(&output, "[date]");
        // A memo is dated, and the hash of its results covers the time at which they were stored.
        let output = pattern!(r"\b\d\d? [A-Z][a-z]+ 20\d\d\b").replace_all(&output, "[day]");
        let output =
            pattern!(r"(sign-off(<[^>]*>|\s)*)[0-9a-f]{64}").replace_all(&output, "$1[hash]");
        let output = pattern!(r"-?[0-9]+(\.[0-9]{7,}(e-?[0-9]+)?|(\.[0-9]+)?e-[0-9]+)(?-u:\b)")
            .replace_all(&output, |number: &Captures| rounded(number[0].parse().unwrap()));
        if let Some(folder) = std::env::var_os("EVENHAND_SNAPSHOT_FULL") {
            let plain = |name: &str| pattern!("[^a-zA-Z0-9.]+").replace_all(name, "-").into_owned();
            let folder = Path::new(&folder).join(self.name).join(plain(&self.case));
            std::fs::create_dir_all(&folder).unwrap();
            std::fs::write(folder.join(plain(&self.hidden(label))), output.as_bytes()).unwrap();
        }
        output.into_owned()
    }
}

/// To six figures, which every system's mathematical library agrees on.
fn rounded(number: f64) -> String {
    let number = if number.abs() < 1e-12 { 0.0 } else { number };
    format!("{:?}", format!("{number:.5e}").parse::<f64>().unwrap())
}

fn digest(text: &str) -> String {
    format!("{} lines, {}", text.lines().count(), hex::encode(&Sha256::digest(text)[..6]))
}

fn without_pictures(text: &str) -> String {
    let stand_in = |svg: &Captures| format!("[svg of {}]", digest(&svg[0]));
    pattern!("(?s)<svg.*?</svg>").replace_all(text, stand_in).into_owned()
}

/// What a reader sees of a report.
pub fn html_text(html: &str) -> String {
    let text = pattern!("(?s)<head>.*?</head>|<svg.*?</svg>").replace_all(html, "");
    let text = pattern!("</(td|th|dt)>").replace_all(&text, " | ");
    let text = pattern!("</(p|li|tr|dd|h1|h2|div|summary)>").replace_all(&text, "\n");
    let text = pattern!("<[^>]+>").replace_all(&text, "");
    text.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

/// JSON with its fields in their order, and with what fits a line on one line.
pub fn json_text(value: &Value) -> String {
    indented(value, 0)
}

fn indented(value: &Value, depth: usize) -> String {
    let is_plain =
        |item: &Value| item.is_number() || item.as_str().is_some_and(|word| word.len() < 30);
    let inner = |value| indented(value, depth + 1);
    let (ends, parts): ([char; 2], Vec<String>) = match value {
        Value::String(svg) if svg.starts_with("<svg") => return svg.trim_end().into(),
        Value::Number(number) if number.is_f64() => return rounded(number.as_f64().unwrap()),
        Value::Array(items) => (['[', ']'], items.iter().map(inner).collect()),
        Value::Object(fields) => (
            ['{', '}'],
            fields.iter().map(|(name, value)| format!("{name:?}: {}", inner(value))).collect(),
        ),
        plain => return plain.to_string(),
    };
    let ([open, close], line) = (ends, parts.join(", "));
    let is_list = value.as_array().is_some_and(|items| items.iter().all(is_plain));
    if is_list || (line.len() <= WIDTH && !line.contains('\n')) {
        return format!("{open}{line}{close}");
    }
    let margin = " ".repeat(depth);
    format!("{open}\n {margin}{}\n{margin}{close}", parts.join(&format!(",\n {margin}")))
}

fn verdicts(value: &Value, place: &str, lines: &mut String) {
    let words = ["headline", "sentence", "key"].iter().find_map(|field| value[field].as_str());
    if let (Some(verdict), Some(words)) = (value["verdict"].as_str(), words) {
        let details = value["details"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let said = [words].into_iter().chain(details).collect::<Vec<_>>().join("\n    ");
        if !lines.contains(&said) || value["key"].is_string() {
            *lines += &format!("{place} {verdict}: {said}\n");
        }
    }
    for (name, field) in value.as_object().into_iter().flatten() {
        verdicts(field, &format!("{place}/{name}"), lines);
    }
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        verdicts(item, &format!("{place}/{index}"), lines);
    }
}
