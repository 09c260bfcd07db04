-- dialect: duckdb
-- known: t(k, a, b) u(k, c)

SELECT * EXCLUDE (k) REPLACE (a + b AS a) RENAME (b AS z) FROM t
--> query <- t
-->   a <- t.a transformation, t.b transformation
-->   z <- t.b

FROM u
--> query <- u
-->   k <- u.k
-->   c <- u.c

FROM t SELECT a + 1 AS x, x * b AS y, WHERE y > 0 ORDER BY ALL
--> query <- t
-->   x <- t.a transformation
-->   y <- t.a transformation, t.b transformation
-->   (rows) <- t.a filter, t.b filter

SELECT k, sum(a) AS s FROM t GROUP BY ALL QUALIFY row_number() OVER (ORDER BY s) = 1
--> query <- t
-->   k <- t.k
-->   s <- t.a aggregation
-->   (rows) <- t.a filter, t.k group

SELECT list_transform(a, x -> x + b) AS l, k -> '$.x' AS j, {'f': a, 'g': b}.f AS s, a[1:2] AS p, a // b AS d FROM t
--> query <- t
-->   l <- t.a transformation, t.b transformation
-->   j <- t.k transformation
-->   s <- t.a transformation, t.b transformation
-->   p <- t.a transformation
-->   d <- t.a transformation, t.b transformation

SELECT [x + b FOR x IN a IF x > k] AS l, list_filter(a, lambda x: x > b) AS f FROM t
--> query <- t
-->   l <- t.a transformation, t.b transformation, t.k transformation
-->   f <- t.a transformation, t.b transformation

SELECT COLUMNS('a|b') FROM t
--> query <- t
-->   _col0
--> ! opaque at line 1, column 8: COLUMNS(...) is not expanded

SELECT * FROM t UNION ALL BY NAME SELECT * FROM u
--> query <- t, u
-->   k <- t.k, u.k
-->   a <- t.a
-->   b <- t.b
-->   c <- u.c

INSERT INTO u BY NAME SELECT a AS c FROM t
--> insert u <- t
-->   c <- t.a

INSERT OR REPLACE INTO u FROM (SELECT a, b FROM t)
--> insert u <- t
-->   k <- t.a
-->   c <- t.b

SELECT * FROM t ANTI JOIN u USING (k)
--> query <- t, u
-->   k <- t.k
-->   a <- t.a
-->   b <- t.b
-->   (rows) <- t.k join, u.k join

SELECT c FROM t ASOF LEFT JOIN u ON t.k >= u.k
--> query <- t, u
-->   c <- u.c
-->   (rows) <- t.k join, u.k join

SELECT x FROM read_parquet('a.parquet') UNION SELECT y FROM 'b.csv'
--> query
-->   x
--> ! opaque at line 1, column 15: what read_parquet reads is outside this SQL
--> ! opaque at line 1, column 1: 'b.csv' is a file or stage, not a table

SELECT total: a + b FROM t
--> query <- t
-->   total <- t.a transformation, t.b transformation

CREATE TABLE n AS PIVOT t ON k IN ('x', 'y') USING sum(a)
--> create_table n <- t
-->   b <- t.b
-->   x <- t.a aggregation
-->   y <- t.a aggregation
-->   (rows) <- t.b group, t.k group

CREATE TABLE n AS UNPIVOT t ON a, b INTO NAME which VALUE amount
--> create_table n <- t
-->   k <- t.k
-->   which <- t.a condition, t.b condition
-->   amount <- t.a, t.b

SELECT a FROM t USING SAMPLE 10% (bernoulli)
--> query <- t
-->   a <- t.a

-- dialect: datafusion
SELECT arrow_cast(a, 'Int8') AS x, b['f'] AS y, unnest(k) AS z FROM t
--> query <- t
-->   x <- t.a transformation
-->   y <- t.b transformation
-->   z <- t.k transformation

-- dialect: datafusion
CREATE EXTERNAL TABLE e (x INT) STORED AS CSV LOCATION 'e.csv' OPTIONS ('has_header' 'true')
--> create_table e
-->   x

PIVOT t ON k USING sum(a) GROUP BY b
--> query <- t
-->   b <- t.b
-->   *
-->   (rows) <- t.b group, t.k group
--> ! unknown_schema at line 1, column 1: the columns of a function, struct or file are not known, so * is not expanded

SELECT k, s: sum(a), {f: b, g: k} AS o FROM t
--> query <- t
-->   k <- t.k
-->   s <- t.a aggregation
-->   o <- t.b transformation, t.k transformation
