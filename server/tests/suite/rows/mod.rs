//! Records and their traces. Flows are tested with the engines that they load.

mod oracle;
mod records;
