-- dialect: mysql

UPDATE a JOIN b ON a.k = b.k SET b.x = a.y
--> update b <- a
-->   x <- a.y
-->   (rows) <- a.k join, b.k join

DELETE a.*, b FROM a JOIN b ON a.k = b.k JOIN c ON c.k = a.k
--> delete a <- c
-->   (rows) <- a.k join, b.k join, c.k join
--> delete b <- c
-->   (rows) <- a.k join, b.k join, c.k join

INSERT IGNORE INTO n (k, x) SELECT k, a FROM t FORCE INDEX (i) ON DUPLICATE KEY UPDATE x = VALUES(k)
--> insert n <- t
-->   k <- t.k
-->   x <- t.a, t.k

INSERT INTO n (k) SELECT k FROM t AS s ON DUPLICATE KEY UPDATE x = s.a
--> insert n <- t
-->   k <- t.k
-->   x <- t.a

REPLACE INTO n (x) SELECT SQL_NO_CACHE doc->>'$.a' FROM `my db`.t LIMIT 1, 2
--> insert n <- my db.t
-->   x <- my db.t.doc transformation

CREATE ALGORITHM = MERGE DEFINER = `root`@`%` SQL SECURITY DEFINER VIEW v AS SELECT GROUP_CONCAT(a SEPARATOR ',') AS g, CONVERT(b USING utf8) AS c, TIMESTAMPDIFF(DAY, d, e) AS f, @r := h AS r FROM t
--> create_view v <- t
-->   g <- t.a aggregation
-->   c <- t.b transformation
-->   f <- t.d transformation, t.e transformation
-->   r <- t.h transformation

CREATE TABLE n (id INT, KEY by_id (id)) ENGINE = InnoDB SELECT a FROM t
--> create_table n <- t
-->   a <- t.a

RENAME TABLE live TO old, next TO live
--> rename old <- live
-->   *
--> rename live <- next
-->   *

-- dialect: redshift

CREATE TABLE n DISTKEY (a) COMPOUND SORTKEY (a) AS SELECT a, DATEDIFF(day, b, SYSDATE) AS d, d + 1 AS e, APPROXIMATE COUNT(DISTINCT c) AS f FROM t
--> create_table n <- t
-->   a <- t.a
-->   d <- t.b transformation
-->   e <- t.b transformation
-->   f <- t.c aggregation

SELECT i.price, n FROM orders o, o.items AS i AT n
--> query <- orders
-->   price <- orders.items transformation
-->   n <- orders.items transformation

UNLOAD ('SELECT a FROM t WHERE b = ''x''') TO 's3://b/' IAM_ROLE default
--> query <- t
-->   a <- t.a
-->   (rows) <- t.b filter

INSERT INTO n (SELECT a FROM t)
--> insert n <- t
-->   a <- t.a
--> ! assumed_columns at line 1, column 13: the columns of n are not known, so they are taken to be named as in the query

MERGE INTO n USING t ON n.k = t.k REMOVE DUPLICATES
--> merge n <- t
-->   * <- t
-->   (rows) <- n.k join, t.k join
--> ! unknown_schema at line 1, column 1: the columns of t are not known, so * is not expanded

-- dialect: oracle

SELECT a, s.NEXTVAL AS id, LEVEL AS l, MAX(b) KEEP (DENSE_RANK FIRST ORDER BY c) AS m FROM t@remote START WITH d IS NULL CONNECT BY PRIOR a = d ORDER SIBLINGS BY a
--> query <- T@REMOTE
-->   A <- T@REMOTE.A
-->   ID
-->   L
-->   M <- T@REMOTE.B aggregation, T@REMOTE.C aggregation
-->   (rows) <- T@REMOTE.A join, T@REMOTE.A sort, T@REMOTE.D filter, T@REMOTE.D join

-- dialect: teradata

REPLACE VIEW v AS LOCKING ROW FOR ACCESS SEL a (FORMAT '9'), b MOD 2 AS m FROM t WHERE c NE 1
--> create_view v <- t
-->   a <- t.a
-->   m <- t.b transformation
-->   (rows) <- t.c filter

CREATE VOLATILE MULTISET TABLE w, NO FALLBACK AS (SEL a FROM t) WITH DATA PRIMARY INDEX (a) ON COMMIT PRESERVE ROWS
--> create_table w (temporary) <- t
-->   a <- t.a

UPDATE n FROM db.target n, db.t s SET a = s.b WHERE n.k = s.k
--> update db.target <- db.t
-->   a <- db.t.b
-->   (rows) <- db.t.k filter, db.target.k filter

-- dialect: clickhouse

SELECT tag, quantile(0.5)(a) AS q, arrayMap(x -> x + b, c) AS m FROM t FINAL ARRAY JOIN tags AS tag PREWHERE d > 0 GROUP BY tag SETTINGS max_threads = 1
--> query <- t
-->   tag <- t.tags transformation
-->   q <- t.a aggregation
-->   m <- t.b transformation, t.c transformation
-->   (rows) <- t.d filter, t.tags group

