//! One module for each page.

mod account;
mod admin;
mod catalog;
mod duplicates;
mod home;
mod labels;
mod map;
mod my_objects;
mod node;
mod not_found;
mod query;
mod search;
mod sign_in;
mod sql;

pub use account::AccountPage;
pub use admin::AdminPage;
pub use catalog::CatalogPage;
pub use duplicates::DuplicatesPage;
pub use home::HomePage;
pub use labels::{GlossaryPage, LabelPage};
pub use map::MapPage;
pub use my_objects::MyObjectsPage;
pub use node::NodePage;
pub use not_found::NotFoundPage;
pub use query::QueryPage;
pub use search::SearchPage;
pub use sign_in::{SetupPage, SignInPage};
pub use sql::SqlPage;
