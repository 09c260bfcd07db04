-- dialect: postgres

CREATE TEMP TABLE w AS SELECT a, b + 1 AS b FROM s WHERE k > 0; ALTER TABLE w RENAME COLUMN b TO c;
CREATE TABLE n AS SELECT * FROM w
--> create_table n <- s
-->   a <- s.a
-->   c <- s.b transformation
-->   (rows) <- s.k filter

CREATE TEMP TABLE w AS SELECT a, b FROM s; ALTER TABLE w ADD COLUMN IF NOT EXISTS c numeric(9, 2), DROP b, ADD PRIMARY KEY (a);
UPDATE w SET c = u.x FROM u; CREATE TABLE n AS SELECT * FROM w
--> create_table n <- s, u
-->   a <- s.a
-->   c <- u.x

-- Two columns trade names.
CREATE TEMP TABLE w AS SELECT a, b FROM s; ALTER TABLE w RENAME a TO x; ALTER TABLE w RENAME b TO a; ALTER TABLE w RENAME x TO b;
CREATE TABLE n AS SELECT a, b FROM w
--> create_table n <- s
-->   a <- s.b
-->   b <- s.a

-- The new columns are not among those copied from s.
CREATE TEMP TABLE w AS SELECT * FROM s; ALTER TABLE w RENAME a TO x; ALTER TABLE w ADD y int;
CREATE TABLE n AS SELECT x, y, z FROM w
--> create_table n <- s
-->   x <- s.a
-->   y
-->   z <- s.z
--> ! unknown_schema at line 1, column 1: the columns of s are not known, so * is not expanded

-- Where the added column stands is not known.
CREATE TEMP TABLE w AS SELECT * FROM s; ALTER TABLE w ADD y int; INSERT INTO w SELECT p, q FROM u;
CREATE TABLE n AS SELECT y FROM w
--> create_table n <- s, u
-->   y
--> ! unknown_schema at line 1, column 1: the columns of s are not known, so * is not expanded
--> ! assumed_columns at line 1, column 78: the columns of w are not known, so they are taken to be named as in the query

CREATE TABLE m AS SELECT a, b FROM s; ALTER TABLE m RENAME TO n; ALTER TABLE n RENAME a TO x; ALTER TABLE n ALTER b SET NOT NULL
--> create_table n <- s
-->   x <- s.a
-->   b <- s.b

-- known: s(a, b)
ALTER TABLE s ADD c int; SELECT c FROM s
--> query <- s
-->   c <- s.c

-- dialect: mysql
CREATE TEMPORARY TABLE w AS SELECT a, b FROM s; ALTER TABLE w CHANGE b c INT FIRST, ADD d INT AFTER c, ADD INDEX i (a), ALGORITHM = COPY;
INSERT INTO n (x, y, z) SELECT * FROM w
--> insert n <- s
-->   x <- s.b
-->   y
-->   z <- s.a

-- dialect: tsql
SELECT a, b INTO #w FROM s ALTER TABLE #w ADD c INT, d INT ALTER TABLE #w DROP COLUMN IF EXISTS a, d
UPDATE #w SET c = b * 2 SELECT * INTO n FROM #w
--> create_table n <- s
-->   b <- s.b
-->   c <- s.b transformation

-- dialect: hive
CREATE TEMPORARY TABLE w AS SELECT a FROM s; ALTER TABLE w ADD COLUMNS (m MAP<STRING, INT>, c INT); CREATE TABLE n AS SELECT * FROM w
--> create_table n <- s
-->   a <- s.a
-->   m
-->   c

-- dialect: hive
CREATE TEMPORARY TABLE w AS SELECT a FROM s; ALTER TABLE w REPLACE COLUMNS (b INT); CREATE TABLE n AS SELECT b FROM w
--> create_table n <- s
-->   b
--> ! opaque at line 1, column 58: the columns of w are not followed through this change

CREATE TEMP TABLE w AS SELECT a, b FROM s; ALTER TABLE w ADD key int GENERATED ALWAYS AS (a * 2) STORED, ALTER a TYPE int USING b::int,
ADD id int GENERATED ALWAYS AS IDENTITY; CREATE TEMP TABLE IF NOT EXISTS w (a int); CREATE TABLE n AS SELECT * FROM pg_temp.w
--> create_table n <- s
-->   a <- s.b transformation
-->   b <- s.b
-->   key <- s.a transformation
-->   id

-- dialect: tsql
SELECT a INTO #w FROM s ALTER TABLE #w ADD b AS a * 2 FETCH NEXT FROM c INTO @a, @b SELECT * INTO n FROM tempdb..#w
--> create_table n <- s
-->   a <- s.a
-->   b <- s.a transformation

-- dialect: tsql
-- known: stage(a)
ALTER TABLE stage SWITCH PARTITION 1 TO live PARTITION 1
--> insert live <- stage
-->   a <- stage.a

-- dialect: clickhouse
CREATE TEMPORARY TABLE w AS SELECT a FROM s; ALTER TABLE w ON CLUSTER c RENAME COLUMN a TO b; CREATE TABLE n AS SELECT * FROM w
--> create_table n <- s
-->   b <- s.a

-- dialect: clickhouse
-- known: s(k)
ALTER TABLE d.t UPDATE a = b + 1 WHERE k = 1; ALTER TABLE u DELETE WHERE k IN (SELECT k FROM s); ALTER TABLE v REPLACE PARTITION 1 FROM s
--> update d.t
-->   a <- d.t.b transformation
-->   (rows) <- d.t.k filter
--> delete u <- s
-->   (rows) <- s.k filter, u.k filter
--> insert v <- s
-->   k <- s.k
