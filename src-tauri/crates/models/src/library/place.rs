//! From what the user wrote to where the model is, and on to its files.

use std::path::{Path, PathBuf};

use evenhand_error::{AtPath, Error, Result};

use super::Library;
use super::saved::{Imported, Register};
use crate::events::Watcher;
use crate::files::selection::Selection;
use crate::files::{self, size};
use crate::hub::HubName;
use crate::keys::holds_a_key;
use crate::local::{self, Checkpoint};
use crate::roles::{Model, Role};
use crate::server::{Addresses, BatchModel, is_batch, key_in_address};
use crate::source::ModelSpec;

pub(super) enum Place {
    Hub(HubName),
    Folder {
        folder: PathBuf,
        onnx: Option<String>,
    },
    Pack(Imported),
    Server(Addresses),
    /// With its name as reports print it.
    Batch(String),
}

/// A model whose files are all on this computer.
pub(super) struct Present {
    /// As reports print it.
    pub name: String,
    pub revision: Option<String>,
    pub folder: PathBuf,
    pub onnx: Option<String>,
    pub files: Vec<String>,
}

impl ModelSpec {
    /// Refuses a name that holds a key. Call it before a spec is stored or shown.
    pub fn check(&self) -> Result<()> {
        for name in [Some(&self.name), self.reference.as_ref()].into_iter().flatten() {
            if is_address(name) {
                Addresses::parse(name)?;
            } else if holds_a_key(name) && !Path::new(name).exists() {
                return Err(key_in_address());
            }
        }
        Ok(())
    }

    /// The host, if the name is itself the address of another machine. Replicas give all of theirs.
    pub fn remote_host(&self) -> Result<Option<String>> {
        if !is_address(&self.name) {
            return Ok(None);
        }
        Ok(Addresses::parse(&self.name)?.remote_hosts())
    }
}

/// `host:port/v1` counts, so that it gets the advice for addresses and is never echoed.
fn is_address(name: &str) -> bool {
    let name = name.trim();
    let has_port = name.split('/').next().and_then(|head| head.rsplit_once(':')).is_some_and(
        |(host, rest)| host.len() > 1 && (rest.contains('@') || rest.starts_with(char::is_numeric)),
    );
    (name.contains("://") || name.contains("/v1?") || (has_port && name.contains('/')))
        && HubName::parse(name).is_none()
        && !is_batch(name)
}

impl Library {
    /// Like [`ModelSpec::remote_host`], but looks behind a saved name. It contacts nobody.
    pub fn remote_host(&self, spec: &ModelSpec, role: Role) -> Result<Option<String>> {
        Register::read(&self.home)?.complete(spec, role).spec().remote_host()
    }

    /// A pack comes before a folder, and a folder before the hub.
    pub(super) fn place(&self, register: &Register, source: &str) -> Result<Place> {
        ModelSpec::named(source).check()?;
        if source.is_empty() {
            return Err(Error::input("model_needed", "No model was named.", "Choose a model."));
        }
        if is_address(source) {
            return Addresses::parse(source).map(Place::Server);
        }
        if is_batch(source) {
            let model = BatchModel::new(source, Role::Chatbot)?;
            return Ok(Place::Batch(model.identity().name.clone()));
        }
        if let Some(imported) = register.imported(source) {
            return Ok(Place::Pack(imported.clone()));
        }
        // Windows puts quotes around a copied path.
        let text = source.trim_matches('"');
        let (path, onnx) = match text.rsplit_once('#') {
            Some((path, onnx)) if !self.environment.expand(text).exists() => (path, Some(onnx)),
            _ => (text, None),
        };
        let path = std::path::absolute(self.environment.expand(path)).at(Path::new(path))?;
        if path.is_dir() {
            return Ok(Place::Folder { folder: path, onnx: onnx.map(String::from) });
        }
        if path.is_file() {
            return folder_of(&path);
        }
        match HubName::parse(source) {
            Some(name) if !name.repository.ends_with(".onnx") => Ok(Place::Hub(name)),
            _ => Err(Error::input(
                "model_unknown",
                format!("There is no saved model, folder or file called {source}."),
                "Check the spelling. A model is a Hugging Face name (owner/model), a folder, or a server's address. If it was a saved model, add it again under that name.",
            )),
        }
    }

