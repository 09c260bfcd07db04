//! Who is asking, and what they may see and do.

mod directory;
mod reach;
mod secrets;
mod setup;
mod sign_in;
mod throttle;
mod tokens;
mod users;
mod viewer;

use catchment_model::{Error, Result, limits};
pub use directory::Directory;
pub use reach::Reach;
pub use secrets::{Gate, generate_password, random_hex};
pub use viewer::Viewer;

/// Refuses text that cannot name a user, persona, token or connection.
pub fn check_label(field: &str, text: &str) -> Result<()> {
    if text.is_empty() || text.trim() != text || text.contains(char::is_control) {
        Err(Error::Invalid(format!("{field} must be printable text, without spaces around it")))
    } else if text.chars().count() > limits::LABEL_CHARS {
        Err(Error::Invalid(format!("{field} is longer than the limit of {} characters", limits::LABEL_CHARS)))
    } else {
        Ok(())
    }
}
