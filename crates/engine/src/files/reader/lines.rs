//! The lines of a text file, whichever way they end.

use std::{
    borrow::Cow,
    fs::File,
    io::{BufRead, BufReader},
    path::Path,
};

use catchment_catalog::fault;
use catchment_model::{Error, Result, limits::FILE_ROW_BYTES};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use super::rows::{quoted, too_long};

const GZIP: &[u8] = b"\x1f\x8b";

#[derive(Clone, Copy)]
pub struct TextFile<'a> {
    path: &'a Path,
    /// None for UTF-8, which is checked instead of mended.
    encoding: Option<&'static Encoding>,
}

pub struct Lines {
    input: BufReader<DecodeReaderBytes<BufReader<File>, Vec<u8>>>,
    bytes: Vec<u8>,
    number: u64,
}

pub struct Line<'a> {
    pub number: u64,
    /// Without its end.
    pub text: Cow<'a, str>,
    pub is_garbled: bool,
}

impl<'a> TextFile<'a> {
    pub fn new(path: &'a Path, encoding: Option<&str>) -> Result<Self> {
        let named = |label: &str| {
            Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
                Error::Invalid(format!("encoding: {} is not one such as windows-1252 or utf-16le", quoted(label)))
            })
        };
        Ok(Self { path, encoding: encoding.map(named).transpose()?.filter(|&encoding| encoding != UTF_8) })
    }

    pub fn lines(self) -> Result<Lines> {
        let mut file = BufReader::new(File::open(self.path).map_err(fault::internal)?);
        if file.fill_buf().map_err(fault::internal)?.starts_with(GZIP) {
            return Err(Error::Invalid("the file is compressed with gzip; unpack it first".into()));
        }
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(self.encoding).bom_override(true).strip_bom(true).utf8_passthru(true);
        Ok(Lines { input: BufReader::with_capacity(256 << 10, decoder.build(file)), bytes: Vec::new(), number: 0 })
    }
}

impl Lines {
    pub fn next(&mut self) -> Result<Option<Line<'_>>> {
        self.number += 1;
        if !self.read_line()? {
            return Ok(None);
        }
        let text = str::from_utf8(&self.bytes).map_or_else(|_| String::from_utf8_lossy(&self.bytes), Cow::Borrowed);
        Ok(Some(Line { number: self.number, is_garbled: matches!(text, Cow::Owned(_)), text }))
    }

    /// Says whether there was one.
    fn read_line(&mut self) -> Result<bool> {
        self.bytes.clear();
        loop {
            let waiting = self.input.fill_buf().map_err(fault::internal)?;
            if waiting.is_empty() {
                return Ok(!self.bytes.is_empty());
            }
            let length = memchr::memchr2(b'\n', b'\r', waiting).unwrap_or(waiting.len());
            let end = waiting.get(length).copied();
            self.bytes.extend_from_slice(&waiting[..length]);
            self.input.consume(length + usize::from(end.is_some()));
            if self.bytes.len() > FILE_ROW_BYTES {
                return Err(too_long(self.number));
            }
            if end == Some(b'\r') && self.input.fill_buf().map_err(fault::internal)?.starts_with(b"\n") {
                self.input.consume(1);
            }
            if end.is_some() {
                return Ok(true);
            }
        }
    }
}
