//! The small set of components that every page is made of.

mod calls;
mod dialog;
mod files;
mod icon;
mod inputs;
mod layout;
mod loading;
mod login;
mod markdown;
mod menus;
mod names;
mod navigation;
mod results;
mod sql;
mod task;

mod time;
mod toast;
mod troubles;

pub use calls::CallLine;
pub use catchment_model::{capitalised, counted, grouped, shortened};
pub use dialog::{DeleteButton, Dialog};
pub use files::{file_url, save_file};
pub use icon::{Glyph, Icon, Logo, kind_glyph};
pub use inputs::{Checkbox, Choice, IconButton, Names, NamesField, Suggestions, TextField, given, list_id, trimmed};
pub use layout::{Badge, Banner, Card, Empty, Field, Notice, Page, Table, Tone};
pub use loading::{describe, if_loaded, loaded};
pub use login::LoginFields;
pub use markdown::{Markdown, summary};
pub use menus::{MENU_ITEM, Menu, Popover};
pub use names::{Borrowed, NodeName, whereabouts};
pub use navigation::{Pager, Picker, Segments, Tabs, any_of};
pub use results::Results;
pub use sql::{Sql, SqlEditor};
pub use task::{Changes, Task, poll, watch};
pub use time::{Time, ago, exact, span};
pub use toast::{CopyButton, Toasts};
pub use troubles::{TroubleBadge, TroubleLine, trouble_glyph};
