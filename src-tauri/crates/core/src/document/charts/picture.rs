//! A chart as a PNG picture, in the window's typeface.

use evenhand_error::{Error, Result};
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{Options, Tree};

use crate::document::fonts;

/// Large enough to print.
const SCALE: u32 = 3;

pub(crate) fn png_of(svg: &str) -> Result<Vec<u8>> {
    let mut options = Options::default();
    let known = options.fontdb_mut();
    fonts::bundled().into_iter().for_each(|font| known.load_font_data(font.into()));
    known.load_system_fonts();
    let tree = Tree::from_str(svg, &options).map_err(Error::internal)?;
    let size = tree.size().to_int_size();
    let picture = Pixmap::new(size.width() * SCALE, size.height() * SCALE);
    let mut picture = picture.ok_or_else(|| Error::internal("a chart has no size"))?;
    resvg::render(&tree, Transform::from_scale(SCALE as f32, SCALE as f32), &mut picture.as_mut());
    picture.encode_png().map_err(Error::internal)
}
