//! Editing in place.

mod corrections;
mod editor;
mod form;
mod picker;
mod values;

pub use corrections::{CorrectionDialog, Corrections, Request};
pub use editor::{Drafts, Editor, Section};
pub use picker::NodePicker;
pub use values::{LabelBadge, label_glyph, plain};
