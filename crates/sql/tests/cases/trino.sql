-- dialect: trino

SELECT "A" AS "B", r.f.g, m['k'] AS v, try(c / d) AS q, U&'\0041' AS u, DECIMAL '1.5' AS n, IF(e, f, g) AS i FROM "Lake".s.T
--> query <- lake.s.t
-->   b <- lake.s.t.a
-->   g <- lake.s.t.r transformation
-->   v <- lake.s.t.m transformation
-->   q <- lake.s.t.c transformation, lake.s.t.d transformation
-->   u
-->   n
-->   i <- lake.s.t.e condition, lake.s.t.f transformation, lake.s.t.g transformation

SELECT u.a, u.b, u.c FROM t CROSS JOIN UNNEST(t.xs, t.ys) AS u (a, b, c)
--> query <- t
-->   a <- t.xs transformation
-->   b
-->   c <- t.ys transformation
--> ! unknown_schema at line 1, column 62: the element types are not known, so the columns of UNNEST cannot be matched to its arguments

SELECT zip_with(a, b, (x, y) -> x + y + c) AS z, filter(d, x -> x.ok) AS f, transform(e, x -> 1) AS o, transform(g, x -> 'k') AS p FROM t
--> query <- t
-->   z <- t.a transformation, t.b transformation, t.c transformation
-->   f <- t.d transformation
-->   o <- t.e transformation
-->   p <- t.g transformation

SELECT json_object(KEY 'a' VALUE x, 'b' : y NULL ON NULL) AS o, json_value(j, 'lax $.a' PASSING p AS v DEFAULT d ON EMPTY) AS v, json_exists(j, 'lax $.a' FALSE ON ERROR) AS e FROM t
--> query <- t
-->   o <- t.x transformation, t.y transformation
-->   v <- t.d transformation, t.j transformation, t.p transformation
-->   e <- t.j transformation

SELECT j.id, j.deep FROM t, JSON_TABLE(t.doc, 'lax $' COLUMNS (id BIGINT PATH 'lax $.id', NESTED PATH 'lax $.n' COLUMNS (deep VARCHAR))) AS j
--> query <- t
-->   id <- t.doc transformation
-->   deep <- t.doc transformation

SELECT * FROM t MATCH_RECOGNIZE (PARTITION BY k ORDER BY ts MEASURES A.price AS opening, FINAL LAST(U.price) AS closing
ONE ROW PER MATCH AFTER MATCH SKIP PAST LAST ROW PATTERN (A B+) SUBSET U = (A, B) DEFINE B AS price < PREV(price))
--> query <- t
-->   k <- t.k
-->   opening <- t.price window
-->   closing <- t.price window
-->   (rows) <- t.k group, t.price filter, t.ts sort

SELECT a FROM t FOR TIMESTAMP AS OF TIMESTAMP '2020-01-01 00:00:00 UTC' AS x JOIN u FOR VERSION AS OF 'audit' y ON x.a = y.b
--> query <- t, u
-->   a <- t.a
-->   (rows) <- t.a join, u.b join

-- known: t(a, b, c)
SELECT * FROM TABLE(exclude_columns(input => TABLE(t), columns => DESCRIPTOR(b)))
--> query <- t
-->   *
--> ! opaque at line 1, column 21: columns are not followed through exclude_columns
--> ! unknown_schema at line 1, column 1: the columns of a function, struct or file are not known, so * is not expanded

SELECT a FROM t GROUP BY DISTINCT ROLLUP (a, b), CUBE (c) OFFSET 2 LIMIT ALL
--> query <- t
-->   a <- t.a
-->   (rows) <- t.a group, t.b group, t.c group

SELECT (r).*, CAST(ROW(a) AS ROW(x INT)).* AS (p) FROM t
--> query <- t
-->   p <- t.a transformation
-->   *
--> ! unknown_schema at line 1, column 1: the columns of a function, struct or file are not known, so * is not expanded

WITH SESSION query_max_run_time = '1h' WITH c AS (SELECT a FROM t) SELECT a FROM c
--> query <- t
-->   a <- t.a

CREATE OR REPLACE MATERIALIZED VIEW m COMMENT 'AS' WITH (partitioning = ARRAY['a']) AS WITH c AS (SELECT a FROM t) SELECT a FROM c
--> create_materialized_view m <- t
-->   a <- t.a

SELECT lag(a) IGNORE NULLS OVER (ORDER BY b GROUPS BETWEEN 1 PRECEDING AND CURRENT ROW) AS l, trim(LEADING FROM c) AS c, d AT TIME ZONE 'UTC' AS d, count(*) FILTER (WHERE e) AS n, current_user AS me FROM t
--> query <- t
-->   l <- t.a window, t.b window
-->   c <- t.c transformation
-->   d <- t.d transformation
-->   n <- t.e condition
-->   me

SELECT x FROM (VALUES 1, 2) AS v (x)
--> query
-->   x

SELECT ROW(a, b)[1] AS f, c + INTERVAL '1' DAY AS i, ARRAY[d][1] AS e, normalize(s, NFC) AS n, listagg(DISTINCT z, ',') WITHIN GROUP (ORDER BY z) AS l FROM t
--> query <- t
-->   f <- t.a transformation, t.b transformation
-->   i <- t.c transformation
-->   e <- t.d transformation
-->   n <- t.s transformation
-->   l <- t.z aggregation

ALTER TABLE t EXECUTE optimize; SET SESSION a.b = 1; SHOW CREATE TABLE t; ANALYZE t; CREATE SCHEMA s WITH (location = 'x')
--> nothing

UNLOAD (SELECT a FROM t) TO 's3://b/' WITH (format = 'JSON')
--> also reads t

SELECT listagg(x, ',' ON OVERFLOW TRUNCATE) WITHIN GROUP (ORDER BY x) AS a, listagg(y, ',' ON OVERFLOW TRUNCATE '..') WITHIN GROUP (ORDER BY y) AS b,
listagg(z, ',' ON OVERFLOW TRUNCATE WITHOUT COUNT) WITHIN GROUP (ORDER BY z) AS c FROM s
--> query <- s
-->   a <- s.x aggregation
-->   b <- s.y aggregation
-->   c <- s.z aggregation
