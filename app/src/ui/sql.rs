//! Colours SQL for reading. It only has to look right, and stays small enough to ship to the browser.

use leptos::{html, prelude::*};

const KEYWORDS: &str = "all alter and as asc between by case cast create cross delete desc distinct drop else end except exists \
    filter from full group having in inner insert intersect into is join lateral left like limit matched materialized merge not null \
    on or order outer over overwrite partition qualify recursive replace right select set table temporary then union unnest update \
    using values view when where window with";
/// Longer text is shown plain.
const COLOURED_BYTES: usize = 50_000;

#[component]
pub fn Sql(#[prop(into)] text: String) -> impl IntoView {
    view! {
        <pre class="code max-h-96" tabindex="0">
            <code>{coloured(text.trim())}</code>
        </pre>
    }
}

/// A text area whose own letters are invisible, over the same text in colour. It grows with what is typed.
#[component]
pub fn SqlEditor(text: RwSignal<String>, area: NodeRef<html::Textarea>) -> impl IntoView {
    const LAYER: &str = "col-start-1 row-start-1 p-4 font-mono text-[13px] leading-5 whitespace-pre-wrap wrap-anywhere";
    view! {
        <div class="grid max-h-[50dvh] min-h-40 auto-rows-[minmax(max-content,1fr)] overflow-y-auto -outline-offset-1 outline-accent focus-within:outline-2">
            // The space gives a last, empty line its height.
            <pre aria-hidden="true" class=LAYER>{move || coloured(&(text.get() + " "))}</pre>
            <textarea
                node_ref=area
                aria-label="SQL"
                spellcheck="false"
                autocapitalize="off"
                placeholder="SELECT …"
                class=format!("{LAYER} resize-none overflow-hidden text-transparent caret-ink outline-none placeholder:text-muted")
                bind:value=text
            >
                {text.get_untracked()}
            </textarea>
        </div>
    }
}

fn coloured(text: &str) -> impl IntoView + use<> {
    let mut pieces: Vec<(&'static str, String)> = Vec::new();
    let mut rest = text;
    while !rest.is_empty() {
        let (class, length) = if text.len() > COLOURED_BYTES { ("", rest.len()) } else { token(rest) };
        match pieces.last_mut() {
            Some((last, piece)) if *last == class => piece.push_str(&rest[..length]),
            _ => pieces.push((class, rest[..length].to_owned())),
        }
        rest = &rest[length..];
    }
    pieces.into_iter().map(|(class, piece)| view! { <span class=class>{piece}</span> }).collect_view()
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
