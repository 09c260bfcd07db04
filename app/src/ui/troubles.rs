//! How a reason not to trust something is shown.

use catchment_model::health::Trouble;
use icondata_lu::{LuArchive, LuCircleX, LuClock, LuFlaskConical, LuPencil, LuTrash2};
use leptos::prelude::*;

use super::{Badge, Glyph, Icon, Time, Tone, counted};
use crate::urls;

pub fn trouble_glyph(trouble: &Trouble) -> Glyph {
    match trouble {
        Trouble::FailedRun { .. } => LuCircleX,
        Trouble::FailedChecks { .. } => LuFlaskConical,
        Trouble::Overdue { .. } => LuClock,
        Trouble::Deprecated => LuArchive,
        Trouble::Dropped => LuTrash2,
        Trouble::Renamed => LuPencil,
    }
}

fn tone(trouble: &Trouble) -> Tone {
    if trouble.is_failure() { Tone::Bad } else { Tone::Warn }
}

#[component]
pub fn TroubleBadge(trouble: Trouble) -> impl IntoView {
    view! { <Badge tone=tone(&trouble) glyph=trouble_glyph(&trouble)>{trouble.label()}</Badge> }
}

#[component]
pub fn TroubleLine(trouble: Trouble) -> impl IntoView {
    let (glyph, class) = (trouble_glyph(&trouble), tone(&trouble).class());
    let sentence = match trouble {
        Trouble::FailedRun { job, at } => view! {
            "The last run of "<a class="link font-mono" href=urls::node(&job.reference)>{job.name.to_string()}</a>" failed "<Time at />"."
        }
        .into_any(),
        Trouble::FailedChecks { count } => format!("{} failed.", counted(count, "quality check")).into_any(),
        Trouble::Overdue { written_at, usual_hours } => {
            let usual = if usual_hours < 48 { counted(usual_hours, "hour") } else { counted((usual_hours + 12) / 24, "day") };
            view! { {format!("Usually written within {usual}, but last written ")}<Time at=written_at />"." }.into_any()
        }
        Trouble::Deprecated => "It is deprecated.".into_any(),
        Trouble::Dropped => "It was dropped.".into_any(), Trouble::Renamed => "It was renamed.".into_any(),
    };
    view! {
        <p class="flex min-w-0 gap-1.5">
            <span class=class><Icon glyph class="mt-0.75 size-3.5" /></span>
            <span class="min-w-0 wrap-anywhere">{sentence}</span>
        </p>
    }
}
