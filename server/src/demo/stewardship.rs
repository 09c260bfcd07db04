//! What ACME's steward has done by hand.

use catchment_catalog::{Catalog, Viewer};
use catchment_model::{
    Result,
    curation::{Aspect, Edit},
    labels::{Definition, DefinitionEdit, LabelKind},
    ownership::OwnerSettings,
};
use serde_json::json;

pub async fn curate(catalog: &Catalog, admin: &Viewer) -> Result<()> {
    for (kind, name, description) in [
        (LabelKind::Term, "Department", "One of ACME's 14 merchandising departments. Use it to roll up products."),
        (LabelKind::Term, "Revenue", "What customers paid for paid orders, before tax and discounts."),
        (LabelKind::Tag, "pii", "Identifies a person. Never export it outside ACME."),
        (LabelKind::Domain, "Sales", "Orders, revenue and margin."),
    ] {
        let value = Some(Definition { description: description.to_owned(), parent: None });
        catalog.define(admin, DefinitionEdit { kind, name: name.to_owned(), value, expect: None }).await?;
    }
    let runbook = json!([{
        "title": "When the numbers look low",
        "category": "Runbook",
        "body": "1. Check that the nightly load finished.\n2. Orders count only once they are **paid**, so today always trails.",
    }]);
    for (reference, aspect, value) in [
        (
            "mcp:column:(trino,warehouse,dw.raw.products,department)",
            Aspect::Description,
            json!("The merchandising department that a product rolls up to."),
        ),
        ("mcp:column:(trino,warehouse,dw.raw.products,department)", Aspect::GlossaryTerms, json!(["Department"])),
        (
            "mcp:column:(embedded,acme,warehouse.public.categories,department)",
            Aspect::Description,
            json!("The merchandising department that a category rolls up to."),
        ),
        (
            "mcp:column:(embedded,acme,warehouse.public.categories,department)",
            Aspect::GlossaryTerms,
            json!(["Department"]),
        ),
        (
            "mcp:column:(embedded,scratch,scratch.uploads.admin_supplier_margin_by_category,margin_projected_pct)",
            Aspect::Description,
            json!("Gross margin if the quoted cost replaced today's, at the same price."),
        ),
        ("mcp:column:(trino,warehouse,dw.core.sales,revenue)", Aspect::GlossaryTerms, json!(["Revenue"])),
        ("mcp:dataset:(trino,warehouse,dw.core.sales)", Aspect::Domain, json!("Sales")),
        ("mcp:dataset:(trino,warehouse,dw.core.sales)", Aspect::Documents, runbook),
        ("mcp:dataset:(trino,warehouse,dw.marts.supplier_margin)", Aspect::Domain, json!("Sales")),
        ("mcp:dataset:(trino,warehouse,dw.marts.supplier_margin)", Aspect::Groups, json!(["Board pack"])),
        ("mcp:dataset:(trino,warehouse,dw.marts.store_scorecard)", Aspect::Groups, json!(["Board pack"])),
        ("mcp:dataset:(s3,lake,\"exports/board_pack.parquet\")", Aspect::Groups, json!(["Board pack"])),
        (
            "mcp:dataset:(trino,warehouse,dw.legacy.daily_orders)",
            Aspect::Deprecation,
            json!("Use `dw.marts.store_scorecard`."),
        ),
    ] {
        catalog.curate(admin, Edit { reference: reference.to_owned(), aspect, value, expect: None }).await?;
    }
    for (team, connection) in [("team:platform", "airflow"), ("team:storefront", "services")] {
        let settings =
            OwnerSettings { is_team: true, default_for: vec![connection.to_owned()], ..OwnerSettings::default() };
        catalog.put_owner(admin, team, Some(settings)).await?;
    }
    Ok(())
}
