//! `catchment harvest`, `catchment diff` and `catchment check`

pub mod check;
pub mod diff;
mod files;
pub mod harvest;

use catchment_model::{counted, harvest::Downstream};

/// `dashboard Sales, view totals (may be affected), and 3 others`
fn in_words(downstream: &Downstream, most: usize) -> String {
    let named = downstream.nodes.iter().take(most).map(|node| {
        let effect = node.effect_in_words().map_or_default(|effect| format!(" ({effect})"));
        format!("{} {}{effect}", node.link.kind.label(), node.link.name)
    });
    let more = downstream.total.saturating_sub(most.min(downstream.nodes.len()) as u64);
    let more = (more > 0)
        .then(|| format!("and {}{}", if downstream.truncated { "over " } else { "" }, counted(more, "other")));
    Vec::from_iter(named.chain(more)).join(", ")
}
