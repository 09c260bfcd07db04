use catchment_model::{Error, Result, limits};
use serde::{Deserialize, Deserializer};

/// Deserialises what stands at `path`, naming the exact field in any error.
pub fn read<'de, T: Deserialize<'de>>(path: &str, source: impl Deserializer<'de>) -> Result<T> {
    serde_path_to_error::deserialize(source).map_err(|error| {
        let inner = error.path().to_string();
        let parts: Vec<&str> = [path, &inner].into_iter().filter(|part| !matches!(*part, "" | "." | "?")).collect();
        let cause = error.inner().to_string();
        // The path says where. A position within the event would mislead once the event is part of a file.
        let cause = cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause);
        let message = if parts.is_empty() { cause.to_owned() } else { format!("{}: {cause}", parts.join(".")) };
        // The message may quote a value of any size.
        Error::Invalid(message.chars().take(limits::NAME_BYTES).collect())
    })
}

/// A list or map that may be missing or null.
pub fn or_empty<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(source: D) -> Result<T, D::Error> {
    Option::<T>::deserialize(source).map(Option::unwrap_or_default)
}
