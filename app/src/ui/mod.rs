//! The small set of components that every page is made of.

mod dialog;
mod icon;
mod inputs;
mod layout;
mod loading;
mod markdown;
mod names;
mod navigation;
mod sql;
mod task;
mod text;
mod time;
mod toast;

pub use dialog::{DeleteButton, Dialog};
pub use icon::{Glyph, Icon, Logo, kind_glyph};
pub use inputs::{Checkbox, Choice, IconButton, Names, NamesField, Suggestions, TextField, list_id};
pub use layout::{Badge, Breadcrumbs, Card, Empty, Field, Notice, Page, Table, Tone};
pub use loading::{describe, loaded};
pub use markdown::{Markdown, summary};
pub use names::{NodeName, whereabouts};
pub use navigation::{Pager, Segments, Tabs};
pub use sql::Sql;
pub use task::{Changes, Task, watch};
pub use text::{capitalised, counted, grouped, shortened};
pub use time::{Time, span};
pub use toast::{CopyButton, Toasts};
