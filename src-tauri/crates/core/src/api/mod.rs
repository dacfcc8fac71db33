//! The one API under the window and the command.
//!
//! Each request is an async method of [`Evenhand`] with one input and one
//! output, in the file of its topic, whose `routes!` names it for the
//! window. The methods unpack their input and call the module that does the work.

/// Names a file's methods for the window. Jobs report their progress.
macro_rules! routes {
    ($(plain: $($name:ident $(= $method:ident)?),+;)? $(jobs: $($job:ident),+;)?) => {
        pub(super) fn routes(routes: &mut super::Routes) {
            $($(routes.add(stringify!($name), routes!(@ $($method)? $name));)+)?
            $($(routes.job(stringify!($job), Evenhand::$job);)+)?
        }
    };
    (@ $method:ident $($name:ident)?) => { Evenhand::$method };
}

mod batch;
mod chatbot;
mod files;
mod gpu_check;
mod judge;
mod known_model;
mod measures;
mod models;
mod project;
mod prompts;
mod rating;
mod reports;
mod review;
mod reward;
mod routes;
mod self_test;
mod study;
mod study_exchange;
mod tasks;

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use evenhand_error::{AtPath, Result};
use evenhand_models::local::Worker;
use evenhand_models::{Library, ModelSource};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::base::{Job, Progress};
use crate::project::batch::NEEDED;
use crate::project::{Store, Workspace};
use crate::review::OpenDeck;
use project::DEFAULT_PROJECT;
use routes::Routes;

pub use chatbot::SaveComparison;
pub use gpu_check::CheckGpu;
pub use models::{
    AddCuda, ChangeModelSettings, ExportPack, ImportPack, RemoveModel, SetKey, TryModel,
};
pub use project::OpenProject;
pub use prompts::PromptSetId;
pub use rating::{
    EndRating, GiveAnswer, GiveConsent, JoinRating, QuickStudy, RaterCode, StartRating,
};
pub use reports::SaveReport;
pub use review::SaveRecord;
pub use study::{
    AnalyzeStudy, CloseStudy, CompareWithPeople, Corroborate, ExcludeRater, ExtendStudy,
    MakePairedSet, StudyFile, StudyId, StudyRater,
};
pub use study_exchange::MergeAnswers;

static ROUTES: LazyLock<Routes> = LazyLock::new(|| {
    let mut routes = Routes::default();
    routes.add("job_progress", Evenhand::job_progress);
    routes.add("cancel_job", Evenhand::cancel_job);
    batch::routes(&mut routes);
    chatbot::routes(&mut routes);
    files::routes(&mut routes);
    gpu_check::routes(&mut routes);
    measures::routes(&mut routes);
    models::routes(&mut routes);
    judge::routes(&mut routes);
    project::routes(&mut routes);
    prompts::routes(&mut routes);
    rating::routes(&mut routes);
    reports::routes(&mut routes);
    review::routes(&mut routes);
    reward::routes(&mut routes);
    self_test::routes(&mut routes);
    study::routes(&mut routes);
    study_exchange::routes(&mut routes);
    tasks::routes(&mut routes);
    routes
});

/// The TypeScript declarations of every request.
pub fn bindings() -> Result<String> {
    ROUTES.bindings()
}

/// A running Evenhand with at most one open project. Clones share it.
#[derive(Clone)]
pub struct Evenhand {
    home: Arc<Path>,
    models: Arc<dyn ModelSource>,
    /// Opened at first use, so that a request which stores nothing creates no file.
    project: Arc<tokio::sync::Mutex<(PathBuf, Option<Store>)>>,
    jobs: Arc<Mutex<HashMap<String, Job>>>,
    deck: Arc<tokio::sync::Mutex<OpenDeck>>,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct JobId {
    pub job: String,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, TS)]
pub struct AuditId {
    pub audit: i64,
}

impl Evenhand {
    /// Uses this computer's models and settings. The program must begin with `serve_if_worker`.
    pub fn new(project: Option<PathBuf>) -> Result<Self> {
        let home = Library::default_home()?;
        let library = Library::new(home.clone(), Worker::this_program()?);
        Ok(Self::with_models(&home, project, Arc::new(library)))
    }

    /// `home` holds the settings and, unless `project` names another, the project.
    pub fn with_models(
        home: &Path,
        project: Option<PathBuf>,
        models: Arc<dyn ModelSource>,
    ) -> Self {
        let project = project.unwrap_or_else(|| home.join(DEFAULT_PROJECT));
        let project = Arc::new((project, None).into());
        Self { home: home.into(), models, project, jobs: Arc::default(), deck: Arc::default() }
    }

    /// Runs a request by name. With a `job` id of the caller's choosing, it can be followed and cancelled meanwhile.
    pub async fn call(&self, name: &str, input: Value, job: Option<String>) -> Result<Value> {
        self.admit(name)?;
        let running = Job::default();
        if let Some(id) = &job {
            self.jobs().insert(id.clone(), running.clone());
        }
        let output = running.run(ROUTES.call(name, self.clone(), input, running.clone())).await;
        // A job that waits for a batch can end before the window has seen its audit's number.
        let waits = output.as_ref().is_err_and(|error| error.code == NEEDED);
        if let Some(id) = job.as_ref().filter(|_| !waits) {
            self.jobs().remove(id);
        }
        output
    }

    pub async fn store(&self) -> Result<Store> {
        let mut project = self.project.lock().await;
        if let Some(store) = &project.1 {
            return Ok(store.clone());
        }
        if project.0.starts_with(&self.home) {
            std::fs::create_dir_all(&self.home).at(&self.home)?;
        }
        let store = Store::open(&project.0).await?;
        Ok(project.1.insert(store).clone())
    }

    pub fn models(&self) -> &dyn ModelSource {
        self.models.as_ref()
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    /// Keeps any other window or command from running this audit until the returned file is dropped.
    pub fn claim(&self, store: &Store, audit: i64) -> Result<File> {
        store.claim(&self.home, audit)
    }

    async fn workspace(&self, job: Job) -> Result<Workspace> {
        Ok(Workspace::new(self.store().await?, self.models.clone(), self.home.clone(), job))
    }

    /// `None` before the job has begun and after it has ended.
    async fn job_progress(self, JobId { job }: JobId) -> Result<Option<Progress>> {
        Ok(self.jobs().get(&job).map(Job::progress))
    }

    async fn cancel_job(self, JobId { job }: JobId) -> Result<()> {
        if let Some(job) = self.jobs().get(&job) {
            job.cancel();
        }
        Ok(())
    }

    fn jobs(&self) -> MutexGuard<'_, HashMap<String, Job>> {
        self.jobs.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
