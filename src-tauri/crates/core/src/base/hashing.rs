//! Hashes, and the seeds that are drawn from them.

use sha2::{Digest, Sha256};

pub fn seed_from(hash: &Hash) -> u64 {
    u64::from_le_bytes(std::array::from_fn(|index| hash[index]))
}

pub type Hash = [u8; 32];

/// Hashes the parts so that no two lists of parts run together.
pub fn hash(parts: &[&[u8]]) -> Hash {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hasher.finalize().into()
}

/// The SHA-256 of texts that each end in a zero byte, which any program can work out again.
#[derive(Default)]
pub(crate) struct TextsHash(Sha256);

impl TextsHash {
    pub fn add(&mut self, text: &str) {
        self.0.update(text);
        self.0.update([0]);
    }

    pub fn finish(self) -> Hash {
        self.0.finalize().into()
    }

    pub fn of<'a>(texts: impl IntoIterator<Item = &'a String>) -> String {
        let mut all = Self::default();
        texts.into_iter().for_each(|text| all.add(text));
        hex::encode(all.finish())
    }
}
