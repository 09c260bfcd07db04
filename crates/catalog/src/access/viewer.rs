use std::sync::Arc;

use catchment_model::{
    Error, Result, Text,
    access::{Action, Identity, Persona, User},
};

use super::reach::Coverage;
use crate::memory::Connection;

/// A signed-in user and their rights. Nothing is read or written without one, and only the catalog makes them.
#[derive(Clone)]
pub struct Viewer(Arc<Inner>);

struct Inner {
    name: Text,
    identity: Identity,
    reaches_everything: bool,
}

impl Viewer {
    pub(super) fn new(user: User, rights: Persona) -> Self {
        let globs = &rights.connections;
        let reaches_everything =
            globs.iter().any(|glob| glob == "*") && !globs.iter().any(|glob| glob.starts_with('!'));
        Self(Arc::new(Inner {
            name: user.name.as_str().into(),
            identity: Identity { user, rights },
            reaches_everything,
        }))
    }

    /// The catalog itself, carrying out what a user laid down. It never answers a request.
    pub(crate) fn acting_for(name: &str) -> Self {
        let user = User { name: name.to_owned(), ..User::default() };
        Self::new(user, Persona { connections: vec!["*".into()], can: vec![Action::Admin] })
    }

    /// The same user with the same reach, noting down what their own work did.
    pub(crate) fn as_recorder(&self) -> Self {
        self.with_only(Action::Ingest)
    }

    /// The same user with the same reach, looking up what their harvest needs and is about.
    pub(crate) fn as_reader(&self) -> Self {
        self.with_only(Action::Read)
    }

    /// A pipeline's token may look up what it records on without the right to read.
    pub(crate) fn looking_up(&self) -> Self {
        if self.may(Action::Ingest) { self.as_reader() } else { self.clone() }
    }

    fn with_only(&self, action: Action) -> Self {
        let Identity { user, rights } = self.identity().clone();
        Self::new(user, Persona { can: vec![action], ..rights })
    }

    pub fn name(&self) -> &Text {
        &self.0.name
    }

    pub fn identity(&self) -> &Identity {
        &self.0.identity
    }

    pub fn may(&self, action: Action) -> bool {
        self.0.identity.rights.allows(action)
    }

    pub fn require(&self, action: Action) -> Result<()> {
        if self.may(action) {
            return Ok(());
        }
        let (persona, action) = (&self.0.identity.user.persona, <&str>::from(action));
        Err(Error::Forbidden(format!("this needs the {action} right, which your persona ({persona}) does not have")))
    }

    pub(crate) fn reaches_everything(&self) -> bool {
        self.0.reaches_everything
    }

    pub(crate) fn coverage(&self, connection: &Connection) -> Coverage {
        Coverage::new(&self.0.identity.rights.connections, connection)
    }
}
