use catchment_model::NodeKind;
use icondata_lu::*;
use leptos::prelude::*;

pub type Glyph = icondata_core::Icon;

/// A Lucide icon. It is decoration: whatever it says is also said in words.
#[component]
pub fn Icon(glyph: Glyph, #[prop(optional)] class: &'static str) -> impl IntoView {
    view! {
        <svg
            aria-hidden="true"
            viewBox="0 0 24 24"
            width="16"
            height="16"
            fill="none"
            stroke="currentColor"
            stroke-width="1.75"
            stroke-linecap="round"
            stroke-linejoin="round"
            class=format!("shrink-0 {class}")
            inner_html=glyph.data
        />
    }
}

#[component]
pub fn Logo() -> impl IntoView {
    view! { <img src="/favicon.svg" alt="" width="22" height="22" /> }
}

pub fn kind_glyph(kind: NodeKind) -> Glyph {
    match kind {
        NodeKind::Table => LuTable2,
        NodeKind::View => LuEye,
        NodeKind::RegisteredTable => LuFileSpreadsheet,
        NodeKind::File => LuFileText,
        NodeKind::Topic => LuRadioTower,
        NodeKind::Job => LuWorkflow,
        NodeKind::Script => LuScrollText,
        NodeKind::Flow => LuWaypoints,
        NodeKind::Dashboard => LuLayoutDashboard,
        NodeKind::Report => LuChartColumn,
        NodeKind::Metric => LuGauge,
        NodeKind::Attribute => LuTags,
        NodeKind::Fact => LuSigma,
        NodeKind::MlModel => LuBrain,
        NodeKind::Service => LuServer,
        NodeKind::Endpoint => LuPlug,
        NodeKind::QualityTest => LuFlaskConical,
        NodeKind::Group => LuBoxes,
        NodeKind::Relationship => LuLink,
        NodeKind::Entity => LuFingerprint,
        NodeKind::Column => LuColumns3,
    }
}
