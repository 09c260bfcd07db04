use std::str::FromStr;

use catchment_model::{Error, Result};
use leptos::prelude::*;
use leptos_router::{
    NavigateOptions,
    hooks::{use_location, use_navigate},
};

use super::with;

/// The query of the page that is being shown.
#[derive(Clone, Copy)]
pub struct Here {
    path: StoredValue<String>,
    query: Memo<Vec<(String, String)>>,
    /// Takes an address, and whether it replaces this one in the browser's history.
    navigate: Callback<(String, bool)>,
}

impl Here {
    pub fn new() -> Self {
        let (location, navigate) = (use_location(), use_navigate());
        let path = StoredValue::new(location.pathname.get_untracked());
        let query = Memo::new(move |before: Option<&Vec<_>>| {
            let search = location.search.get();
            match before {
                // A page that is being left must not ask the server about the next page's query.
                Some(before) if location.pathname.get() != path.get_value() => before.clone(),
                _ => form_urlencoded::parse(search.trim_start_matches('?').as_bytes()).into_owned().collect(),
            }
        });
        let navigate = Callback::new(move |(url, replace): (String, bool)| {
            navigate(&url, NavigateOptions { replace, scroll: false, ..Default::default() })
        });
        Self { path, query, navigate }
    }

    /// Every value of a parameter.
    pub fn all(self, name: &str) -> Vec<String> {
        self.query.read().iter().filter(|(key, _)| key == name).map(|(_, value)| value.clone()).collect()
    }

    /// A parameter, or the empty string.
    pub fn get(self, name: &str) -> String {
        self.all(name).into_iter().next().unwrap_or_default()
    }

    pub fn has(self, name: &str, value: &str) -> bool {
        self.query.read().iter().any(|(key, own)| key == name && own == value)
    }

    pub fn text(self, name: &'static str) -> Memo<String> {
        Memo::new(move |_| self.get(name))
    }

    /// For what may as well be ignored if it is faulty, such as an offset.
    pub fn parsed<T: FromStr + PartialEq + Send + Sync + 'static>(self, name: &'static str) -> Memo<Option<T>> {
        Memo::new(move |_| self.get(name).parse().ok())
    }

    /// For what changes the meaning of an answer, such as a moment.
    pub fn value<T: FromStr>(self, name: &str) -> Result<Option<T>> {
        let text = self.get(name);
        let faulty = |_| Error::Invalid(format!("the address gives {text:?} for {name}, which cannot be read as one"));
        (!text.is_empty()).then(|| text.parse().map_err(faulty)).transpose()
    }

    /// Any run of digits, however long.
    pub fn number(self, name: &str) -> Result<Option<u64>> {
        self.value(name).or_else(|fault| {
            self.get(name).bytes().all(|digit| digit.is_ascii_digit()).then_some(Some(u64::MAX)).ok_or(fault)
        })
    }

    /// This page with some parameters changed. An empty value removes one.
    pub fn but(self, changes: &[(&str, &str)]) -> String {
        self.edited(|key, _| changes.iter().all(|(changed, _)| *changed != key), changes)
    }

    /// This page with one value of a parameter added, or removed if it is there.
    pub fn toggled(self, name: &str, value: &str) -> String {
        self.edited(|key, own| (key, own) != (name, value), &[(name, if self.has(name, value) { "" } else { value })])
    }

    pub fn go(self, url: &str) {
        self.navigate.run((url.to_owned(), false));
    }

    /// Makes a change that Back does not undo on its own.
    pub fn replace(self, changes: &[(&str, &str)]) {
        self.navigate.run((self.but(changes), true));
    }

    fn edited(self, keeps: impl Fn(&str, &str) -> bool, added: &[(&str, &str)]) -> String {
        let query = self.query.read();
        let kept =
            query.iter().map(|(key, value)| (key.as_str(), value.as_str())).filter(|(key, value)| keeps(key, value));
        with(&self.path.read_value(), &Vec::from_iter(kept.chain(added.iter().copied())))
    }
}

impl Default for Here {
    fn default() -> Self {
        Self::new()
    }
}
