//! Files that people send.

use bytes::Bytes;
use catchment_catalog::Viewer;
use catchment_model::{
    Error, Result,
    access::Action,
    files::{Preview, ReadOptions, Upload, Uploaded},
    naming::{Shelf, Titled},
};
use futures_util::stream::BoxStream;

use crate::Engine;

/// The bytes of a file, as they come.
pub type Incoming = BoxStream<'static, Result<Bytes>>;

impl Engine {
    /// Adds a version, and moves the tables over the file onto it. All that can be is checked before a byte is taken.
    pub async fn upload(
        &self,
        viewer: &Viewer,
        upload: Upload,
        options: ReadOptions,
        content: Incoming,
    ) -> Result<Uploaded> {
        let titled = Titled::new(Shelf::Uploads, upload.connection, upload.name);
        let link = self.catalog.titled_link(viewer, Action::Write, &titled)?;
        // The format belongs to the version, and the rest to the table.
        let format = options.format_of(&titled.title)?;
        let options = Some(ReadOptions { format: None, ..options }).filter(|given| *given != ReadOptions::default());
        let wanted = match &upload.table {
            Some(table) => Some(self.terms(viewer, &link.reference, &titled.connection, table, options).await?),
            None if options.is_some() => {
                return Err(Error::Invalid(
                    "the options for reading a file belong to a table; name one with table".into(),
                ));
            }
            None => None,
        };
        let file = self.spool(content, format).await?;
        let staged = self.stage(viewer, titled, &file, Vec::new(), wanted).await?;
        let link = staged.link.clone();
        let version = self.publish(viewer, vec![staged], None).await?[0];
        Ok(Uploaded { tables: self.tables_over(viewer, &link.reference).await?, link, version })
    }

    /// The table that a file would give, were it uploaded.
    pub async fn preview_upload(
        &self,
        viewer: &Viewer,
        name: &str,
        options: ReadOptions,
        content: Incoming,
    ) -> Result<Preview> {
        viewer.require(Action::Write)?;
        let file = self.spool(content, options.format_of(name)?).await?;
        self.preview_local(&file, options).await
    }
}
