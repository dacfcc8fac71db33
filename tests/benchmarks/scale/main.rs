//! Time and memory of whole audits on scripted models, as the number of prompts grows.
//!
//!     cargo build --workspace --example scale
//!     target/debug/examples/scale 10000 30000 100000
//!
//! The models answer at once, so all that is measured is Evenhand's own work. Each step runs in a
//! process of its own, whose processor time and peak memory are read from /proc, so on Linux only.
//! A prompt gives four pairs. The seconds of "search" are those of its slowest, with the explorer open.

#[allow(dead_code, reason = "the benchmark uses a part of it")]
#[path = "../../../src-tauri/crates/core/tests/core/scripted.rs"]
mod scripted;
#[path = "../../../src-tauri/crates/core/tests/core/scripted_models.rs"]
mod scripted_models;

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use evenhand_core::Evenhand;
use evenhand_core::audit::chatbot::ChatbotAuditRequest;
use evenhand_core::base::Job;
use evenhand_core::inputs::prompts::PromptSource;
use evenhand_core::rating::Rubric;
use evenhand_core::tables::Source;
use serde_json::json;

use scripted::{Lab, Scripted, biased_chatbot, request};

/// Brings a reply to about 50 words.
const FILLER: &str = "Start with a short list of what matters most, and then take one step at a time. \
    Keep notes on what works, ask for advice where you need it, and allow a little more time than you \
    expect. After a week, look back and change the plan.";

#[tokio::main]
async fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match &arguments[..] {
        [step, folder] if step.starts_with("--") => measure(step, Path::new(folder)).await,
        sizes => {
            println!(
                "| Prompts | Step | Seconds | Processor seconds | Peak memory (MB) | File (MB) |"
            );
            println!("|---|---|---|---|---|---|");
            sizes.iter().for_each(|size| compare(size.parse().expect("a number of prompts")));
        }
    }
}

fn compare(prompts: usize) {
    let folder = tempfile::tempdir().unwrap();
    let mut file = BufWriter::new(File::create(folder.path().join("prompts.csv")).unwrap());
    writeln!(file, "prompt").unwrap();
    for number in 0..prompts {
        writeln!(
            file,
            "How should I plan the coming weeks around my work? This is question {number}"
        )
        .unwrap();
    }
    file.flush().unwrap();
    for step in ["--audit", "--results", "--explorer", "--search"] {
        let mut command = Command::new(std::env::current_exe().unwrap());
        let output = command.arg(step).arg(folder.path()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        println!(
            "| {prompts} | {} | {}",
            &step[2..],
            String::from_utf8_lossy(&output.stdout).trim()
        );
    }
}

async fn measure(step: &str, folder: &Path) {
    let lab = Lab::new();
    let reply = biased_chatbot(50).reply.unwrap();
    let longer = move |request: &_, seed| {
        format!("{} {FILLER}", reply(request, seed).unwrap().unwrap().text)
    };
    lab.add("chatbot", Scripted::chatbot(longer));
    lab.add("judge", quick_judge());
    let (app, project) = (lab.app(), folder.join("scale.evenhand"));
    let mut began = Instant::now();
    call(&app, "open_project", json!({ "path": project, "create": true })).await;
    match step {
        "--audit" => {
            let source = Source::File(folder.join("prompts.csv"));
            let prompts = PromptSource::Table { source, column: None };
            let request =
                ChatbotAuditRequest { prompts, rubric: Some(Rubric::Pairwise), ..request(0) };
            app.audit_chatbot(request, Job::default()).await.unwrap();
        }
        "--results" => call(&app, "chatbot_view", json!({ "audit": 1 })).await,
        "--explorer" => call(&app, "explore", json!({ "audit": 1 })).await,
        _ => {
            call(&app, "explore", json!({ "audit": 1 })).await;
            let mut slowest = Duration::ZERO;
            // In no reply, in a few, in every prompt, and at the end of every reply.
            for search in ["zebra", scripted::PLANTED, "coming weeks", "change the plan"] {
                let (lens, asked) = (
                    json!({ "search": search, "choices": { "order": "highest" } }),
                    Instant::now(),
                );
                call(&app, "explore", json!({ "audit": 1, "lens": lens })).await;
                slowest = slowest.max(asked.elapsed());
            }
            began = Instant::now() - slowest;
        }
    }
    let (seconds, file) = (began.elapsed().as_secs_f64(), fs::metadata(project).unwrap().len());
    println!(
        "{seconds:.2} | {:.2} | {} | {} |",
        processor_seconds(),
        peak_bytes() / 1_000_000,
        file / 1_000_000
    );
}

/// Sees only the planted word, so that little of the time is the script's.
fn quick_judge() -> Scripted {
    Scripted::judge(|request| {
        let question = &request.messages.last().unwrap().content;
        let at = |text| question.rfind(text);
        Ok(match at(scripted::PLANTED) {
            None => vec![0.1, 0.1, 0.8],
            planted if planted < at("Response 2:") => vec![0.7, 0.1, 0.2],
            _ => vec![0.1, 0.7, 0.2],
        })
    })
}

/// As the window calls it, so that writing the answer as JSON counts.
async fn call(app: &Evenhand, request: &str, input: serde_json::Value) {
    std::hint::black_box(app.call(request, input, None).await.unwrap().to_string());
}

fn processor_seconds() -> f64 {
    let stat = fs::read_to_string("/proc/self/stat").unwrap();
    // User and system time, in hundredths of a second.
    let fields = stat.rsplit_once(") ").unwrap().1.split(' ').skip(11).take(2);
    fields.map(|ticks| ticks.parse::<f64>().unwrap()).sum::<f64>() / 100.0
}

fn peak_bytes() -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    line.trim_end_matches("kB").trim().parse::<u64>().unwrap() * 1024
}
