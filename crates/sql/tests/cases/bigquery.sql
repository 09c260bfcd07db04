-- dialect: bigquery

SELECT a FROM my-project-123.sales.events_* WHERE _TABLE_SUFFIX > "2020" # a comment
--> query <- my-project-123.sales.events_*
-->   a <- my-project-123.sales.events_*.a

SELECT i.sku, n, tag FROM `p.d.t` o, UNNEST(o.items) AS i WITH OFFSET AS n, o.tags tag
--> query <- p.d.t
-->   sku <- p.d.t.items transformation
-->   n <- p.d.t.items transformation
-->   tag <- p.d.t.tags transformation

-- known: t(id, items)
SELECT sku, (SELECT sum(qty) FROM UNNEST(items)) AS total FROM t, UNNEST(items)
--> query <- t
-->   sku <- t.items transformation
-->   total <- t.items aggregation

SELECT DATE_DIFF(a, b, DAY) AS d, DATE_TRUNC(day, WEEK(MONDAY)) AS w, DATE_ADD(c, INTERVAL n DAY) AS e, xs[SAFE_OFFSET(0)].f AS f, SAFE.LOG(g) AS l, r'\d' AS r, EXTRACT(DATE FROM h AT TIME ZONE 'UTC') AS x FROM t
--> query <- t
-->   d <- t.a transformation, t.b transformation
-->   w <- t.day transformation
-->   e <- t.c transformation, t.n transformation
-->   f <- t.xs transformation
-->   l <- t.g transformation
-->   r
-->   x <- t.h transformation

SELECT ARRAY(SELECT AS STRUCT x.a, b FROM UNNEST(xs) x) AS l, STRUCT<p INT64>(c) AS s, ARRAY<INT64>[d] AS y, ARRAY_AGG(e IGNORE NULLS ORDER BY f LIMIT 1)[OFFSET(0)] AS z FROM t
--> query <- t
-->   l <- t.xs transformation
-->   s <- t.c transformation
-->   y <- t.d transformation
-->   z <- t.e aggregation, t.f aggregation

SELECT a, b FROM (SELECT * EXCEPT (c) REPLACE (a + c AS a) FROM t FOR SYSTEM_TIME AS OF CURRENT_TIMESTAMP())
--> query <- t
-->   a <- t.a transformation, t.c transformation
-->   b <- t.b

CREATE OR REPLACE TABLE d.n PARTITION BY DATE(ts) CLUSTER BY a OPTIONS (description = """x; y""") AS SELECT ts FROM d.t
--> create_table d.n <- d.t
-->   ts <- d.t.ts

CREATE TABLE n (s STRUCT<a INT64, b ARRAY<STRING>>, c INT64)
--> create_table n
-->   s
-->   c

-- known: n(x, y) t(a, b)
MERGE n USING t ON x = a WHEN NOT MATCHED THEN INSERT ROW WHEN NOT MATCHED BY SOURCE THEN DELETE
--> merge n <- t
-->   x <- t.a
-->   y <- t.b
-->   (rows) <- n.x join, t.a join

DECLARE since DATE DEFAULT (SELECT max(d) FROM marks); DELETE n WHERE d > since; INSERT n (x) SELECT a FROM t WHERE d > since AND e = @param
--> insert n <- t
-->   x <- t.a
-->   (rows) <- n.d filter, t.d filter, t.e filter
--> also reads marks

FROM t AS o |> JOIN u ON o.k = u.k |> EXTEND o.a + u.b AS c |> WHERE c > 0 |> AGGREGATE SUM(c) AS s GROUP BY o.g |> RENAME s AS total
--> query <- t, u
-->   g <- t.g
-->   total <- t.a aggregation, u.b aggregation
-->   (rows) <- t.a filter, t.g group, t.k join, u.b filter, u.k join

-- known: t(k, q, v)
SELECT * FROM t PIVOT (SUM(v) AS total FOR q IN ('a', 'b'))
--> query <- t
-->   k <- t.k
-->   total_a <- t.v aggregation
-->   total_b <- t.v aggregation
-->   (rows) <- t.k group, t.q group

-- known: t(k, a1, b1, a2, b2)
SELECT * FROM t UNPIVOT ((a, b) FOR half IN ((a1, b1) AS 'one', (a2, b2) AS 'two'))
--> query <- t
-->   k <- t.k
-->   a <- t.a1, t.a2
-->   b <- t.b1, t.b2
-->   half <- t.a1 condition, t.a2 condition, t.b1 condition, t.b2 condition

SELECT score FROM ML.PREDICT(MODEL d.m, TABLE d.t)
--> query <- d.m, d.t
-->   score
--> ! opaque at line 1, column 22: columns are not followed through ML.PREDICT

EXPORT DATA OPTIONS (uri = 'gs://b/*') AS SELECT a FROM t
--> also reads t

CREATE TEMP FUNCTION f(x INT64) AS (x + 1); SELECT f(a) AS b FROM `region-us`.INFORMATION_SCHEMA.JOBS
--> query <- region-us.INFORMATION_SCHEMA.JOBS
-->   b <- region-us.INFORMATION_SCHEMA.JOBS.a transformation