WITH a * 2 AS twice, (SELECT max(b) FROM u) AS top_b SELECT twice + top_b AS x FROM t
--> query <- t, u
-->   x <- t.a transformation, u.b aggregation

CREATE TABLE n ON CLUSTER c ENGINE = MergeTree() ORDER BY a AS SELECT a FROM t
--> create_table n <- t
-->   a <- t.a

-- dialect: sqlite

INSERT OR IGNORE INTO n (x) SELECT [a] FROM t WHERE b GLOB 'x*'
--> insert n <- t
-->   x <- t.a
-->   (rows) <- t.b filter

-- dialect: generic

SELECT `a`, "b", [c], d::int, key, value, user, date FROM #t WHERE e = :e AND f = ? AND g = %(g)s AND h = {{ params.h }}
--> query <- #t
-->   a <- #t.a
-->   b <- #t.b
-->   _col2 <- #t.c transformation
-->   d <- #t.d transformation
-->   key <- #t.key
-->   value <- #t.value
-->   user <- #t.user
-->   date <- #t.date
-->   (rows) <- #t.e filter, #t.f filter, #t.g filter, #t.h filter

INSERT INTO n (WITH c AS (SELECT a FROM t) SELECT a FROM c)
--> insert n <- t
-->   a <- t.a
--> ! assumed_columns at line 1, column 13: the columns of n are not known, so they are taken to be named as in the query

INSERT INTO n ((SELECT a FROM t) UNION (SELECT b FROM u))
--> insert n <- t, u
-->   a <- t.a, u.b
--> ! assumed_columns at line 1, column 13: the columns of n are not known, so they are taken to be named as in the query

CREATE TABLE n AS (SELECT a FROM t) UNION ALL (SELECT b FROM u)
--> create_table n <- t, u
-->   a <- t.a, u.b

SELECT DISTINCT(a), b AS 'bee', c "sea", d + INTERVAL '1' DAY AS e, f + INTERVAL g DAY AS h, i end_date, -j AS k FROM (t) AS x
--> query <- t
-->   a <- t.a
-->   bee <- t.b
-->   sea <- t.c
-->   e <- t.d transformation
-->   h <- t.f transformation, t.g transformation
-->   end_date <- t.i
-->   k <- t.j transformation

SELECT year, month, day, count, order_id, status, type, comment, level, rank, start, "end", interval, first, limit_x, t.table, t.from FROM db.default.select_x t
--> query <- db.default.select_x
-->   year <- db.default.select_x.year
-->   month <- db.default.select_x.month
-->   day <- db.default.select_x.day
-->   count <- db.default.select_x.count
-->   order_id <- db.default.select_x.order_id
-->   status <- db.default.select_x.status
-->   type <- db.default.select_x.type
-->   comment <- db.default.select_x.comment
-->   level <- db.default.select_x.level
-->   rank <- db.default.select_x.rank
-->   start <- db.default.select_x.start
-->   end <- db.default.select_x.end
-->   interval <- db.default.select_x.interval
-->   first <- db.default.select_x.first
-->   limit_x <- db.default.select_x.limit_x
-->   table <- db.default.select_x.table
-->   from <- db.default.select_x.from

SELECT a FROM t x LEFT OUTER JOIN (u y INNER JOIN v z ON y.k = z.k) ON x.k = y.k, w WHERE x.a IN ((SELECT a FROM q) UNION (SELECT a FROM r)) ORDER BY (SELECT 1 FROM s) LIMIT (SELECT n FROM lim)
--> query <- lim, q, r, s, t, u, v, w
-->   a
-->   (rows) <- lim.n filter, q.a filter, r.a filter, t.a filter, t.k join, u.k join, v.k join
--> ! ambiguous_column at line 1, column 8: more than one table could have the column a

SELECT ((SELECT max(a) FROM t) - (SELECT min(b) FROM u)) / 2 AS mid, ((SELECT c FROM v)) AS c
--> query <- t, u, v
-->   mid <- t.a aggregation, u.b aggregation
-->   c <- v.c

SELECT row_number() OVER (PARTITION BY a ORDER BY b ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) rn, count(DISTINCT c, d) n, left(e, 2) l, date(f) f, CASE g WHEN 1 THEN h END i FROM t
--> query <- t
-->   rn <- t.a window, t.b window
-->   n <- t.c aggregation, t.d aggregation
-->   l <- t.e transformation
-->   f <- t.f transformation
-->   i <- t.g condition, t.h transformation

WITH c AS (SELECT k, a FROM t) MERGE INTO n USING c ON n.k = c.k WHEN NOT MATCHED THEN INSERT (n.k, n.a) VALUES (c.k, c.a)
--> merge n <- t
-->   k <- t.k
-->   a <- t.a
-->   (rows) <- n.k join, t.k join

