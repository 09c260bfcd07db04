//! The small set of components that every page is made of.

mod icon;
mod layout;
mod loading;
mod markdown;
mod names;
mod navigation;
mod sql;
mod text;
mod time;
mod toast;

pub use icon::{Glyph, Icon, Logo, kind_glyph};
pub use layout::{Badge, Card, Empty, Field, Notice, Page, Table, Tone};
pub use loading::{describe, loaded};
pub use markdown::{Markdown, summary};
pub use names::{NodeName, whereabouts};
pub use navigation::{Pager, Segments, Tabs};
pub use sql::Sql;
pub use text::{capitalised, counted, grouped, shortened};
pub use time::{Time, span};
pub use toast::{CopyButton, Toasts};
