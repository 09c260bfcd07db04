//! Signed webhooks: one message for each version, or for each alert.

use catchment_catalog::fault;
use catchment_model::{Result, Timestamp, harvest::DiffQuery, limits::HARVEST_SOURCES};
use ring::hmac;
use serde_json::{Value, json};

use super::delivering::{Delivered, Delivery};
use crate::{Harvester, remote};

impl Harvester {
    /// The next version only, so that they arrive in order. It has a message for each source that it spans.
    pub(super) async fn announce_version(&self, delivery: Delivery) -> Result<Delivered> {
        let Delivery { viewer, sources, sent_up_to, .. } = &delivery;
        let later =
            self.catalog.versions_after(viewer, sources, Timestamp(*sent_up_to), Some(HARVEST_SOURCES as u64)).await?;
        let Some(moment) = later.first().map(|version| version.as_of) else { return Ok((*sent_up_to, false)) };
        for version in later.into_iter().take_while(|version| version.as_of == moment) {
            let query = DiffQuery {
                source: version.source.clone(),
                to: Some(version.version_id.clone()),
                ..DiffQuery::default()
            };
            let diff = self.catalog.diff(viewer, query).await?;
            let message =
                json!({ "event": "harvest", "source": version.source, "version_id": version.version_id, "diff": diff });
            post(&delivery, &format!("{}@{moment}", version.source), message).await?;
        }
        Ok((moment.0, true))
    }

    pub(super) async fn send_alerts(&self, delivery: Delivery) -> Result<Delivered> {
        let owner = delivery.settings.owner.as_deref().unwrap_or_default();
        let (alerts, reached) = self.catalog.alerts(&delivery.viewer, owner, delivery.sent_up_to).await?;
        for (place, alert) in alerts.iter().enumerate() {
            let sent =
                post(&delivery, &alert.number.to_string(), json!({ "event": "alert", "owner": owner, "alert": alert }))
                    .await;
            match sent {
                Err(_) if place > 0 => return Ok((alerts[place - 1].number, true)),
                sent => sent?,
            }
        }
        Ok((reached, !alerts.is_empty()))
    }
}

/// `what` is the same whenever the same thing is sent again, so that a receiver can tell.
async fn post(delivery: &Delivery, what: &str, mut message: Value) -> Result<()> {
    let login = &delivery.settings.login;
    message["id"] = format!("{}/{what}", delivery.name).into();
    let (body, seconds) = (fault::to_json(&message), (Timestamp::now().0 / 1_000_000).to_string());
    let key = hmac::Key::new(hmac::HMAC_SHA256, remote::secret_of(login)?.unwrap_or_default().as_bytes());
    let signature = hex::encode(hmac::sign(&key, format!("{seconds}.{body}").as_bytes()));
    let request =
        remote::http_client()?.post(login.url.as_deref().unwrap_or_default()).header("X-Catchment-Timestamp", seconds);
    remote::post_json(request.header("X-Catchment-Signature", format!("sha256={signature}")), body).await.map(drop)
}
