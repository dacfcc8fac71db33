//! Builds the interface into ui/dist, which the app embeds, so that `cargo build` is the only step.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;
use std::{fs, io};

fn main() -> Result<(), Box<dyn Error>> {
    let root = Path::new(&std::env::var("CARGO_MANIFEST_DIR")?).join("..");
    let mut sources: Vec<PathBuf> =
        ["package-lock.json", "vite.config.ts", "ui/index.html", "icons/icon.svg"]
            .map(|file| root.join(file))
            .into();
    list_sources(&root.join("ui/src"), &mut sources)?;
    list_sources(&root.join("assets/study/packet"), &mut sources)?;
    list_sources(&root.join("docs"), &mut sources)?;
    let built = root.join("ui/dist/index.html");

    // Files are watched one by one, since watching their folder would count the generated types too.
    // A new file matters only once a watched one imports it.
    for source in &sources {
        println!("cargo::rerun-if-changed={}", source.display());
    }
    if sources.iter().any(|source| changed(source) > changed(&built)) {
        if changed(&root.join("package-lock.json"))
            > changed(&root.join("node_modules/.package-lock.json"))
        {
            npm(
                &root,
                &[
                    "ci",
                    "--include=dev",
                    "--ignore-scripts",
                    "--no-audit",
                    "--no-fund",
                    "--loglevel=error",
                ],
            )?;
        }
        npm(&root, &["run", "build"])?;
    }
    tauri_build::build();
    Ok(())
}

fn list_sources(folder: &Path, sources: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            list_sources(&path, sources)?;
        } else if !path.ends_with("bindings.ts") {
            sources.push(path);
        }
    }
    Ok(())
}

/// `None`, which is older than any time, for a file that is missing.
fn changed(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|file| file.modified()).ok()
}

fn npm(root: &Path, arguments: &[&str]) -> Result<(), String> {
    let program = if cfg!(windows) { "npm.cmd" } else { "npm" };
    // Cargo reads this script's standard output as instructions.
    match Command::new(program).args(arguments).current_dir(root).stdout(io::stderr()).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(_) => Err(format!("`npm {}` failed; its messages are above.", arguments.join(" "))),
        Err(cause) => Err(format!("npm could not be run ({cause}). Install Node 20.19 or later.")),
    }
}
