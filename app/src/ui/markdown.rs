use leptos::prelude::*;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// Renders users' Markdown. Their HTML stays text, and their images become links, so the portal calls no other host.
#[component]
pub fn Markdown(#[prop(into)] text: String) -> impl IntoView {
    let events =
        Parser::new_ext(&text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH).map(|event| match event {
            Event::Html(html) | Event::InlineHtml(html) => Event::Text(html),
            Event::Start(
                Tag::Link { link_type, dest_url, title, id } | Tag::Image { link_type, dest_url, title, id },
            ) => {
                let is_safe = link_type == pulldown_cmark::LinkType::Email || is_safe_url(&dest_url);
                Event::Start(Tag::Link { link_type, dest_url: if is_safe { dest_url } else { "#".into() }, title, id })
            }
            Event::End(TagEnd::Image) => Event::End(TagEnd::Link),
            other => other,
        });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    view! { <div class="prose" inner_html=html></div> }
}

fn is_safe_url(url: &str) -> bool {
    let url = url.to_ascii_lowercase();
    ["https://", "http://", "mailto:", "/", "#"].iter().any(|start| url.starts_with(start))
}

/// The first paragraph, without its marks.
pub fn summary(markdown: &str) -> String {
    let first =
        Parser::new(markdown).take_while(|event| !matches!(event, Event::End(TagEnd::Paragraph | TagEnd::Heading(_))));
    first.fold(String::new(), |plain, event| match event {
        Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => plain + &*text,
        Event::SoftBreak | Event::HardBreak | Event::Start(Tag::Item) if !plain.is_empty() => plain + " ",
        _ => plain,
    })
}
