//! The two things that the window does with files for every screen: previewing a table and saving a chart.

use std::path::PathBuf;

use evenhand_error::{Error, Result};
use evenhand_tables::{Preview, Source, preview, write_atomically};
use serde::Deserialize;
use ts_rs::TS;

use super::Evenhand;
use crate::document::charts::png_of;
use crate::inputs::{ColumnsPreview, PreviewColumns};

routes! { plain: preview_table, preview_columns, save_picture, save_chart; }

#[derive(Debug, Clone, Deserialize, TS)]
pub struct PreviewTable {
    pub source: Source,
    /// Headers that such a table usually has, which help to find its header row.
    pub headers: Vec<String>,
    pub rows: usize,
}

#[derive(Debug, Clone, Deserialize, TS)]
pub struct SavePicture {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

#[derive(Debug, Clone, Deserialize, TS)]
pub struct SaveChart {
    /// .png or .svg.
    pub path: PathBuf,
    pub svg: String,
}

impl Evenhand {
    pub async fn save_chart(self, SaveChart { path, svg }: SaveChart) -> Result<()> {
        let is_png = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("png"));
        let draw = move || if is_png { png_of(&svg) } else { Ok(svg.into_bytes()) };
        let bytes = tokio::task::spawn_blocking(draw).await.map_err(Error::internal)??;
        self.save_picture(SavePicture { path, bytes }).await
    }

    pub async fn preview_table(self, input: PreviewTable) -> Result<Preview> {
        let read = move || {
            let headers: Vec<&str> = input.headers.iter().map(String::as_str).collect();
            preview(&input.source, &headers, input.rows)
        };
        tokio::task::spawn_blocking(read).await.map_err(Error::internal)?
    }

    pub async fn preview_columns(self, input: PreviewColumns) -> Result<ColumnsPreview> {
        tokio::task::spawn_blocking(move || input.run()).await.map_err(Error::internal)?
    }

    pub async fn save_picture(self, SavePicture { path, bytes }: SavePicture) -> Result<()> {
        let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
        if ending != "png" && ending != "svg" {
            return Err(Error::input(
                "picture_format",
                format!("Evenhand cannot save a chart as {}.", path.display()),
                "Choose a name that ends in .png or .svg.",
            ));
        }
        write_atomically(&path, &bytes)
    }
}
