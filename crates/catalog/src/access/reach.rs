//! Which nodes a persona's globs cover.

use std::cell::RefCell;

use catchment_model::{access::Action, naming::Platform};
use foldhash::HashMap;
use sea_orm::{
    Condition,
    sea_query::{Expr, ExprTrait, extension::sqlite::SqliteBinOper},
};
use wildmatch::WildMatch;

use super::Viewer;
use crate::{
    memory::{Connection, ConnectionId, Connections, Node},
    store::tables::node,
};

/// What a viewer reaches for one action. It remembers each connection that it has looked at, so keep it for one request.
pub struct Reach<'a> {
    viewer: &'a Viewer,
    is_allowed: bool,
    by_connection: RefCell<HashMap<ConnectionId, Coverage>>,
}

/// The part of one connection that a list of globs covers.
#[derive(Default)]
pub struct Coverage {
    included: Paths,
    excluded: Paths,
}

#[derive(Default)]
struct Paths {
    all: bool,
    /// As keys are written: in lower case where case is ignored, and without a leading slash.
    globs: Vec<WildMatch>,
}

impl<'a> Reach<'a> {
    pub fn new(viewer: &'a Viewer, action: Action) -> Self {
        Self { viewer, is_allowed: viewer.may(action), by_connection: RefCell::default() }
    }

    pub fn is_everything(&self) -> bool {
        self.is_allowed && self.viewer.reaches_everything()
    }

    pub fn covers(&self, connections: &Connections, node: &Node) -> bool {
        self.test(connections, node.connection, |coverage| coverage.covers(&node.key.path))
    }

    pub fn covers_whole(&self, connections: &Connections, connection: ConnectionId) -> bool {
        self.test(connections, connection, Coverage::is_whole)
    }

    pub fn administers(&self, connections: &Connections, connection: ConnectionId) -> bool {
        self.viewer.may(Action::Admin) && self.covers_whole(connections, connection)
    }

    pub fn covers_some(&self, connections: &Connections, connection: ConnectionId) -> bool {
        self.test(connections, connection, Coverage::is_some)
    }

    /// The same test as `covers`, in SQL, on the `nodes` table joined as `table`.
    pub fn condition(&self, connections: &Connections, table: &'static str, is_sqlite: bool) -> Condition {
        if self.is_everything() || !self.is_allowed {
            return Condition::all().add(Expr::val(self.is_allowed));
        }
        let (connection, path) = (Expr::col((table, node::Column::Connection)), Expr::col((table, node::Column::Path)));
        let (mut whole, mut partial) = (Vec::new(), Condition::any());
        for id in connections.all().iter().map(|connection| connection.id) {
            let coverage = self.viewer.coverage(connections.principal(id));
            if coverage.is_whole() {
                whole.push(id);
            } else if coverage.is_some() {
                let (included, excluded) =
                    (coverage.included.condition(&path, is_sqlite), coverage.excluded.condition(&path, is_sqlite));
                partial =
                    partial.add(Condition::all().add(connection.clone().eq(id)).add(included).add(excluded.not()));
            }
        }
        partial.add(connection.is_in(whole))
    }

    fn test(&self, connections: &Connections, id: ConnectionId, holds: impl FnOnce(&Coverage) -> bool) -> bool {
        if self.is_everything() || !self.is_allowed {
            return self.is_allowed;
        }
        let mut known = self.by_connection.borrow_mut();
        holds(known.entry(id).or_insert_with(|| self.viewer.coverage(connections.principal(id))))
    }
}

impl Coverage {
    pub fn new(globs: &[String], connection: &Connection) -> Self {
        let mut coverage = Self::default();
        for glob in globs {
            match glob.strip_prefix('!') {
                // Giving a connection a new name must not lift what was kept from a persona under the old one.
                Some(glob) => {
                    let names = connection.other_names.iter().chain([&connection.name]);
                    names.for_each(|name| coverage.excluded.add(glob, name, connection.platform()));
                }
                None => coverage.included.add(glob, &connection.name, connection.platform()),
            }
        }
        coverage
    }

    pub fn is_whole(&self) -> bool {
        self.included.all && self.excluded.is_empty()
    }

    /// Whether a glob names the connection itself, as creating it needs.
    pub fn is_named(&self) -> bool {
        self.included.all && !self.excluded.all
    }

    pub fn is_some(&self) -> bool {
        !self.included.is_empty() && !self.excluded.all
    }

    pub fn covers(&self, path: &str) -> bool {
        self.included.holds(path) && !self.excluded.holds(path)
    }
}

impl Paths {
    /// A glob names whole connections, or paths after a slash. A connection's own name may hold slashes too.
    fn add(&mut self, glob: &str, connection: &str, platform: Platform) {
        let names_it = |glob: &str| WildMatch::new(glob).matches(connection);
        self.all |= names_it(glob);
        for (slash, _) in glob.match_indices('/').filter(|&(slash, _)| names_it(&glob[..slash])) {
            match &glob[slash + 1..] {
                "*" => self.all = true,
                path => {
                    // A file's path starts with a slash, which nobody should have to write twice.
                    let path = path.trim_start_matches('/');
                    let folded = if platform.ignores_case { path.to_lowercase() } else { path.to_owned() };
                    self.globs.push(WildMatch::new(&folded));
                }
            }
        }
    }

    /// The same test as `holds`, in SQL.
    fn condition(&self, path: &Expr, is_sqlite: bool) -> Condition {
        let matches = |glob: &WildMatch| match is_sqlite {
            // SQLite's LIKE ignores case.
            true => path.clone().binary(SqliteBinOper::Glob, glob.pattern().replace('[', "[[]")),
            false => {
                let literal = glob.pattern().replace('\\', "\\\\").replace('%', "\\%").replace('_', "\\_");
                path.clone().like(literal.replace('*', "%").replace('?', "_"))
            }
        };
        self.globs.iter().map(matches).fold(Condition::any().add(Expr::val(self.all)), Condition::add)
    }

    fn is_empty(&self) -> bool {
        !self.all && self.globs.is_empty()
    }

    fn holds(&self, path: &str) -> bool {
        self.all || self.globs.iter().any(|glob| glob.matches(path.trim_start_matches('/')))
    }
}
