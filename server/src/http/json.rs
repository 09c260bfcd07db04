//! Writes the answers that can run to many megabytes. Serde escapes every key and value a byte at a time, which would
//! take longer than finding them.

use std::convert::Infallible;

use axum::{
    body::Body,
    http::header,
    response::{IntoResponse, Response},
};
use serde::Serialize;
use serde_json::value::RawValue;
use tokio::sync::mpsc::{self, UnboundedSender};

/// More items take long enough to write that other requests would notice.
const ITEMS_IN_PLACE: usize = 2_000;
const BYTES_AN_ITEM: usize = 512;
/// Small enough to stay in the cache until it is sent.
const CHUNK_BYTES: usize = 128 << 10;

#[derive(Default)]
pub struct Writer {
    json: Vec<u8>,
    /// Unbounded, so that a slow reader holds no thread.
    chunks: Option<UnboundedSender<Vec<u8>>>,
}

/// An answer that lists about this many items. A long one is sent while it is being written.
pub fn answer<T: Send + 'static>(value: T, items: usize, write: fn(&mut Writer, &T)) -> Response {
    let body = if items <= ITEMS_IN_PLACE {
        let mut writer = Writer { json: Vec::with_capacity((items + 1) * BYTES_AN_ITEM), chunks: None };
        write(&mut writer, &value);
        Body::from(writer.json)
    } else {
        let (chunks, mut written) = mpsc::unbounded_channel();
        tokio::task::spawn_blocking(move || {
            let mut writer = Writer { json: Vec::new(), chunks: Some(chunks) };
            write(&mut writer, &value);
            writer.send(0);
        });
        let chunks = futures_util::stream::poll_fn(move |task| {
            written.poll_recv(task).map(|chunk| chunk.map(Ok::<_, Infallible>))
        });
        Body::from_stream(chunks)
    };
    ([(header::CONTENT_TYPE, "application/json")], body).into_response()
}

/// For a part of a larger answer.
pub fn part(write: impl FnOnce(&mut Writer)) -> Box<RawValue> {
    let mut writer = Writer::default();
    write(&mut writer);
    serde_json::from_slice(&writer.json).expect("what was written is JSON")
}

impl Writer {
    /// What is JSON already, or its punctuation.
    pub fn raw(&mut self, json: &str) -> &mut Self {
        self.json.extend_from_slice(json.as_bytes());
        self
    }

    pub fn text(&mut self, text: &str) -> &mut Self {
        json_escape_simd::escape_into(text, &mut self.json);
        self
    }

    pub fn text_or_null(&mut self, text: Option<&str>) -> &mut Self {
        match text {
            Some(text) => self.text(text),
            None => self.raw("null"),
        }
    }

    pub fn value(&mut self, value: &impl Serialize) -> &mut Self {
        serde_json::to_writer(&mut self.json, value).expect("our own types are JSON");
        self
    }

    /// A member that is left out when it has no value. `key` has its comma, quotes and colon.
    pub fn optional(&mut self, key: &str, value: &Option<impl Serialize>) -> &mut Self {
        match value {
            Some(value) => self.raw(key).value(value),
            None => self,
        }
    }

    pub fn list<T>(&mut self, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) -> &mut Self {
        self.raw("[");
        for (place, item) in items.into_iter().enumerate() {
            write(if place > 0 { self.raw(",") } else { self }, item);
            if self.json.len() >= CHUNK_BYTES {
                self.send(2 * CHUNK_BYTES);
            }
        }
        self.raw("]")
    }

    fn send(&mut self, room: usize) {
        if let Some(chunks) = &self.chunks {
            // A reader may hang up.
            let _ = chunks.send(std::mem::replace(&mut self.json, Vec::with_capacity(room)));
        }
    }
}
