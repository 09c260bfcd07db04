//! Fetches the definitions of everything in MicroStrategy's projects that lineage passes through.

mod client;

use std::collections::BTreeMap;

use catchment_intake::harvest::microstrategy::{Class, Object, Project};
use catchment_model::{
    Error, Result, counted,
    harvest::{SourceSettings, Unread},
};
use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::Value;

use self::client::Client;
pub use self::client::server_of;
use crate::{harvesting::Progress, remote::patiently};

const OBJECTS_A_PAGE: usize = 200;
const REQUESTS_AT_ONCE: usize = 4;
/// Documents, datasets, metrics, attributes, facts and logical tables.
const TYPES: [u32; 6] = [55, 3, 4, 12, 13, 15];

/// Classes and names by id.
type Listing = BTreeMap<String, (Class, String)>;

pub async fn count_projects(settings: &SourceSettings) -> Result<usize> {
    let client = Client::open(settings).await?;
    let projects = projects(&client).await;
    client.close().await;
    Ok(projects?.len())
}

pub async fn crawl(settings: &SourceSettings, progress: &Progress) -> Result<(Vec<Project>, Vec<Unread>)> {
    let client = Client::open(settings).await?;
    let crawled = crawl_projects(&client, settings, progress).await;
    client.close().await;
    crawled
}

async fn crawl_projects(
    client: &Client,
    settings: &SourceSettings,
    progress: &Progress,
) -> Result<(Vec<Project>, Vec<Unread>)> {
    let (mut read, mut unread) = (Vec::new(), Vec::new());
    for (name, id) in projects(client).await?.into_iter().filter(|(name, _)| !settings.patterns.excludes(&[name])) {
        progress.set(format!("listing {name}"));
        match patiently(|| list(client, &id)).await? {
            Ok(listing) => read.push(fetch(client, &id, name, listing, progress).await?),
            Err(cause) => unread.push(Unread { part: vec![name], cause }),
        }
    }
    Ok((read, unread))
}

/// Ids by name.
async fn projects(client: &Client) -> Result<BTreeMap<String, String>> {
    let unlisted = |cause: &str| Error::Invalid(format!("MicroStrategy did not list its projects: {cause}"));
    let projects = client.get(None, "/projects").await?.map_err(|cause| unlisted(&cause))?;
    let projects = projects.as_array().ok_or_else(|| unlisted("the reply is not a list"))?;
    Ok(projects
        .iter()
        .filter_map(|project| Some((project["name"].as_str()?.to_owned(), project["id"].as_str()?.to_owned())))
        .collect())
}

async fn list(client: &Client, project: &str) -> Result<Result<Listing, String>> {
    let mut listing = Listing::new();
    for kind in TYPES {
        let (mut offset, mut expected) = (0, None);
        while expected.is_none_or(|total| offset < total) {
            let page = client
                .get(Some(project), &format!("/searches/results?type={kind}&offset={offset}&limit={OBJECTS_A_PAGE}"))
                .await?;
            let page = match page {
                Ok(page) => page,
                Err(refusal) => return Ok(Err(refusal)),
            };
            let (Some(total), found) =
                (page["totalItems"].as_u64(), page["result"].as_array().map_or(&[][..], Vec::as_slice))
            else {
                return Ok(Err("a search did not say how much it found".into()));
            };
            // An object that slipped between two pages would be taken for deleted.
            if *expected.get_or_insert(total) != total || found.is_empty() && offset < total {
                return Err(Error::Unavailable("MicroStrategy's objects keep changing while they are listed".into()));
            }
            offset += found.len() as u64;
            let entry = |object: &Value| {
                Some((
                    object["id"].as_str()?.to_owned(),
                    (class_of(kind, object)?, object["name"].as_str()?.to_owned()),
                ))
            };
            listing.extend(found.iter().filter_map(entry));
        }
    }
    Ok(Ok(listing))
}

fn class_of(kind: u32, object: &Value) -> Option<Class> {
    let is_dashboard = object["viewMedia"].as_i64().is_some_and(|media| media & 0xE800_0000 == 0x6000_0000);
    Some(match (kind, object["subtype"].as_u64()) {
        (55, _) if is_dashboard => Class::Dashboard,
        (55, _) => Class::Document,
        (3, Some(776 | 779)) => Class::Cube,
        (3, _) => Class::Report,
        // Subtotals.
        (4, Some(1025 | 1026)) => return None,
        (4, _) => Class::Metric,
        (12, _) => Class::Attribute,
        (13, _) => Class::Fact,
        _ => Class::Table,
    })
}

/// Goes on to the filters and tables that the definitions name.
async fn fetch(
    client: &Client,
    project: &str,
    name: String,
    mut wanted: Listing,
    progress: &Progress,
) -> Result<Project> {
    let mut objects: BTreeMap<String, Object> = BTreeMap::new();
    while !wanted.is_empty() {
        let total = objects.len() + wanted.len();
        let fetches: Vec<_> =
            wanted.into_iter().map(|(id, (class, name))| define(client, project, id, class, name)).collect();
        let mut fetched = stream::iter(fetches).buffer_unordered(REQUESTS_AT_ONCE);
        while let Some((id, object)) = fetched.try_next().await? {
            objects.insert(id, object);
            progress.set(format!("reading {name}: {} of {}", objects.len(), counted(total, "object")));
        }
        let helpers = objects.values().flat_map(Object::helpers).filter(|(_, id)| !objects.contains_key(*id));
        wanted =
            helpers.map(|(class, id)| (id.to_owned(), (class, format!("{class:?} {id}").to_lowercase()))).collect();
    }
    Ok(Project { name, objects })
}

async fn define(client: &Client, project: &str, id: String, class: Class, name: String) -> Result<(String, Object)> {
    let key = String::from_iter(url::form_urlencoded::byte_serialize(id.as_bytes()));
    let path = match class {
        Class::Dashboard => format!("/v2/dossiers/{key}/definition"),
        Class::Document => format!("/documents/{key}/definition"),
        Class::Report => format!("/model/reports/{key}?showExpressionAs=tree"),
        Class::Cube => format!("/model/cubes/{key}?showExpressionAs=tree"),
        Class::Metric => format!("/model/metrics/{key}?showExpressionAs=tokens"),
        Class::Attribute => format!("/model/attributes/{key}?showExpressionAs=tree"),
        Class::Fact => format!("/model/facts/{key}?showExpressionAs=tree"),
        Class::Filter => format!("/model/filters/{key}?showExpressionAs=tree"),
        Class::Table => format!("/model/tables/{key}"),
    };
    let definition = client.get(Some(project), &path).await?;
    let own_name = definition.as_ref().ok().and_then(|definition| definition["information"]["name"].as_str());
    let name = own_name.filter(|_| matches!(class, Class::Filter | Class::Table)).map_or(name, String::from);
    Ok((id, Object { class, name, definition }))
}
