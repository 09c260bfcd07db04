//! Colours SQL for reading. It only has to look right, and stays small enough to ship to the browser.

use leptos::prelude::*;

const KEYWORDS: &str = "all alter and as asc between by case cast create cross delete desc distinct drop else end except exists \
    filter from full group having in inner insert intersect into is join lateral left like limit matched materialized merge not null \
    on or order outer over overwrite partition qualify recursive replace right select set table temporary then union unnest update \
    using values view when where window with";
/// Longer text is shown plain.
const COLOURED_BYTES: usize = 50_000;

#[component]
pub fn Sql(#[prop(into)] text: String) -> impl IntoView {
    let mut pieces: Vec<(&'static str, String)> = Vec::new();
    let mut rest = text.trim();
    while !rest.is_empty() {
        let (class, length) = if text.len() > COLOURED_BYTES { ("", rest.len()) } else { token(rest) };
        match pieces.last_mut() {
            Some((last, piece)) if *last == class => piece.push_str(&rest[..length]),
            _ => pieces.push((class, rest[..length].to_owned())),
        }
        rest = &rest[length..];
    }
    let pieces = pieces.into_iter().map(|(class, piece)| view! { <span class=class>{piece}</span> });
    view! {
        <pre class="code max-h-96" tabindex="0">
            <code>{pieces.collect_view()}</code>
        </pre>
    }
}

/// The class and length of the token at the start of `text`.
fn token(text: &str) -> (&'static str, usize) {
    let until = |start: usize, end: &str| text[start..].find(end).map_or(text.len(), |found| start + found + end.len());
    let word = text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
    match text.as_bytes() {
        [b'-', b'-', ..] => ("text-muted italic", until(2, "\n")),
        [b'/', b'*', ..] => ("text-muted italic", until(2, "*/")),
        [b'\'', ..] => ("text-good", until(1, "'")),
        [b'"', ..] => ("", until(1, "\"")),
        [b'0'..=b'9', ..] => ("text-warn", word),
        _ if KEYWORDS.split_whitespace().any(|keyword| keyword.eq_ignore_ascii_case(&text[..word])) => {
            ("font-medium text-accent", word)
        }
        _ => ("", word.max(text.chars().next().map_or(1, char::len_utf8))),
    }
}
