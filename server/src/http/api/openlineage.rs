use axum::{
    Json,
    extract::{Request, State},
    http::StatusCode,
};
use catchment_catalog::Catalog;
use catchment_intake::openlineage::observe;
use catchment_model::{
    Error, Result,
    access::Action,
    limits::{BATCH_EVENTS, BODY_BYTES},
    observation::Observation,
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::http::{
    body::{self, off_thread},
    extract::Caller,
    problem::Answer,
};

/// A smaller event is read sooner than it could be handed to another thread.
const BYTES_READ_IN_PLACE: usize = 16 << 10;

pub fn routes() -> OpenApiRouter<Catalog> {
    OpenApiRouter::new().routes(routes!(record_event)).routes(routes!(record_batch))
}

/// The reply to a batch, as OpenLineage specifies it.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct BatchReply {
    /// `success` or `partial_success`
    pub status: String,
    pub summary: BatchSummary,
    pub failed_events: Vec<FailedEvent>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct BatchSummary {
    pub received: usize,
    pub successful: usize,
    pub failed: usize,
    pub retriable: usize,
    pub non_retriable: usize,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct FailedEvent {
    pub index: usize,
    pub reason: String,
    pub retriable: bool,
}

/// Record one OpenLineage run, job or dataset event. The body may be gzipped.
#[utoipa::path(post, path = "/api/v1/lineage", tag = "OpenLineage", request_body = Object, responses((status = OK, description = "It is durable and visible")))]
async fn record_event(State(catalog): State<Catalog>, Caller(viewer): Caller, request: Request) -> Answer<StatusCode> {
    viewer.require(Action::Ingest)?;
    let json = body::read(request, BODY_BYTES).await?;
    let observation =
        if json.len() <= BYTES_READ_IN_PLACE { observe(&json) } else { off_thread(move || observe(&json)).await };
    catalog.record_one(&viewer, observation?).await?;
    Ok(StatusCode::OK)
}

/// Record a list of OpenLineage events. Bad ones are listed in the reply, and the rest are kept.
#[utoipa::path(post, path = "/api/v1/lineage/batch", tag = "OpenLineage", request_body = Vec<Object>, responses((status = OK, description = "What was kept", body = BatchReply)))]
async fn record_batch(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    request: Request,
) -> Answer<Json<BatchReply>> {
    viewer.require(Action::Ingest)?;
    let json = body::read(request, BODY_BYTES).await?;
    let (mut outcomes, mut observations) = (Vec::new(), Vec::new());
    for read in off_thread(move || observe_all(&json)).await? {
        outcomes.push(read.map(|observation| observations.push(observation)));
    }
    let recorded = catalog.record(&viewer, observations).await?;
    for (outcome, recorded) in outcomes.iter_mut().filter(|outcome| outcome.is_ok()).zip(recorded) {
        *outcome = recorded;
    }
    Ok(Json(BatchReply::new(outcomes)))
}

fn observe_all(json: &[u8]) -> Result<Vec<Result<Observation>>> {
    let events: Vec<&RawValue> = serde_json::from_slice(json)
        .map_err(|error| Error::Invalid(format!("a batch is a JSON list of events: {error}")))?;
    if events.len() > BATCH_EVENTS {
        return Err(Error::TooLarge(format!(
            "the batch has more than the limit of {BATCH_EVENTS} events; send fewer at a time"
        )));
    }
    Ok(events.into_par_iter().map(|event| observe(event.get().as_bytes())).collect())
}

impl BatchReply {
    fn new(outcomes: Vec<Result<()>>) -> Self {
        let received = outcomes.len();
        let failures = outcomes.into_iter().enumerate().filter_map(|(index, outcome)| Some((index, outcome.err()?)));
        let failed_events: Vec<FailedEvent> = failures
            .map(|(index, error)| FailedEvent { index, reason: error.to_string(), retriable: error.is_retriable() })
            .collect();
        let (failed, retriable) = (failed_events.len(), failed_events.iter().filter(|event| event.retriable).count());
        Self {
            status: if failed == 0 { "success" } else { "partial_success" }.to_owned(),
            summary: BatchSummary {
                received,
                successful: received - failed,
                failed,
                retriable,
                non_retriable: failed - retriable,
            },
            failed_events,
        }
    }
}
