//! One module for each page.

mod account;
mod catalog;
mod home;
mod node;
mod not_found;
mod search;
mod sign_in;

pub use account::AccountPage;
pub use catalog::CatalogPage;
pub use home::HomePage;
pub use node::{NodePage, Writer};
pub use not_found::NotFoundPage;
pub use search::SearchPage;
pub use sign_in::{SetupPage, SignInPage};
