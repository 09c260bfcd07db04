//! Making and checking secrets. None is stored but as a hash.

use argon2::{
    Argon2,
    password_hash::{PasswordHasher, PasswordVerifier, phc::PasswordHash},
};
use catchment_model::{Error, Result, limits::PASSWORD_CHARS};
use sha2::{Digest, Sha256};
use tokio::sync::Semaphore;

use super::throttle::Throttle;
use crate::fault;

/// Each hash takes 19 MiB and a core, so a flood of sign-ins has to queue.
const HASHES_AT_ONCE: usize = 1;

pub type SecretHash = [u8; 32];

pub fn random_hex<const BYTES: usize>() -> String {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).expect("the operating system supplies random bytes");
    hex::encode(bytes)
}

pub fn generate_password() -> String {
    random_hex::<8>()
}

/// Tokens are long and random, so a fast hash keeps them as safe as a slow one would.
pub fn hash_secret(secret: &str) -> SecretHash {
    Sha256::digest(secret).into()
}

/// The secrets of other systems are never stored, only where to find them.
pub fn check_secret(field: &str, reference: &str) -> Result<()> {
    if reference.starts_with("env:") || reference.starts_with("file:") {
        return Ok(());
    }
    Err(Error::Invalid(format!("{field}: say where the secret is, as env:NAME or file:PATH; it is never stored")))
}

/// Follows a reference that has passed [`check_secret`].
pub fn read_secret(reference: &str) -> std::io::Result<String> {
    let secret = match reference.strip_prefix("env:") {
        Some(name) => std::env::var(name).map_err(std::io::Error::other),
        None => std::fs::read_to_string(reference.strip_prefix("file:").unwrap_or_default()),
    };
    secret
        .map(|secret| secret.trim().to_owned())
        .map_err(|cause| std::io::Error::other(format!("{reference}: {cause}")))
}

/// Stands between callers and password hashing.
pub struct Gate {
    pub(super) throttle: Throttle,
    hashing: Semaphore,
}

impl Default for Gate {
    fn default() -> Self {
        Self { throttle: Throttle::default(), hashing: Semaphore::new(HASHES_AT_ONCE) }
    }
}

impl Gate {
    pub(super) async fn hash(&self, password: String) -> Result<String> {
        if !PASSWORD_CHARS.contains(&password.chars().count()) {
            let (fewest, most) = PASSWORD_CHARS.into_inner();
            return Err(Error::Invalid(format!("a password has between {fewest} and {most} characters")));
        }
        let hashed = self.in_turn(move || Argon2::default().hash_password(password.as_bytes())).await?;
        Ok(hashed.map_err(fault::internal)?.to_string())
    }

    /// Takes as long without a stored hash, so that timing does not tell which users exist.
    pub(super) async fn verify(&self, password: String, stored: Option<String>) -> Result<bool> {
        self.in_turn(move || match stored.as_deref().map(PasswordHash::new) {
            Some(Ok(stored)) => Argon2::default().verify_password(password.as_bytes(), &stored).is_ok(),
            _ => {
                let _ = std::hint::black_box(Argon2::default().hash_password(password.as_bytes()));
                false
            }
        })
        .await
    }

    async fn in_turn<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        let _permit = self.hashing.acquire().await.map_err(fault::internal)?;
        tokio::task::spawn_blocking(work).await.map_err(fault::internal)
    }
}
