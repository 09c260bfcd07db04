//! Versioned harvests of outside systems, the lineage mart and push targets.
