mod bi;
mod checks;
mod exasol;
mod files;
mod microstrategy;
mod targets;
mod versions;

const TABLES: (&str, &str) =
    ("tables.sql", "CREATE TABLE orders (id int, amount numeric(10,2), status text, region text);");
const PAID: (&str, &str) =
    ("paid.sql", "CREATE VIEW paid AS SELECT id, amount, region FROM orders WHERE status = 'paid';");
const TOTALS: (&str, &str) =
    ("a_totals.sql", "CREATE VIEW totals AS SELECT region, sum(amount) AS total FROM paid GROUP BY region;");
