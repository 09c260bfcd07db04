use catchment_catalog::fault;
use catchment_model::Error;
use datafusion::{arrow::error::ArrowError, error::DataFusionError, parquet::errors::ParquetError};
use sqlparser::parser::ParserError;

use crate::worker::process::out_of_memory;

pub type Attempt<T> = Result<T, Failure>;

pub enum Failure {
    Ours(Error),
    Theirs(DataFusionError),
}

impl Failure {
    /// What the caller is told. A failure of storage is not theirs to mend, and names paths.
    pub fn explained(self, mebibytes: usize) -> Error {
        let error = match self {
            Self::Ours(error) => return error,
            Self::Theirs(error) => error,
        };
        match error.find_root() {
            DataFusionError::ResourcesExhausted(_) => out_of_memory(mebibytes),
            DataFusionError::ObjectStore(_) | DataFusionError::IoError(_) | DataFusionError::ParquetError(_) => {
                fault::internal(error)
            }
            DataFusionError::SQL(cause, _) => Error::Invalid(cause.to_string()),
            root => Error::Invalid(root.message().replace('\n', " ")),
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Ours(error)
    }
}

macro_rules! theirs {
    ($($error:ty),*) => {$(
        impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                Self::Theirs(error.into())
            }
        }
    )*};
}

theirs!(DataFusionError, ArrowError, ParquetError, ParserError);
