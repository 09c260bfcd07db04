//! Uploading files, and registering tables over them.

mod cards;
mod options;
mod preview;
mod register;
mod sending;
mod upload;

pub use cards::{FileCards, RegistrationNotice};
pub use upload::UploadPage;
