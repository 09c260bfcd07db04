-- dialect: postgres
-- known: t(k, a, b) u(k, c)

CREATE TEMP TABLE one AS SELECT k, sum(a) AS s FROM t WHERE b > 0 GROUP BY k;
CREATE TEMP TABLE two (k int, s int);
INSERT INTO two SELECT * FROM one;
UPDATE two SET s = s + c FROM u WHERE u.k = two.k;
CREATE TABLE result AS SELECT s FROM two;
DROP TABLE one, two
--> create_table result <- t, u
-->   s <- t.a aggregation, u.c transformation
-->   (rows) <- t.b filter, t.k filter, t.k group, u.k filter

-- A temporary copy of an unknown table still passes its columns on.
CREATE TEMP TABLE copy AS SELECT *, y AS z FROM p; CREATE TABLE result AS SELECT x, z FROM copy
--> create_table result <- p
-->   x <- p.x
-->   z <- p.y
--> ! unknown_schema at line 1, column 1: the columns of p are not known, so * is not expanded

-- A name used twice.
CREATE TEMP TABLE w AS SELECT a AS x FROM t; CREATE TABLE r1 AS SELECT x FROM w; DROP TABLE w;
CREATE TEMP TABLE w AS SELECT c AS x FROM u; CREATE TABLE r2 AS SELECT x FROM w
--> create_table r1 <- t
-->   x <- t.a
--> create_table r2 <- u
-->   x <- u.c

-- Emptying a temporary table forgets what it held.
CREATE TEMP TABLE w AS SELECT a AS x FROM t; TRUNCATE w; INSERT INTO w SELECT c FROM u; CREATE TABLE r AS SELECT x FROM w
--> create_table r <- u
-->   x <- u.c

-- A lasting table is a step of its own.
CREATE TABLE mid AS SELECT a FROM t; CREATE VIEW top AS SELECT * FROM mid
--> create_table mid <- t
-->   a <- t.a
--> create_view top <- mid
-->   a <- mid.a

CREATE TABLE next AS SELECT a FROM t; DROP TABLE live; ALTER TABLE next RENAME TO live
--> create_table live <- t
-->   a <- t.a

SET search_path TO "$user", mart; SELECT x FROM p
--> query <- mart.p
-->   x <- mart.p.x

-- A mistake costs only its own statement.
SELECT a FROM t;
SELECT a FROM t WHERE (b = ;
SELEC 1;
SELECT 'unclosed FROM t;
SELECT c FROM u
--> query <- t
-->   a <- t.a
--> query <- u
-->   c <- u.c
--> ! syntax at line 2, column 27: expected an expression, found EOF
--> ! syntax at line 3, column 1: expected a statement, found SELEC
--> ! syntax at line 4, column 8: Unterminated string literal

SELECT a FROM WHERE; SELECT a FROM t JOIN WHERE b; SELECT t.from FROM t
--> query <- t
-->   from
--> ! syntax at line 1, column 15: expected a table, found WHERE
--> ! syntax at line 1, column 43: expected a table, found WHERE
--> ! unknown_column at line 1, column 59: no table in scope has the column t.from

BEGIN; GRANT SELECT ON t TO bob; CREATE INDEX ON t (a); COMMENT ON TABLE t IS 'a; b'; EXPLAIN SELECT a FROM t; COMMIT
--> nothing

DO $body$ DECLARE n int; BEGIN
SELECT count(*) INTO n FROM u;
IF n > 0 THEN INSERT INTO u (c) SELECT a + n FROM t; END IF;
EXECUTE 'anything'; END $body$
--> insert u <- t
-->   c <- t.a transformation
--> also reads u
--> ! opaque at line 4, column 1: the statement runs SQL that is not in this text

CREATE PROCEDURE load(IN since date) LANGUAGE plpgsql AS $$ BEGIN INSERT INTO u (c) SELECT a FROM t WHERE b > since; END; $$
--> insert u <- t
-->   c <- t.a
-->   (rows) <- t.b filter

-- default: lake.raw
-- dialect: trino
SELECT x FROM p; USE mart; SELECT x FROM p; USE sea.deep; SELECT x FROM other.p
--> query <- lake.raw.p
-->   x <- lake.raw.p.x
--> query <- lake.mart.p
-->   x <- lake.mart.p.x
--> query <- sea.other.p
-->   x <- sea.other.p.x