MERGE INTO n USING (WITH c AS (SELECT k FROM t) SELECT k FROM c) ON n.k = 1 WHEN NOT MATCHED THEN INSERT (k) VALUES (k)
--> merge n <- t
-->   k <- t.k
-->   (rows) <- n.k join

UPDATE n SET a = 1 WHERE k IN (SELECT k FROM t); DELETE FROM m AS x WHERE EXISTS (SELECT 1 FROM u WHERE u.k = x.k)
--> update n <- t
-->   a
-->   (rows) <- n.k filter, t.k filter
--> delete m <- u
-->   (rows) <- m.k filter, u.k filter

SELECT t.a, t.s.f AS f, db.t.b FROM db.t
--> query <- db.t
-->   a <- db.t.a
-->   f <- db.t.s transformation
-->   b <- db.t.b

CREATE VIEW v AS WITH c (x) AS (SELECT a FROM t) SELECT x FROM c WITH LOCAL CHECK OPTION
--> create_view v <- t
-->   x <- t.a

-- dialect: postgres
SELECT `a` FROM d.t WHERE b = @b AND c = ?
--> query <- d.t
-->   a <- d.t.a
-->   (rows) <- d.t.b filter, d.t.c filter

-- dialect: snowflake
CREATE OR REPLACE STAGE s URL = 's3://b'; CREATE STREAM st ON TABLE t; CREATE VIEW v AS SELECT t.* FROM t, TABLE(RESULT_SCAN(LAST_QUERY_ID()));
CREATE TABLE n (a INT) AS SELECT b FROM u; USE WAREHOUSE w; ALTER SESSION SET TIMEZONE = 'UTC'
--> create_view V <- T
-->   * <- T
--> create_table N <- U
-->   A <- U.B
--> ! opaque at line 1, column 114: what RESULT_SCAN reads is outside this SQL
--> ! unknown_schema at line 1, column 72: the columns of T are not known, so * is not expanded

-- dialect: snowflake
SELECT a, CONNECT_BY_ROOT b AS r, c::VARIANT:d::NUMBER(38, 0) AS e, LISTAGG(f, ',') WITHIN GROUP (ORDER BY g) OVER (PARTITION BY h) AS l, {'k': i} AS o, [j] AS s, k REGEXP 'x' AS m FROM t GROUP BY ALL LIMIT NULL
--> query <- T
-->   A <- T.A
-->   R <- T.B transformation
-->   E <- T.C transformation
-->   L <- T.F window, T.G window, T.H window
-->   O <- T.I transformation
-->   S <- T.J transformation
-->   M <- T.K transformation
-->   (rows) <- T.A group, T.B group, T.C group, T.I group, T.J group, T.K group

-- dialect: bigquery
SELECT IF(a, b, c).* EXCEPT (x), CAST(d AS STRING FORMAT 'x') AS e, INTERVAL 1 DAY AS i, f IN UNNEST(g) AS h, `p.d.fn`(j) AS k, DATE "2020-01-01" AS l, x.y AS m FROM t QUALIFY TRUE WINDOW w AS (ORDER BY a)
--> query <- t
-->   e <- t.d transformation
-->   i
-->   h <- t.f transformation, t.g transformation
-->   k <- t.j transformation
-->   l
-->   m <- t.x transformation
-->   *
--> ! unknown_schema at line 1, column 1: the columns of a function, struct or file are not known, so * is not expanded

-- dialect: tsql
CREATE PROC p (@a int = 1) AS SET NOCOUNT ON SELECT a, IIF(b > 0, c, d) e, f COLLATE Latin1_General_BIN g INTO #x FROM srv.db.dbo.t t1 (NOLOCK) ORDER BY a OFFSET 1 ROWS;
TRUNCATE TABLE n INSERT n (a) SELECT e FROM #x
--> insert n <- srv.db.dbo.t
-->   a <- srv.db.dbo.t.b condition, srv.db.dbo.t.c transformation, srv.db.dbo.t.d transformation
-->   (rows) <- srv.db.dbo.t.a sort

-- dialect: redshift
CREATE TEMP TABLE w (LIKE t); CREATE VIEW v AS SELECT TOP 3 CONVERT(int, a) AS a, b::varchar(max) AS b, c.d[0].e AS e, LISTAGG(DISTINCT f) WITHIN GROUP (ORDER BY f) AS f, g ILIKE 'x' AS g FROM t
--> create_table w (temporary) <- t
--> create_view v <- t
-->   a <- t.a transformation
-->   b <- t.b transformation
-->   e <- t.c transformation
-->   f <- t.f aggregation
-->   g <- t.g transformation

-- dialect: mysql
SELECT t.a FROM t STRAIGHT_JOIN u INTO OUTFILE 'a.csv'
--> query <- t, u
-->   a <- t.a

-- dialect: teradata
SEL a (INTEGER) FROM t
--> query <- t
-->   a <- t.a
