//! Who is asking, and what they may see and do.

mod directory;
mod reach;
mod secrets;
mod setup;
mod sign_in;
mod single_sign_on;
mod throttle;
mod tokens;
mod users;
mod viewer;

use catchment_model::naming::check_label;
pub use directory::Directory;
pub use reach::{Coverage, Reach};
pub use secrets::{Gate, check_secret, generate_password, random_hex, read_secret};
pub use single_sign_on::Vouched;
pub use viewer::Viewer;
