//! Fits an answer into what an agent can take at once.
//!
//! A page holds the same stretch of each of the answer's lists, so a cursor is one number. Anything else that is too large
//! is cut, and says so.

use std::collections::BTreeMap;

use catchment_catalog::fault;
use catchment_model::{Result, limits::AGENT_REPLY_CHARS};
use serde::Serialize;
use serde_json::{
    Value, json,
    value::{RawValue, to_raw_value},
};

pub const ERROR_CHARS: usize = 4_000;
/// The rest is for the message around it, the totals and the cursor.
const ROOM: usize = AGENT_REPLY_CHARS - 1_500;

/// Members are kept as they were written, so that no number loses a digit.
pub struct Reply {
    members: BTreeMap<String, Box<RawValue>>,
    lists: BTreeMap<&'static str, List>,
}

struct List {
    items: Vec<Box<RawValue>>,
    /// The place of the first item in the whole list, and the length of that.
    first: usize,
    total: usize,
}

impl Reply {
    /// `lists` are the members that are paged.
    pub fn new(answer: &impl Serialize, lists: &[&'static str]) -> Result<Self> {
        let mut members: BTreeMap<String, Box<RawValue>> = fault::from_json(&fault::to_json(answer))?;
        let mut list = |name: &'static str| {
            let items: Vec<Box<RawValue>> =
                members.remove(name).map_or(Ok(Vec::new()), |list| fault::from_json(list.get()))?;
            Ok((name, List { first: 0, total: items.len(), items }))
        };
        let lists = lists.iter().map(|name| list(name)).collect::<Result<_>>()?;
        Ok(Self { members, lists })
    }

    /// Says that each list is a stretch of a longer one.
    pub fn within(mut self, first: usize, total: u64) -> Self {
        self.lists.values_mut().for_each(|list| (list.first, list.total) = (first, total as usize));
        self
    }

    pub fn with(mut self, name: &str, value: &impl Serialize) -> Self {
        self.members.insert(name.to_owned(), raw(value));
        self
    }

    /// The page that starts at this place in each list.
    pub fn page(mut self, start: usize, can_go_on: bool) -> String {
        let has_items = self.lists.values().any(|list| list.total > 0);
        shrink(self.members.values_mut().collect(), if has_items { ROOM / 2 } else { ROOM });
        let mut room =
            ROOM.saturating_sub(self.members.iter().map(|(name, value)| name.len() + 6 + weight(value)).sum());
        let mut end = start;
        loop {
            let mut items = Vec::from_iter(
                self.lists.values_mut().filter_map(|list| list.items.get_mut(end.checked_sub(list.first)?)),
            );
            if end == start {
                shrink(items.iter_mut().map(|item| &mut **item).collect(), room);
            }
            let needed: usize = items.iter().map(|item| weight(item) + 1).sum();
            if items.is_empty() || needed > room && end > start {
                break;
            }
            (room, end) = (room.saturating_sub(needed), end + 1);
        }
        let totals = BTreeMap::from_iter(self.lists.iter().map(|(&name, list)| (name, list.total)));
        for (name, list) in std::mem::take(&mut self.lists) {
            self = self.with(
                name,
                &Vec::from_iter(list.items.iter().skip(start.saturating_sub(list.first)).take(end - start)),
            );
        }
        match (totals.values().any(|&total| total > end) && end > start, can_go_on) {
            (true, true) => self = self.with("next_cursor", &end.to_string()),
            (true, false) => self = self.with("truncated", &true),
            (false, _) => {}
        }
        fault::to_json(&if totals.is_empty() { self } else { self.with("totals", &totals) }.members)
    }
}

pub fn cut(text: &str, bytes: usize) -> String {
    let (kept, rest) = text.split_at(text.floor_char_boundary(bytes));
    if rest.is_empty() { kept.to_owned() } else { format!("{kept}… [{} more characters cut]", rest.chars().count()) }
}

/// Its length once it is quoted again, as the text of a reply.
fn weight(json: &RawValue) -> usize {
    json.get().len() + json.get().bytes().filter(|byte| b"\"\\".contains(byte)).count()
}

fn raw(value: &impl Serialize) -> Box<RawValue> {
    to_raw_value(value).expect("an answer is JSON")
}

/// Cuts the largest of these until they all fit.
fn shrink(mut parts: Vec<&mut Box<RawValue>>, room: usize) {
    parts.sort_by_key(|part| weight(part));
    let (mut room, mut left) = (room, parts.len());
    for part in parts {
        let share = room / left;
        if weight(part) > share {
            let whole: Value = serde_json::from_str(part.get()).unwrap_or_default();
            let sizes = std::iter::successors(Some(share), |size| (*size > 1).then_some(size * 3 / 4));
            let mut tries = sizes.map(|size| raw(&trimmed(&whole, size)));
            *part = tries.find(|smaller| weight(smaller) <= share).unwrap_or_else(|| raw(&"[cut]"));
        }
        (room, left) = (room.saturating_sub(weight(part)), left - 1);
    }
}

/// With no text longer than `size`, and no list or object of more than a few items for each hundred of it.
fn trimmed(value: &Value, size: usize) -> Value {
    let count = (size / 32).max(3);
    let more = |length: usize| (length > count).then(|| json!(format!("[{} more cut]", length - count)));
    match value {
        Value::String(text) => cut(text, size).into(),
        Value::Array(items) => {
            items.iter().take(count).map(|item| trimmed(item, size)).chain(more(items.len())).collect()
        }
        Value::Object(members) => {
            let kept = members.iter().take(count).map(|(name, member)| (name.clone(), trimmed(member, size)));
            kept.chain(more(members.len()).map(|note| ("…".to_owned(), note))).collect()
        }
        other => other.clone(),
    }
}
