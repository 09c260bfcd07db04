use std::{borrow::Borrow, fmt, ops::Deref, sync::Arc};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Text that is cheap to copy into an answer.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
#[schema(value_type = String)]
pub struct Text(Arc<str>);

impl Text {
    /// Brings texts into the processor's cache. The reads of this short loop wait for memory together, where cloning or
    /// writing the texts would wait for one at a time.
    pub fn read_ahead<'a>(texts: impl IntoIterator<Item = &'a Self>) {
        let texts = Vec::from_iter(texts.into_iter().map(|text| text.as_bytes()));
        let ends = texts.iter().map(|text| text.first().unwrap_or(&0) ^ text.last().unwrap_or(&0));
        std::hint::black_box(ends.fold(0, |all, byte| all ^ byte));
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for Text {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self(text.into())
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self)
    }
}
