//! The list of tools, and what all their calls share.

use std::sync::LazyLock;

use catchment_catalog::Viewer;
use catchment_engine::Engine;
use catchment_model::{Error, Result, Timestamp, access::Action};
use futures_util::future::BoxFuture;
use rmcp::model::{self, JsonObject, ToolAnnotations};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::{paging::Reply, reading, schema, writing};
use crate::http::body::off_thread;

pub static TOOLS: LazyLock<Vec<Tool>> =
    LazyLock::new(|| reading::tools().into_iter().chain(writing::tools()).collect());

/// Who calls a tool.
pub struct Agent {
    pub engine: Engine,
    pub viewer: Viewer,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    /// It can be called again, and so it takes a cursor.
    Reads,
    /// What it changes can be had back.
    Revises,
    Destroys,
}

type Handler = Box<dyn Fn(Agent, Value, usize) -> BoxFuture<'static, Result<Reply>> + Send + Sync>;

pub struct Tool {
    pub definition: model::Tool,
    pub needs: Action,
    effect: Effect,
    handler: Handler,
}

impl Tool {
    /// Besides its arguments, `run` is told how many items of each list the cursor has passed.
    pub fn new<T, F>(
        name: &'static str,
        needs: Action,
        effect: Effect,
        description: &'static str,
        run: fn(Agent, T, usize) -> F,
    ) -> Self
    where
        T: DeserializeOwned + ToSchema + 'static,
        F: Future<Output = Result<Reply>> + Send + 'static,
    {
        let mut schema = schema::of::<T>();
        if let Some(properties) = schema["properties"].as_object_mut() {
            properties.remove("offset");
            let cursor = json!({ "type": "string", "description": "The `next_cursor` of the reply before." });
            properties.extend((effect == Effect::Reads).then(|| ("cursor".to_owned(), cursor)));
            if let Some(moment) = properties.get_mut("as_of") {
                *moment = json!({ "type": "string", "description": "Answer for this past moment: an RFC 3339 time, or a harvest's version as `source@version`." });
            }
        }
        let hints = ToolAnnotations::new()
            .read_only(effect == Effect::Reads)
            .destructive(effect == Effect::Destroys)
            .open_world(false);
        let handler: Handler =
            Box::new(move |agent, arguments, passed| match serde_path_to_error::deserialize(arguments) {
                Ok(arguments) => Box::pin(run(agent, arguments, passed)),
                Err(cause) => Box::pin(async move { Err(Error::Invalid(cause.to_string())) }),
            });
        Self { definition: model::Tool::new(name, description, schema).annotate(hints), needs, effect, handler }
    }

    /// Gives JSON.
    pub async fn call(&self, agent: Agent, mut arguments: JsonObject) -> Result<String> {
        agent.viewer.require(self.needs)?;
        let known = self.definition.input_schema["properties"].as_object().cloned().unwrap_or_default();
        // An argument that was silently ignored, such as a moment, would give a wrong answer.
        if let Some(name) = arguments.keys().find(|name| !known.contains_key(*name)) {
            let known = Vec::from_iter(known.keys().map(String::as_str)).join(", ");
            return Err(Error::Invalid(format!(
                "{} has no argument {name:?}; it takes: {known}",
                self.definition.name
            )));
        }
        let passed = match arguments.remove("cursor") {
            None | Some(Value::Null) => Some(0),
            Some(cursor) => cursor.as_str().and_then(|text| text.parse::<u32>().ok()),
        };
        let passed =
            passed.ok_or_else(|| Error::Invalid("cursor: give the next_cursor of the reply before".into()))? as usize;
        if let Some(Value::String(version)) = arguments
            .get_mut("as_of")
            .filter(|given| given.as_str().is_some_and(|text| text.parse::<Timestamp>().is_err()))
        {
            *version = agent.engine.catalog.moment_of_version(&agent.viewer, version).await?.to_string();
        }
        let (reply, can_go_on) = ((self.handler)(agent, arguments.into(), passed).await?, self.effect == Effect::Reads);
        Ok(off_thread(move || reply.page(passed, can_go_on)).await)
    }
}
