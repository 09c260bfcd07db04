//! Tells ODD's payloads from OpenLineage events, and sends them.

use serde::{Deserialize, Serialize, de::IgnoredAny};

use crate::cli::client::Client;

#[derive(Default, Serialize)]
pub struct Summary {
    /// Entities and runs.
    pub items: usize,
    pub data_sources: usize,
}

/// The members by which a payload is known. An event has none of them.
#[derive(Deserialize)]
pub struct Shape {
    data_source_oddrn: Option<IgnoredAny>,
    oddrn: Option<IgnoredAny>,
    items: Option<Vec<IgnoredAny>>,
}

impl Summary {
    pub fn is_empty(&self) -> bool {
        self.items + self.data_sources == 0
    }
}

impl Shape {
    pub fn of(json: &str) -> Option<Self> {
        // Most files are of events, which need not be parsed here.
        let shape: Self = serde_json::from_str(Some(json).filter(|json| json.contains("oddrn\""))?).ok()?;
        (shape.data_source_oddrn.is_some() || shape.oddrn.is_some() || shape.items.is_some()).then_some(shape)
    }

    pub fn send(&self, client: &Client, json: &str, summary: &mut Summary) -> anyhow::Result<()> {
        let (path, body, count) = match (self.data_source_oddrn, &self.items) {
            (Some(_), _) => ("/ingestion/entities", json, &mut summary.items),
            (None, Some(_)) => ("/ingestion/datasources", json, &mut summary.data_sources),
            (None, None) => ("/ingestion/datasources", &*format!("{{\"items\":[{json}]}}"), &mut summary.data_sources),
        };
        client.submit(path, body.as_bytes())?;
        *count += self.items.as_ref().map_or(1, Vec::len);
        Ok(())
    }
}
