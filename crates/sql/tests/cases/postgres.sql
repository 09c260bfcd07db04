-- dialect: postgres

SELECT "Mixed", Plain, "Mixed" AS "Out" FROM "Sales".Orders
--> query <- Sales.orders
-->   Mixed <- Sales.orders.Mixed
-->   plain <- Sales.orders.plain
-->   Out <- Sales.orders.Mixed

WITH "T" AS (SELECT 1 AS a) SELECT a FROM T
--> query <- t
-->   a <- t.a

WITH c AS NOT MATERIALIZED (SELECT DISTINCT ON (k) a FROM t ORDER BY k, b DESC NULLS LAST) SELECT a FROM c FOR UPDATE SKIP LOCKED
--> query <- t
-->   a <- t.a
-->   (rows) <- t.b sort, t.k group, t.k sort

SELECT doc -> 'a' ->> key AS x, doc #>> '{a,b}' AS y, tags[lo:hi] AS z, (addr).city, a::numeric(8, 2)[] AS n FROM t WHERE doc @> '{}' AND doc ? 'k' AND a ~* 'x' AND tags && other
--> query <- t
-->   x <- t.doc transformation, t.key transformation
-->   y <- t.doc transformation
-->   z <- t.hi transformation, t.lo transformation, t.tags transformation
-->   city <- t.addr transformation
-->   n <- t.a transformation
-->   (rows) <- t.a filter, t.doc filter, t.other filter, t.tags filter

SELECT e.key, e.value, g, n FROM t, jsonb_each(t.doc) e, generate_series(1, t.size) g, unnest(t.tags) WITH ORDINALITY AS u (tag, n)
--> query <- t
-->   key <- t.doc transformation
-->   value <- t.doc transformation
-->   g <- t.size transformation
-->   n <- t.tags transformation

SELECT r.x FROM t, jsonb_to_recordset(t.doc) AS r (x int, y text)
--> query <- t
-->   x <- t.doc transformation

-- known: t(a, b)
SELECT to_jsonb(r) AS doc, count(*) FROM t r
--> query <- t
-->   doc <- t.a transformation, t.b transformation
-->   count

SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY a) AS m, string_agg(b, ',' ORDER BY c) AS s, E'it\'s' AS e, $$a;b$$ AS d FROM t
--> query <- t
-->   m <- t.a aggregation
-->   s <- t.b aggregation, t.c aggregation
-->   e
-->   d

SELECT extract(epoch FROM a AT TIME ZONE z) AS e, substring(b FROM c FOR 2) AS s, d + interval '1 day' AS i, e IS DISTINCT FROM f AS x, (g, h) OVERLAPS (i, j) AS o FROM t
--> query <- t
-->   e <- t.a transformation, t.z transformation
-->   s <- t.b transformation, t.c transformation
-->   i <- t.d transformation
-->   x <- t.e transformation, t.f transformation
-->   o <- t.g transformation, t.h transformation, t.i transformation, t.j transformation

WITH RECURSIVE r AS (SELECT id, up FROM t UNION ALL SELECT t.id, t.up FROM t JOIN r ON t.up = r.id) CYCLE id SET looped USING trail SELECT id FROM r
--> query <- t
-->   id <- t.id
-->   (rows) <- t.id join, t.up join

SELECT a, offset_days, format('%s', b) AS f, c top, value, position FROM t TABLESAMPLE SYSTEM (5) WHERE a = ANY ($1) AND b BETWEEN SYMMETRIC 1 AND 2
--> query <- t
-->   a <- t.a
-->   offset_days <- t.offset_days
-->   f <- t.b transformation
-->   top <- t.c
-->   value <- t.value
-->   position <- t.position
-->   (rows) <- t.a filter, t.b filter

SELECT a # b AS x, a OPERATOR(pg_catalog.+) c AS y, v <-> w AS d, ARRAY[e, f] AS l, make_interval(days => g) AS i, h ^ 2 AS p FROM t
--> query <- t
-->   x <- t.a transformation, t.b transformation
-->   y <- t.a transformation, t.c transformation
-->   d <- t.v transformation, t.w transformation
-->   l <- t.e transformation, t.f transformation
-->   i <- t.g transformation
-->   p <- t.h transformation

CREATE TABLE n WITH (appendonly = true) AS SELECT a FROM t DISTRIBUTED BY (a)
--> create_table n <- t
-->   a <- t.a

CREATE RECURSIVE VIEW r (n) AS SELECT a FROM t UNION ALL SELECT n + 1 FROM r
--> create_view r <- t
-->   n <- t.a transformation

CREATE TABLE part PARTITION OF whole FOR VALUES FROM (1) TO (9)
--> create_table part

SELECT a FROM t JOIN u JOIN v ON u.k = v.k ON t.k = u.k WHERE t.a > 0
--> query <- t, u, v
-->   a
-->   (rows) <- t.a filter, t.k join, u.k join, v.k join
--> ! ambiguous_column at line 1, column 8: more than one table could have the column a
