//! The parts of OTLP's messages that bear on lineage, in protobuf and in JSON.
//!
//! Spans are decoded one at a time, so that an export takes little more memory than its own bytes.

use catchment_model::{Error, Result};
use prost::{Message, bytes::Bytes};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, value::RawValue};

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Protobuf,
    Json,
}

#[derive(Message)]
struct Request {
    #[prost(bytes = "bytes", repeated, tag = 1)]
    resource_spans: Vec<Bytes>,
}

#[derive(Message)]
struct ResourceSpans {
    #[prost(message, optional, tag = 1)]
    resource: Option<Resource>,
    #[prost(message, repeated, tag = 2)]
    scope_spans: Vec<ScopeSpans>,
}

#[derive(Message)]
struct ScopeSpans {
    #[prost(bytes = "bytes", repeated, tag = 2)]
    spans: Vec<Bytes>,
}

/// Any of those three, as JSON.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope<'a> {
    resource: Option<Resource>,
    #[serde(borrow, rename = "resourceSpans", alias = "scopeSpans", alias = "spans")]
    contents: Option<Vec<&'a RawValue>>,
}

#[derive(Message, Deserialize)]
#[serde(default)]
struct Resource {
    #[prost(message, repeated, tag = 1)]
    attributes: Vec<KeyValue>,
}

#[derive(Message, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Span {
    #[prost(bytes = "vec", tag = 1)]
    #[serde(deserialize_with = "hexadecimal")]
    pub trace_id: Vec<u8>,
    #[prost(bytes = "vec", tag = 2)]
    #[serde(deserialize_with = "hexadecimal")]
    pub span_id: Vec<u8>,
    #[prost(bytes = "vec", tag = 4)]
    #[serde(deserialize_with = "hexadecimal")]
    pub parent_span_id: Vec<u8>,
    #[prost(int32, tag = 6)]
    pub kind: i32,
    #[prost(message, repeated, tag = 9)]
    pub attributes: Vec<KeyValue>,
    #[prost(message, optional, tag = 15)]
    status: Option<SpanStatus>,
}

#[derive(Message, Deserialize)]
#[serde(default)]
struct SpanStatus {
    #[prost(int32, tag = 3)]
    code: i32,
}

#[derive(Message, Deserialize)]
#[serde(default)]
pub struct KeyValue {
    #[prost(string, tag = 1)]
    pub key: String,
    #[prost(message, optional, tag = 2)]
    pub value: Option<AnyValue>,
}

#[derive(Message, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AnyValue {
    #[prost(string, optional, tag = 1)]
    pub string_value: Option<String>,
    #[prost(bool, optional, tag = 2)]
    pub bool_value: Option<bool>,
    #[prost(int64, optional, tag = 3)]
    #[serde(deserialize_with = "number_or_text")]
    pub int_value: Option<i64>,
}

#[derive(Message, Serialize)]
#[serde(rename_all = "camelCase")]
struct Reply {
    #[prost(message, optional, tag = 1)]
    #[serde(skip_serializing_if = "Option::is_none")]
    partial_success: Option<PartialSuccess>,
}

#[derive(Message, Serialize)]
#[serde(rename_all = "camelCase")]
struct PartialSuccess {
    #[prost(int64, tag = 1)]
    rejected_spans: i64,
    #[prost(string, tag = 2)]
    error_message: String,
}

#[derive(Message, Serialize)]
struct Status {
    #[prost(string, tag = 2)]
    message: String,
}

impl Span {
    pub const SERVER: i32 = 2;
    pub const CLIENT: i32 = 3;
    pub const PRODUCER: i32 = 4;
    pub const CONSUMER: i32 = 5;

    pub fn has_failed(&self) -> bool {
        self.status.as_ref().is_some_and(|status| status.code == 2)
    }
}

impl Encoding {
    pub fn media_type(self) -> &'static str {
        match self {
            Self::Protobuf => "application/x-protobuf",
            Self::Json => "application/json",
        }
    }

    /// The answer to an export, with how many of its spans were rejected and why, if any were.
    pub fn reply(self, rejected: Option<(u64, String)>) -> Vec<u8> {
        let partly = |(spans, error_message)| PartialSuccess { rejected_spans: spans as i64, error_message };
        self.encode(&Reply { partial_success: rejected.map(partly) })
    }

    pub fn refusal(self, message: String) -> Vec<u8> {
        self.encode(&Status { message })
    }

    /// Visits each span, with what `open` made of the attributes of its resource.
    pub(super) fn each_span<R>(
        self,
        body: Bytes,
        open: impl Fn(&[KeyValue]) -> R,
        mut visit: impl FnMut(&R, Span),
    ) -> Result<()> {
        let open = |resource: Option<Resource>| open(&resource.unwrap_or_default().attributes);
        let mut of_protobuf = || {
            for bytes in Request::decode(body.clone())?.resource_spans {
                let ResourceSpans { resource, scope_spans } = ResourceSpans::decode(bytes)?;
                let resource = open(resource);
                for span in scope_spans.into_iter().flat_map(|scope| scope.spans) {
                    visit(&resource, Span::decode(span)?);
                }
            }
            Ok::<_, prost::DecodeError>(())
        };
        if self == Self::Protobuf {
            return of_protobuf()
                .map_err(|cause| Error::Invalid(format!("the body is not an OTLP export of spans: {cause}")));
        }
        let request: Envelope = crate::json::read("", &mut serde_json::Deserializer::from_slice(&body))?;
        for resource_spans in request.contents.into_iter().flatten() {
            let Envelope { resource, contents } = crate::json::read("resourceSpans[]", resource_spans)?;
            let resource = open(resource);
            for scope in contents.into_iter().flatten() {
                for span in crate::json::read::<Envelope>("scopeSpans[]", scope)?.contents.into_iter().flatten() {
                    visit(&resource, crate::json::read("spans[]", span)?);
                }
            }
        }
        Ok(())
    }

    fn encode(self, message: &(impl Message + Serialize)) -> Vec<u8> {
        match self {
            Self::Protobuf => message.encode_to_vec(),
            Self::Json => serde_json::to_vec(message).expect("a reply is JSON"),
        }
    }
}

fn hexadecimal<'de, D: Deserializer<'de>>(source: D) -> Result<Vec<u8>, D::Error> {
    hex::decode(Option::<String>::deserialize(source)?.unwrap_or_default())
        .map_err(|_| serde::de::Error::custom("an id is written in hexadecimal"))
}

fn number_or_text<'de, D: Deserializer<'de>>(source: D) -> Result<Option<i64>, D::Error> {
    Value::deserialize(source).map(|value| value.as_i64().or_else(|| value.as_str()?.parse().ok()))
}
