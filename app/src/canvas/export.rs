//! Saves what is on the screen. Pictures are copied from the page itself, so they cannot differ from it.

use std::sync::Arc;

use catchment_model::diagram::Diagram;
use icondata_lu::LuDownload;
use leptos::{
    prelude::*,
    task::spawn_local,
    wasm_bindgen::{JsCast, JsValue},
};
use web_sys::{
    Blob, CanvasRenderingContext2d, CssStyleDeclaration, Element, HtmlCanvasElement, HtmlImageElement, Response, Url,
    XmlSerializer, js_sys::Uint8Array,
};

use super::{Board, picture::PICTURE_ID};
use crate::ui::{MENU_ITEM, Popover, Toasts, file_url, save_file};

const MARGIN: i32 = 48;
/// Browsers refuse larger canvases.
const PNG_SIDE: f64 = 16_000.0;
const PNG_PIXELS: f64 = 100e6;
const FONTS: [(&str, &str); 2] = [("Inter", "/fonts/inter.woff2"), ("JetBrains Mono", "/fonts/jetbrains-mono.woff2")];
/// The styles that the picture uses. They become attributes, which every SVG program reads.
const STYLES: [&str; 13] = [
    "fill",
    "fill-opacity",
    "stroke",
    "stroke-opacity",
    "stroke-width",
    "stroke-dasharray",
    "stroke-linecap",
    "stroke-linejoin",
    "paint-order",
    "font-family",
    "font-size",
    "font-weight",
    "text-anchor",
];

type Outcome<T> = Result<T, JsValue>;

#[component]
pub fn ExportMenu(board: Board) -> impl IntoView {
    let toasts = expect_context::<Toasts>();
    let choices = move |close: Callback<()>| {
        let choice = move |(label, extension): (&'static str, &'static str)| {
            let save = move |_| {
                close.run(());
                let Some(diagram) = board.shown.get().filter(|diagram| !diagram.cards.is_empty()) else {
                    return toasts.show("There is nothing to export");
                };
                spawn_local(async move {
                    if export(diagram, extension).await.is_err() {
                        toasts.show("The browser could not make that file. Try another format, or a smaller depth.");
                    }
                });
            };
            view! { <button class=MENU_ITEM on:click=save>{label}</button> }
        };
        view! { <div class="p-1">{[("SVG", "svg"), ("PNG", "png"), ("CSV", "csv"), ("Mermaid", "mmd")].map(choice)}</div> }.into_any()
    };
    view! { <Popover glyph=LuDownload title="Export".to_owned() is_narrow=true content=choices /> }
}

async fn export(diagram: Arc<Diagram>, extension: &str) -> Outcome<()> {
    let (width, height) = (diagram.size.width + 2 * MARGIN, diagram.size.height + 2 * MARGIN);
    let url = match extension {
        "csv" => file_url(&diagram.csv(), "text/csv")?,
        "mmd" => file_url(diagram.mermaid().as_bytes(), "text/plain")?,
        "svg" => svg_url(width, height).await?,
        _ => png_url(&svg_url(width, height).await?, width.into(), height.into()).await?,
    };
    let subject = if diagram.is_rooted { format!("{}-", diagram.cards[0].name) } else { String::new() };
    save_file(&url, &format!("{subject}lineage.{extension}"))
}

async fn svg_url(width: i32, height: i32) -> Outcome<String> {
    let picture = document().get_element_by_id(PICTURE_ID).ok_or(JsValue::NULL)?;
    let copy: Element = picture.clone_node_with_deep(true)?.unchecked_into();
    // The styles wanted are those of a close look, however far the view is zoomed out.
    picture.set_attribute("data-close", "")?;
    inline_styles(&picture, &copy, &Default::default())?;
    picture.remove_attribute("data-close")?;
    copy.set_attribute("overflow", "visible")?;
    let (drawn, mut faces) = (XmlSerializer::new()?.serialize_to_string(&copy)?, String::new());
    for (family, path) in FONTS {
        let reply: Response = window().fetch_with_str(path).await?.unchecked_into();
        let bytes = Uint8Array::new(&reply.array_buffer()?.await?).to_vec();
        let encoded = window().btoa(&String::from_iter(bytes.into_iter().map(char::from)))?;
        faces += &format!(
            "@font-face{{font-family:'{family}';font-weight:100 800;src:url(data:font/woff2;base64,{encoded})}}"
        );
    }
    let paper = style_of(&picture)?.get_property_value("--color-page")?;
    let svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' viewBox='-{MARGIN} -{MARGIN} {width} {height}'>\
         <style>{faces}</style><rect x='-{MARGIN}' y='-{MARGIN}' width='100%' height='100%' fill='{paper}'/>{drawn}</svg>"
    );
    // XML has no way to write these, and a name may hold them.
    let is_unwritable = |letter: char| {
        (letter < ' ' && !matches!(letter, '\t' | '\n' | '\r')) || matches!(letter, '\u{fffe}' | '\u{ffff}')
    };
    file_url(svg.replace(is_unwritable, "\u{fffd}").as_bytes(), "image/svg+xml")
}

/// Writes on `copy` each style in which `shown` differs from its parent, and drops what is there only for the pointer.
fn inline_styles(shown: &Element, copy: &Element, inherited: &[String; STYLES.len()]) -> Outcome<()> {
    if shown.matches(".reach, .fold")? {
        copy.remove();
        return Ok(());
    }
    let style = style_of(shown)?;
    let own = STYLES.map(|name| style.get_property_value(name).unwrap_or_default());
    for ((name, value), _) in
        STYLES.iter().zip(&own).zip(inherited).filter(|((_, value), inherited)| value != inherited)
    {
        copy.set_attribute(name, value)?;
    }
    if shown.matches(".muted")? {
        copy.set_attribute("opacity", &style.get_property_value("opacity")?)?;
    }
    let mut next = shown.first_element_child().zip(copy.first_element_child());
    while let Some((shown, copy)) = next {
        next = shown.next_element_sibling().zip(copy.next_element_sibling());
        inline_styles(&shown, &copy, &own)?;
    }
    Ok(())
}

fn style_of(element: &Element) -> Outcome<CssStyleDeclaration> {
    window().get_computed_style(element)?.ok_or(JsValue::NULL)
}

async fn png_url(svg_url: &str, width: f64, height: f64) -> Outcome<String> {
    let image = HtmlImageElement::new()?;
    image.set_src(svg_url);
    image.decode().await?;
    Url::revoke_object_url(svg_url)?;
    let scale = (PNG_PIXELS / (width * height)).sqrt().min(PNG_SIDE / width.max(height)).min(2.0);
    let canvas: HtmlCanvasElement = document().create_element("canvas")?.unchecked_into();
    canvas.set_width((width * scale) as u32);
    canvas.set_height((height * scale) as u32);
    let context: CanvasRenderingContext2d = canvas.get_context("2d")?.ok_or(JsValue::NULL)?.unchecked_into();
    context.draw_image_with_html_image_element_and_dw_and_dh(&image, 0.0, 0.0, width * scale, height * scale)?;
    let made = web_sys::js_sys::Promise::new(&mut |resolve, _| drop(canvas.to_blob(resolve.unchecked_ref())));
    Url::create_object_url_with_blob(&JsValue::dyn_into::<Blob>(made.await?)?)
}
