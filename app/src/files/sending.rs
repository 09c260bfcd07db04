//! Sends a file from the browser. Only `XMLHttpRequest` tells how far it has got.

use catchment_model::Error;
use leptos::prelude::*;
use serde::{Deserialize, de::DeserializeOwned};
use web_sys::{
    File, ProgressEvent, XmlHttpRequest,
    js_sys::Promise,
    wasm_bindgen::{JsCast, JsValue, closure::Closure},
};

use crate::api::{Answer, Failure};

/// One request at a time. It ends with the component that made it.
#[derive(Clone, Copy)]
pub struct Sending {
    /// The share of the file that has gone out, from 0 to 1.
    pub progress: RwSignal<f64>,
    request: StoredValue<Option<XmlHttpRequest>, LocalStorage>,
}

#[derive(Deserialize)]
struct Problem {
    detail: String,
}

impl Sending {
    pub fn new() -> Self {
        let sending = Self { progress: RwSignal::default(), request: StoredValue::new_local(None) };
        on_cleanup(move || sending.cancel());
        sending
    }

    pub fn cancel(self) {
        if let Some(Some(request)) = self.request.try_get_value() {
            let _ = request.abort();
        }
    }

    pub async fn post<T: DeserializeOwned>(self, url: String, file: File) -> Answer<T> {
        let stopped =
            || Failure(Error::Unavailable("sending the file was cancelled, or the server cannot be reached".into()));
        let reply = self.exchange(&url, &file).await.ok().flatten().ok_or_else(stopped)?;
        serde_json::from_str(&reply).map_err(|_| {
            serde_json::from_str(&reply)
                .map_or_else(|_| stopped(), |Problem { detail }| Failure(Error::Invalid(detail)))
        })
    }

    async fn exchange(self, url: &str, file: &File) -> Result<Option<String>, JsValue> {
        self.cancel();
        self.progress.try_set(0.0);
        let request = XmlHttpRequest::new()?;
        self.request.try_set_value(Some(request.clone()));
        let on_progress = Closure::<dyn Fn(ProgressEvent)>::new(move |event: ProgressEvent| {
            self.progress.try_set(event.loaded() / event.total().max(1.0));
        });
        request.upload()?.set_onprogress(Some(on_progress.into_js_value().unchecked_ref()));
        let ended = Promise::new(&mut |resolve, _| request.set_onloadend(Some(&resolve)));
        request.open("POST", url)?;
        request.send_with_opt_blob(Some(file))?;
        ended.await?;
        request.response_text()
    }
}
