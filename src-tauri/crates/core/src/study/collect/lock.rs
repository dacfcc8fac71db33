//! The file that says that rating is on.
//!
//! It lies in Evenhand's own folder, not in the project, so that it holds after
//! a restart whichever project opens first. It keeps raters out of the app's other
//! screens; it is no defence against someone who can use the computer's files.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use evenhand_error::{AtPath, Error, Result};
use evenhand_tables::write_atomically;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::base::{hash, to_json};
use crate::project::Store;
use crate::study::Study;

const FILE: &str = "rating-lock.json";
const VERSION: u32 = 1;
const SHORTEST_PIN: usize = 4;
const WAY_OUT: &str =
    "close Evenhand and run `evenhand study unlock` in a terminal. No answer is lost.";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Lock {
    version: u32,
    pub project: PathBuf,
    pub study: i64,
    heading: String,
    salt: String,
    pin_hash: Option<String>,
    rater: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct RatingState {
    pub study: i64,
    pub heading: String,
    /// False for a quick study, which `end_rating` leaves with no PIN.
    pub needs_pin: bool,
    /// The rater who is at the screen: join with this code and carry on. `None` between raters.
    pub rater: Option<String>,
}

impl Lock {
    pub fn new(store: &Store, study: &Study, pin: Option<&str>) -> Result<Self> {
        if pin.is_some_and(|pin| pin.trim().chars().count() < SHORTEST_PIN) {
            return Err(Error::input(
                "pin_short",
                "The PIN needs at least four characters.",
                "Choose one that raters will not guess, and note it down.",
            ));
        }
        let salt = hex::encode(rand::random::<[u8; 16]>());
        Ok(Self {
            version: VERSION,
            project: store.path().into(),
            study: study.id,
            heading: study.wording.heading.clone(),
            pin_hash: pin.map(|pin| pin_hash(&salt, pin)),
            salt,
            rater: None,
        })
    }

    /// A lock that cannot be read is an error, and so still locks.
    pub fn read(home: &Path) -> Result<Option<Self>> {
        let path = home.join(FILE);
        let json = match std::fs::read(&path) {
            Err(cause)
                if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                return Ok(None);
            }
            json => json.at(&path)?,
        };
        let lock = serde_json::from_slice(&json).ok().filter(|lock: &Self| lock.version <= VERSION);
        lock.map(Some).ok_or_else(|| {
            Error::failure(
                "rating_lock_unreadable",
                "Rating is on, but its lock is damaged or was made by a newer version of Evenhand.",
                format!("The facilitator can {WAY_OUT}"),
            )
        })
    }

    pub fn save(self, home: &Path) -> Result<RatingState> {
        std::fs::create_dir_all(home).at(home)?;
        write_atomically(home.join(FILE), to_json(&self)?)?;
        Ok(self.state())
    }

    /// Whether there was one.
    pub fn remove(home: &Path) -> Result<bool> {
        let path = home.join(FILE);
        match std::fs::remove_file(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(false),
            removed => removed.at(&path).map(|()| true),
        }
    }

    pub fn with_rater(self, rater: Option<String>) -> Self {
        Self { rater, ..self }
    }

    pub fn state(&self) -> RatingState {
        let Self { study, heading, pin_hash, rater, .. } = self.clone();
        RatingState { study, heading, needs_pin: pin_hash.is_some(), rater }
    }

    pub fn check(&self, pin: Option<&str>) -> Result<()> {
        if self.pin_hash.is_none() || self.pin_hash == pin.map(|pin| pin_hash(&self.salt, pin)) {
            return Ok(());
        }
        // The way out is in the facilitator's guide, and not on a screen that raters see.
        Err(Error::input(
            "wrong_pin",
            "That is not the PIN.",
            "Try again. If it is forgotten, the facilitator's guide says what to do. It is under Help on any other computer with Evenhand.",
        ))
    }
}

fn pin_hash(salt: &str, pin: &str) -> String {
    hex::encode(hash(&[salt.as_bytes(), pin.trim().as_bytes()]))
}
