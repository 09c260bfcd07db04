//! Files that are made in the browser.

use leptos::{
    prelude::document,
    wasm_bindgen::{JsCast, JsValue},
};
use web_sys::{
    Blob, BlobPropertyBag, HtmlAnchorElement, Url,
    js_sys::{Array, Uint8Array},
};

pub fn file_url(bytes: &[u8], kind: &str) -> Result<String, JsValue> {
    let options = BlobPropertyBag::new();
    options.set_type(kind);
    let parts = Array::of1(&Uint8Array::from(bytes));
    Url::create_object_url_with_blob(&Blob::new_with_u8_array_sequence_and_options(&parts, &options)?)
}

/// Uses up the address.
pub fn save_file(url: &str, name: &str) -> Result<(), JsValue> {
    let link: HtmlAnchorElement = document().create_element("a")?.unchecked_into();
    link.set_download(name);
    link.set_href(url);
    link.click();
    Url::revoke_object_url(url)
}
