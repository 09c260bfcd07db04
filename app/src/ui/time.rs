use std::time::Duration;

use catchment_model::Timestamp;
use leptos::prelude::*;

use super::counted;

/// How long ago, with the exact time on hover.
#[component]
pub fn Time(at: Timestamp) -> impl IntoView {
    view! {
        <time datetime=at.to_string() title=exact(at) class="whitespace-nowrap">
            {ago(Timestamp::now().since(at))}
        </time>
    }
}

/// `2026-12-01 03:00:00 UTC`
pub fn exact(at: Timestamp) -> String {
    Timestamp(at.0 - at.0.rem_euclid(1_000_000)).to_string().replace('T', " ").replace('Z', " UTC")
}

pub fn ago(passed: Duration) -> String {
    const DAY: u64 = 24 * 60 * 60;
    let units = [(365 * DAY, "year"), (30 * DAY, "month"), (DAY, "day"), (60 * 60, "hour"), (60, "minute")];
    match units.into_iter().find(|&(seconds, _)| passed.as_secs() >= seconds) {
        Some((seconds, unit)) => format!("{} ago", counted(passed.as_secs() / seconds, unit)),
        None => "just now".to_owned(),
    }
}

/// `3m 20s`
pub fn span(length: Duration) -> String {
    match length.as_secs() {
        0 => format!("{} ms", length.as_millis()),
        seconds @ 1..60 => format!("{seconds}s"),
        seconds @ 60..3600 => format!("{}m {}s", seconds / 60, seconds % 60),
        seconds => format!("{}h {}m", seconds / 3600, seconds / 60 % 60),
    }
}
