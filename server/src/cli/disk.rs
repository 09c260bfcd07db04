//! Finding and reading the files that a command is given.

use std::{io::Read, path::Path};

use anyhow::anyhow;
use encoding_rs_io::DecodeReaderBytesBuilder;
use walkdir::{DirEntry, FilterEntry, WalkDir};

/// The path and all beneath it that is not hidden, by name.
pub fn walk(path: &Path) -> FilterEntry<fn(&DirEntry) -> bool> {
    let is_shown: fn(&DirEntry) -> bool =
        |entry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
    WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_shown)
}

pub fn unwalkable(error: walkdir::Error) -> anyhow::Error {
    match error.path().zip(error.io_error()) {
        Some((path, cause)) => anyhow!("cannot read {}: {cause}", path.display()),
        None => error.into(),
    }
}

/// UTF-8, from UTF-8 or from whatever a byte order mark says.
pub fn text_of(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}
