mod ingestion;
mod reading;
