//! All that Typst can reach: the template, one report and the fonts. It reads no other file.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use evenhand_error::Result;
use serde_json::Value;
use typst::diag::FileResult;
use typst::foundations::{Bytes, Datetime, Duration};
use typst::syntax::{FileId, Source};
use typst::text::{Font, FontBook, FontVariant, is_default_ignorable};
use typst::utils::LazyHash;
use typst::{Library, LibraryExt, World};
use typst_kit::fonts::{FontStore, system};

use crate::base::to_json;
use crate::document::fonts;

static LIBRARY: LazyLock<LazyHash<Library>> = LazyLock::new(|| LazyHash::new(Library::default()));
static TEMPLATE: LazyLock<Source> = LazyLock::new(|| Source::detached(include_str!("report.typ")));
static BUNDLED: LazyLock<FontStore> = LazyLock::new(bundled);
/// Reading this computer's fonts is slow, so it waits for a letter that the bundled ones lack.
static ALL: LazyLock<FontStore> = LazyLock::new(|| {
    let mut store = bundled();
    store.extend(system());
    store
});

fn bundled() -> FontStore {
    let fonts = fonts::bundled().into_iter().filter_map(|file| Font::new(Bytes::new(file), 0));
    let mut store = FontStore::new();
    store.extend(fonts.map(|font| (font.clone(), font.info().clone())));
    store
}

pub(super) struct ReportWorld {
    data: Bytes,
    fonts: &'static FontStore,
}

impl ReportWorld {
    pub fn new(mut data: Value) -> Result<Self> {
        let is_drawn =
            |it: &char| !(it.is_ascii() || it.is_whitespace() || is_default_ignorable(*it));
        let letters: BTreeSet<char> = to_json(&data)?.chars().filter(is_drawn).collect();
        let lacks_one = |store: &FontStore| {
            let font = |it: &char| {
                store.book().select_fallback(None, FontVariant::default(), &it.to_string())
            };
            letters.iter().any(|letter| font(letter).is_none())
        };
        let fonts: &FontStore = if lacks_one(&BUNDLED) { &ALL } else { &BUNDLED };
        data["lacks_letters"] = lacks_one(fonts).into();
        Ok(Self { data: Bytes::from_string(to_json(&data)?), fonts })
    }
}

impl World for ReportWorld {
    fn library(&self) -> &LazyHash<Library> {
        &LIBRARY
    }

    fn book(&self) -> &LazyHash<FontBook> {
        self.fonts.book()
    }

    fn main(&self) -> FileId {
        TEMPLATE.id()
    }

    fn source(&self, _: FileId) -> FileResult<Source> {
        Ok(TEMPLATE.clone())
    }

    fn file(&self, _: FileId) -> FileResult<Bytes> {
        Ok(self.data.clone())
    }

    fn font(&self, index: usize) -> Option<Font> {
        self.fonts.font(index)
    }

    fn today(&self, _: Option<Duration>) -> Option<Datetime> {
        None
    }
}
