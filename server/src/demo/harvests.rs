//! Two releases of ACME's reporting views, each harvested once it is deployed.

use catchment_catalog::Viewer;
use catchment_harvest::Harvester;
use catchment_model::harvest::HarvestRequest;

use super::warehouse::run_script;

const RELEASES: [(&str, &str); 2] =
    [("release-41", include_str!("release-41.sql")), ("release-42", include_str!("release-42.sql"))];

pub async fn deploy(harvester: &Harvester, admin: &Viewer) -> anyhow::Result<()> {
    let settings = serde_json::json!({ "kind": "database", "connection": "acme", "include": ["finance"] });
    harvester.put_source(admin, "acme-finance", serde_json::from_value(settings)?).await?;
    for (version, sql) in RELEASES {
        run_script(&harvester.engine, admin, sql).await?;
        let request =
            HarvestRequest { sources: vec!["acme-finance".into()], version_id: Some(version.into()), from: None };
        harvester.harvest(admin, request).await?;
    }
    Ok(())
}