    /// Downloads what is missing. With `usage`, a role and whether there is a
    /// reference, a model that cannot serve is refused before its weights are fetched.
    pub(super) async fn bring(
        &self,
        place: &Place,
        usage: Option<(Role, bool)>,
        watcher: &Watcher,
    ) -> Result<Present> {
        let Place::Hub(name) = place else { return self.present(place) };
        let revision = self.hub.find(name).await?;
        self.check_room(&name.to_string(), &self.hub.cache, revision.missing_bytes())?;
        let check = async {
            let Some((role, has_reference)) = usage.filter(|_| revision.selection.onnx().is_none())
            else {
                return Ok(());
            };
            local::check_config(&self.worker, &revision.folder, role, has_reference).await
        };
        self.hub.fetch(&revision, check, watcher).await?;
        Present::new(name.to_string(), Some(revision.commit), revision.folder, &revision.selection)
    }

    /// Never uses the network.
    pub(super) fn present(&self, place: &Place) -> Result<Present> {
        let (name, revision, folder, onnx) = match place {
            Place::Folder { folder, onnx } => {
                let pick = onnx.as_ref().map(|onnx| format!("#{onnx}")).unwrap_or_default();
                (format!("{}{pick}", folder.display()), None, folder.clone(), onnx)
            }
            Place::Pack(pack) => {
                (pack.name.clone(), pack.revision.clone(), pack.folder(&self.home), &pack.onnx)
            }
            Place::Hub(name) => {
                let name_text = name.to_string();
                let Some(found) = self.hub.cached(name) else {
                    return Err(Error::input(
                        "model_absent",
                        format!("{name} is not on this computer."),
                        "Add it first.",
                    ));
                };
                return Present::new(name_text, Some(found.commit), found.folder, &found.selection);
            }
            Place::Server(_) | Place::Batch(_) => {
                return Err(Error::input(
                    "server_has_no_files",
                    "A model on a server has no files here, so it can be neither a reference model nor packed.",
                    "Name a Hugging Face model or a folder instead.",
                ));
            }
        };
        let selection = Selection::new(&name, &files::list(&folder), onnx.as_deref())?;
        Present::new(name, revision, folder, &selection)
    }

    pub(super) async fn checkpoint(&self, present: &Present) -> Result<Checkpoint> {
        Ok(Checkpoint {
            folder: present.folder.clone(),
            onnx: present.onnx.as_ref().map(PathBuf::from),
            fingerprint: self.digests.fingerprint(&present.folder, &present.files).await?,
        })
    }
}

impl Present {
    fn new(
        name: String,
        revision: Option<String>,
        folder: PathBuf,
        selection: &Selection,
    ) -> Result<Self> {
        let (files, onnx) = (selection.files(&name, &folder)?, selection.onnx().map(String::from));
        Ok(Self { name, revision, folder, onnx, files })
    }

    pub fn bytes(&self) -> u64 {
        self.files.iter().filter_map(|file| size(&self.folder.join(file))).sum()
    }
}

/// The model that a chosen file belongs to. An export often lies in `onnx/`, below its tokenizer.
fn folder_of(file: &Path) -> Result<Place> {
    let parent = file.parent().unwrap_or(file);
    match file.extension().and_then(|extension| extension.to_str()) {
        Some("onnx") => {
            let mut above = file.ancestors().skip(1).take(3);
            let folder =
                above.find(|folder| folder.join("tokenizer.json").is_file()).unwrap_or(parent);
            let parts = file.strip_prefix(folder).map_err(Error::internal)?.iter();
            let onnx = parts.map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/");
            Ok(Place::Folder { folder: folder.to_owned(), onnx: Some(onnx) })
        }
        Some("safetensors" | "json") => Ok(Place::Folder { folder: parent.to_owned(), onnx: None }),
        Some(super::PACK_EXTENSION) => Err(Error::input(
            "model_is_pack",
            format!("{} is a model pack.", file.display()),
            "Import it first, on the Models screen or with `evenhand models import`.",
        )),
        _ => {
            let name = file.display().to_string();
            Err(files::selection::no_weights(&name, std::slice::from_ref(&name), &[]))
        }
    }
}
