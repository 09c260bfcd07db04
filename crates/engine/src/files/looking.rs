//! Listing, downloading and previewing.

use catchment_catalog::{Viewer, fault};
use catchment_model::{
    Error, Result, Timestamp,
    files::{FileQuery, FileRecord, FileVersion, Format, Outline, Preview, ReadOptions, Registration, VersionQuery},
    limits::page_size,
    naming::Titled,
};
use sea_orm::{ColumnTrait, QueryFilter, QuerySelect, QueryTrait};

use super::{
    Incoming, LocalFile,
    guards::embedded_table,
    store::{Registered, Version, file_version},
};
use crate::Engine;

pub struct Download {
    /// It ends as files of its format do.
    pub name: String,
    pub bytes: u64,
    pub content: Incoming,
}

impl Engine {
    pub async fn file(&self, viewer: &Viewer, query: &FileQuery) -> Result<FileRecord> {
        let (titled, newest) = self.version(viewer, &query.reference, None).await?;
        let page = Version::newest_first(&newest.file).offset(u64::from(query.offset.unwrap_or(0)));
        let page = page.limit(page_size(query.limit)? as u64).all(self.catalog.reader()).await.map_err(fault::store)?;
        let described = |version: &Version| {
            Ok(FileVersion {
                number: version.number as u32,
                format: version.format()?,
                bytes: version.bytes as u64,
                created_at: Timestamp(version.created_at),
                created_by: version.created_by.clone(),
                is_readable: self.pass_guards(viewer, &titled.title, &version.guards()?).is_ok(),
            })
        };
        Ok(FileRecord {
            link: self.catalog.link(viewer, &newest.file)?,
            newest: described(&newest)?,
            versions: page.iter().map(described).collect::<Result<_>>()?,
            tables: self.tables_over(viewer, &newest.file).await?,
            connection: titled.connection,
        })
    }

    pub async fn download(&self, viewer: &Viewer, query: &VersionQuery) -> Result<Download> {
        let (Titled { title, .. }, version) = self.readable_version(viewer, query).await?;
        let format = version.format()?;
        let name = if Format::of(&title) == Some(format) { title } else { format!("{title}.{}", format.extension()) };
        Ok(Download { name, bytes: version.bytes as u64, content: self.content(&version).await? })
    }

    pub async fn preview(&self, viewer: &Viewer, query: &VersionQuery, options: ReadOptions) -> Result<Preview> {
        let (_, version) = self.readable_version(viewer, query).await?;
        self.preview_local(&self.local(&version).await?, options).await
    }

    /// A version on this machine's disk, and its guards.
    pub(crate) async fn open_file(
        &self,
        viewer: &Viewer,
        query: &VersionQuery,
    ) -> Result<(Titled, LocalFile, Vec<String>)> {
        let (titled, version) = self.readable_version(viewer, query).await?;
        Ok((titled, self.local(&version).await?, version.guards()?))
    }

    pub async fn registration(&self, viewer: &Viewer, table: &str) -> Result<Registration> {
        self.described(viewer, self.registered(viewer, table).await?).await
    }

    /// Those in the viewer's reach.
    pub(super) async fn tables_over(&self, viewer: &Viewer, file: &str) -> Result<Vec<Registration>> {
        let mut tables = Vec::new();
        for registered in Registered::over(self.catalog.reader(), file).await? {
            if self.catalog.link(viewer, &registered.reference()).is_ok() {
                tables.push(self.described(viewer, registered).await?);
            }
        }
        Ok(tables)
    }

    pub(super) async fn registered(&self, viewer: &Viewer, table: &str) -> Result<Registered> {
        let missing = || Error::NotFound(format!("a registration of {table}"));
        let id = self.catalog.link(viewer, table).ok().and_then(|_| embedded_table(table)).ok_or_else(missing)?;
        Registered::of(self.catalog.reader(), &id).await?.ok_or_else(missing)
    }

    /// Of a file that the viewer may see. Without a number, the newest.
    pub(super) async fn version(&self, viewer: &Viewer, file: &str, number: Option<u32>) -> Result<(Titled, Version)> {
        let titled = self.catalog.titled(viewer, file)?;
        let numbered = Version::newest_first(file)
            .apply_if(number, |all, number| all.filter(file_version::Column::Number.eq(i64::from(number))));
        let version = numbered.one(self.catalog.reader()).await.map_err(fault::store)?;
        let missing = || number.map_or(file.to_owned(), |number| format!("version {number} of {}", titled.title));
        let version = version.ok_or_else(|| Error::NotFound(missing()))?;
        Ok((titled, version))
    }

    pub(super) async fn readable_version(&self, viewer: &Viewer, query: &VersionQuery) -> Result<(Titled, Version)> {
        let (titled, version) = self.version(viewer, &query.reference, query.version).await?;
        self.pass_guards(viewer, &titled.title, &version.guards()?).map(|()| (titled, version))
    }

    async fn described(&self, viewer: &Viewer, registered: Registered) -> Result<Registration> {
        let (table, file) =
            (self.catalog.link(viewer, &registered.reference())?, self.catalog.link(viewer, &registered.file).ok());
        let Registered { id, options, version, outline, problem, .. } = registered.clone();
        let shown = Registration { id, table, file, options, version: version as u32, outline, problem };
        if shown.file.is_some() && self.may_quote(viewer, &registered).await? {
            return Ok(shown);
        }
        let problem = shown.problem.map(|_| "the reason is withheld, because it may quote the file".to_owned());
        Ok(Registration { problem, outline: Outline { notes: Vec::new(), ..shown.outline }, ..shown })
    }

    /// Notes quote the version that a table holds, and problems the newest.
    async fn may_quote(&self, viewer: &Viewer, registered: &Registered) -> Result<bool> {
        let newest = Version::newest(self.catalog.reader(), &registered.file).await?;
        let mut guards = newest.map(|newest| newest.guards()).transpose()?.unwrap_or_default();
        guards.extend(self.definition_of(&registered.table).await?.into_iter().flat_map(|table| table.guards));
        Ok(self.pass_guards(viewer, &registered.table.name, &guards).is_ok())
    }
}
