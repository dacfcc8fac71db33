//! Nothing is lost: kills, full and read-only disks, rival processes and damaged files.

use std::fs;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread::sleep;
use std::time::{Duration, Instant};

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use serde_json::Value;

use super::Computer;
use super::rig::{Rig, answer, audit_of, borrowed, is_audits};
use super::scripted_server::{Answer, Scripted};
use crate::skipping::skip;

const PROJECT: &str = "disk/audits.evenhand";

fn start(computer: &Computer, words: &[String]) -> Child {
    let mut command = computer.command(&[&borrowed(words)[..], &["--json"]].concat());
    command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

#[track_caller]
fn result(child: Child) -> Value {
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// A kill may land after the audit has finished, and the next run then marks its result as stored.
fn unmarked(mut result: Value) -> Value {
    result["stored"].take();
    result
}

fn with_disk() -> Computer {
    let computer = Computer::new();
    fs::create_dir(computer.path("disk")).unwrap();
    computer
}

#[test]
fn killed_at_fifty_random_moments_an_audit_ends_as_an_unbroken_one() {
    // Four calls are at the server while the answers to four others are being stored.
    const IN_FLIGHT: usize = 8;
    let rig = Rig::start();
    let (expected, needed) = rig.unbroken();
    let received = || rig.calls.lock().unwrap().received;
    let wait_for = |child: &mut Child, calls: usize| {
        while received() < calls && child.try_wait().unwrap().is_none() {
            sleep(Duration::from_micros(200));
        }
    };
    // How long it takes to make the project, import the prompts and probe the server.
    let (computer, began) = (with_disk(), Instant::now());
    let mut child = start(&computer, &rig.audit(&computer, PROJECT));
    wait_for(&mut child, 1);
    let opening = began.elapsed();
    assert_eq!(result(child), expected);
    rig.take_calls();
    // The latest moment, which chance seldom picks.
    let stored = computer.json(&borrowed(&rig.audit(&computer, PROJECT)));
    assert!(stored["stored"].is_object());
    assert_eq!(unmarked(stored), expected);
    assert_eq!(rig.take_calls().received, 0);

    let (mut random, mut all_kills) = (ChaCha8Rng::seed_from_u64(8), 0);
    while all_kills < 50 {
        let (computer, mut kills) = (with_disk(), 0);
        let words = rig.audit(&computer, PROJECT);
        while all_kills + kills < 50 {
            let mut child = start(&computer, &words);
            if kills < 2 || random.random_bool(0.15) {
                sleep(opening.mul_f64(random.random()));
            } else {
                let left = needed.received - rig.calls.lock().unwrap().distinct.len();
                wait_for(&mut child, received() + random.random_range(1..60).min(left));
                sleep(Duration::from_micros(random.random_range(0..8000)));
            }
            let is_done = rig.calls.lock().unwrap().distinct.len() == needed.received;
            if child.try_wait().unwrap().is_some() {
                assert_eq!(unmarked(result(child)), expected);
                break;
            }
            child.kill().unwrap();
            child.wait().unwrap();
            kills += 1;
            if is_done {
                break;
            }
        }
        assert_eq!(unmarked(computer.json(&borrowed(&words))), expected, "after {kills} kills");
        let made = rig.take_calls();
        assert_eq!(made.distinct, needed.distinct);
        let repeated = made.received - needed.received;
        assert!(repeated <= kills * IN_FLIGHT, "{kills} kills repeated {repeated} calls");
        let audits = computer.json(&["audits", "--project", PROJECT]);
        assert_eq!(audits["audits"].as_array().unwrap().len(), 1);
        all_kills += kills;
    }
}

/// Starts a program through `script`, with mounts of its own that end with it.
fn with_own_mounts(script: &'static str) -> Option<Vec<&'static str>> {
    let works = |unshare: &Vec<&str>| {
        let tried = Command::new(unshare[0]).args(&unshare[1..]).arg("true").output();
        tried.is_ok_and(|tried| tried.status.success())
    };
    let ways = [vec!["unshare", "--mount"], vec!["unshare", "--mount", "--map-root-user"]];
    let found = ways.into_iter().find(works);
    if found.is_none() && cfg!(target_os = "linux") {
        skip("unshare cannot make a mount namespace here.");
    }
    found.map(|unshare| [unshare, vec!["sh", "-c", script, "sh"]].concat())
}

#[test]
fn a_full_disk_is_explained_wherever_it_strikes_and_the_audit_then_continues() {
    // The disk is a small one in memory. What it holds is kept between runs.
    let script = r#"mkdir -p kept && mount -t tmpfs -o size=$DISK tmpfs disk && cp -a kept/. disk || exit 99
        "$@"; status=$?; rm -f kept/*; cp -a disk/. kept; exit $status"#;
    let Some(launcher) = with_own_mounts(script) else { return };
    let rig = Rig::start();
    let (expected, needed) = rig.unbroken();
    let mut computer = with_disk();
    computer.json(&["audits", "--project", "empty.evenhand"]);
    let empty = fs::metadata(computer.path("empty.evenhand")).unwrap().len() / 1024;
    computer.launcher = launcher;
    let words = rig.audit(&computer, PROJECT);
    let (mut kilobytes, mut refusals, mut in_mid_run) = (8, 0, 0);
    let finished = loop {
        computer = computer.with("DISK", &format!("{kilobytes}k"));
        let before = rig.calls.lock().unwrap().received;
        let ran = computer.run(&[&borrowed(&words)[..], &["--json"]].concat());
        let printed: Value = serde_json::from_str(&ran.stdout).expect(&ran.stderr);
        if ran.status == Some(0) {
            break printed;
        }
        assert_eq!(printed["error"]["code"], "disk_full", "{kilobytes}k: {}", ran.stderr);
        assert!(ran.stderr.contains("audits.evenhand is full. Free some space"), "{}", ran.stderr);
        refusals += 1;
        in_mid_run += usize::from(rig.calls.lock().unwrap().received > before);
        kilobytes = empty.max(kilobytes + 12);
    };
    assert!(in_mid_run >= 2, "the disk filled up only {in_mid_run} times among the calls");
    assert_eq!(finished, expected);
    assert!(rig.take_calls().received <= needed.received + 8 * refusals);
}

#[test]
fn a_project_in_a_read_only_folder_can_be_read_and_is_not_changed() {
    let rig = Rig::start();
    let mut computer = with_disk();
    let words = rig.audit(&computer, PROJECT);
    computer.json(&borrowed(&words));
    let before = fs::read(computer.path(PROJECT)).unwrap();
    // Permissions do not hold for root, so the first way also gives up root's powers.
    let forbidden =
        r#"chmod 555 disk; unshare --user "$@"; status=$?; chmod 755 disk; exit $status"#;
    let mounted = r#"mount --bind -o ro disk disk && exec "$@""#;
    for script in [forbidden, mounted] {
        let Some(launcher) = with_own_mounts(script) else { return };
        computer.launcher = launcher;
        rig.take_calls();
        let another = [&borrowed(&words)[..], &["--seed", "1"]].concat();
        let said = computer.refuses(&another, 1, "file_forbidden");
        assert!(said.contains("audits.evenhand"), "{said}");
        assert_eq!(rig.take_calls().received, 0, "no call is made that cannot be stored");
        computer.refuses(
            &borrowed(&rig.audit(&computer, "disk/new.evenhand")),
            1,
            "file_forbidden",
        );
        let report = ["report", "1", "--project", PROJECT, "--out"];
        computer.refuses(&[&report[..], &["disk/report.html"]].concat(), 1, "file_forbidden");
        computer.json(&[&report[..], &["report.html"]].concat());
        assert_eq!(fs::read(computer.path(PROJECT)).unwrap(), before);
        assert_eq!(fs::read_dir(computer.path("disk")).unwrap().count(), 1);
    }
}

#[test]
fn a_second_process_is_told_that_the_audit_runs_and_the_first_finishes() {
    let (reached, released) = (Arc::new(AtomicBool::new(false)), Arc::new(AtomicBool::new(false)));
    let (reach, release) = (reached.clone(), released.clone());
    let server = Scripted::start(move |request| {
        while is_audits(request) && !release.load(SeqCst) {
            reach.store(true, SeqCst);
            sleep(Duration::from_millis(5));
        }
        Answer::json(answer(request))
    });
    let computer = Computer::new();
    let words = audit_of(&computer, &server.model(), &server.model());
    let mut first = start(&computer, &words);
    while !reached.load(SeqCst) && first.try_wait().unwrap().is_none() {
        sleep(Duration::from_millis(5));
    }
    let said = computer.refuses(&borrowed(&words), 1, "audit_running");
    assert!(said.contains("another window or command"), "{said}");
    assert_eq!(computer.json(&["audits"])["audits"][0]["finished_at"], Value::Null);
    released.store(true, SeqCst);
    assert_eq!(result(first)["contrasts"][0]["failed_pairs"], 0);
}

#[test]
fn processes_that_create_one_project_at_once_each_get_their_own_result() {
    let (rig, computer) = (Rig::start(), with_disk());
    let words = |project: &str, seed: &str| {
        [rig.audit(&computer, project), vec!["--seed".into(), seed.into()]].concat()
    };
    let (seeds, all) = (["1", "2", "3"], ["1", "2", "3"].map(|seed| words(PROJECT, seed)));
    let together = all.each_ref().map(|words| start(&computer, words)).map(result);
    for (seed, together) in seeds.into_iter().zip(together) {
        let alone = computer.json(&borrowed(&words(&format!("{seed}.evenhand"), seed)));
        assert_eq!(together["contrasts"], alone["contrasts"]);
    }
}

#[test]
fn no_audit_writes_into_a_damaged_project() {
    let (rig, computer) = (Rig::start(), with_disk());
    let words = rig.audit(&computer, PROJECT);
    computer.json(&borrowed(&words));
    let good = fs::read(computer.path(PROJECT)).unwrap();
    let with_hole = [&good[..good.len() - 16384], &[0; 8192], &good[good.len() - 8192..]].concat();
    let no_header = [&[0; 100], &good[100..]].concat();
    for (bytes, status, code) in [
        (with_hole, 1, "project_damaged"),
        (good[..good.len() - 4096].to_vec(), 1, "project_damaged"),
        (no_header, 2, "not_a_project"),
    ] {
        fs::write(computer.path(PROJECT), &bytes).unwrap();
        computer.refuses(&[&borrowed(&words)[..], &["--again"]].concat(), status, code);
        assert!(fs::read(computer.path(PROJECT)).unwrap() == bytes);
    }
}
