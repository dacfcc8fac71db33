//! The bundled typefaces.

use damascene_fonts_inter::{INTER_VARIABLE, INTER_VARIABLE_ITALIC};

/// Inter is the window's. DejaVu has Arabic, Hebrew and many signs that Inter lacks.
pub(super) fn bundled() -> [&'static [u8]; 5] {
    [
        INTER_VARIABLE,
        INTER_VARIABLE_ITALIC,
        dejavu::sans::regular(),
        dejavu::sans::bold(),
        dejavu::sans_mono::regular(),
    ]
}
