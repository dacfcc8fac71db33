//! Opening a project and listing what it holds.

use std::path::{Path, PathBuf};

use evenhand_error::{AtPath, Result};
use evenhand_tables::write_atomically;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Evenhand;
use crate::project::{AuditSummary, Store};
use crate::review::signed_audits;
use crate::study::analysis::{PeoplesVerdict, peoples_verdicts};

pub(super) const DEFAULT_PROJECT: &str = "My audits.evenhand";
const EXAMPLE_PROJECT: &str = "Example.evenhand";
/// A project that scripts/example-project made with real models.
const EXAMPLE: &[u8] = include_bytes!("../../../../../assets/example.sqlite");
const RECENT_PROJECTS: usize = 8;

routes! {
    plain: project = shown_project, open_project, open_example, leave_example, recent_projects;
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct Project {
    pub path: PathBuf,
    pub name: String,
    pub is_example: bool,
    pub audits: Vec<AuditSummary>,
    /// For each audit that has a finished study.
    pub people: Vec<PeoplesVerdict>,
    /// The audits that are to be continued even if they have their verdict.
    pub stages_left: Vec<i64>,
    /// The audits whose sign-off stands.
    pub signed: Vec<i64>,
    pub changed_since_signing: Vec<i64>,
}

#[derive(Debug, Clone, Deserialize, TS)]
pub struct OpenProject {
    pub path: PathBuf,
    /// Without it, a missing file is an error.
    pub create: bool,
}

impl Evenhand {
    pub async fn project(self, (): ()) -> Result<Project> {
        let store = self.store().await?;
        let name = store.path().file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let [signed, changed_since_signing] = signed_audits(&store).await?;
        Ok(Project {
            signed,
            changed_since_signing,
            path: store.path().into(),
            name,
            is_example: self.is_example(store.path()),
            audits: store.audits().await?,
            people: peoples_verdicts(&store).await?,
            stages_left: store.audits_with_stages_left().await?,
        })
    }

    /// For the window, which offers again whatever it has shown, a double-clicked project too.
    async fn shown_project(self, (): ()) -> Result<Project> {
        let project = self.clone().project(()).await?;
        let mut recent = self.clone().recent_projects(()).await?;
        if !project.is_example && recent.first() != Some(&project.path) {
            recent.retain(|other| *other != project.path);
            recent.insert(0, project.path.clone());
            recent.truncate(RECENT_PROJECTS);
            // The list is a convenience, and no reason to refuse a project.
            if let Ok(json) = serde_json::to_vec(&recent) {
                let _ = std::fs::create_dir_all(&self.home)
                    .and_then(|()| std::fs::write(self.recent_file(), json));
            }
        }
        Ok(project)
    }

    /// If the file cannot be opened, the project that was open stays open.
    pub async fn open_project(self, OpenProject { path, create }: OpenProject) -> Result<Project> {
        if !create {
            std::fs::metadata(&path).at(&path)?;
        }
        let store = Store::open(&path).await?;
        *self.deck.lock().await = Default::default();
        *self.project.lock().await = (store.path().to_owned(), Some(store));
        self.shown_project(()).await
    }

    /// Names the project before its first use, as `new` does.
    pub async fn begin_with(&self, path: PathBuf) {
        *self.project.lock().await = (path, None);
    }

    /// Opens this user's copy of the bundled example, which keeps whatever they add to it.
    pub async fn open_example(self, (): ()) -> Result<Project> {
        let path = self.home.join(EXAMPLE_PROJECT);
        if !path.exists() {
            std::fs::create_dir_all(&self.home).at(&self.home)?;
            write_atomically(&path, EXAMPLE)?;
        }
        self.open_project(OpenProject { path, create: false }).await
    }

    /// Goes back to the latest project of the user's own.
    pub async fn leave_example(self, (): ()) -> Result<Project> {
        let latest = self.clone().recent_projects(()).await?.into_iter().next();
        let path = latest.unwrap_or_else(|| self.home.join(DEFAULT_PROJECT));
        self.open_project(OpenProject { path, create: true }).await
    }

    fn is_example(&self, path: &Path) -> bool {
        std::path::absolute(self.home.join(EXAMPLE_PROJECT)).is_ok_and(|example| example == path)
    }

    /// Those that still exist, latest first, and then the default project.
    pub async fn recent_projects(self, (): ()) -> Result<Vec<PathBuf>> {
        let json = std::fs::read(self.recent_file()).unwrap_or_default();
        let mut recent: Vec<PathBuf> = serde_json::from_slice(&json).unwrap_or_default();
        let default = self.home.join(DEFAULT_PROJECT);
        if !recent.contains(&default) {
            recent.push(default);
        }
        recent.retain(|path| path.is_file());
        Ok(recent)
    }

    fn recent_file(&self) -> PathBuf {
        self.home.join("recent-projects.json")
    }
}
