-- dialect: spark

SELECT p, item.sku, `a b`, "text" AS s, 1L AS l, c <=> d AS e, raw:f.g AS j FROM t LATERAL VIEW OUTER posexplode(items) e AS p, item
--> query <- t
-->   p <- t.items transformation
-->   sku <- t.items transformation
-->   a b <- t.a b
-->   s
-->   l
-->   e <- t.c transformation, t.d transformation
-->   j <- t.raw transformation

SELECT explode(m) AS (k, v), transform(xs, (x, i) -> x + i + n) AS y, datediff(day, b) AS d, a DIV 2 AS h FROM t DISTRIBUTE BY a SORT BY b
--> query <- t
-->   k <- t.m transformation
-->   v <- t.m transformation
-->   y <- t.n transformation, t.xs transformation
-->   d <- t.b transformation, t.day transformation
-->   h <- t.a transformation
-->   (rows) <- t.a sort, t.b sort

-- known: n(x, y, day, hour)
INSERT OVERWRITE TABLE n PARTITION (day = '1', hour) IF NOT EXISTS SELECT a, b, h FROM t
--> insert n <- t
-->   x <- t.a
-->   y <- t.b
-->   hour <- t.h

-- dialect: hive
FROM t s INSERT OVERWRITE TABLE p SELECT s.a WHERE s.b > 0 INSERT INTO TABLE q SELECT c, count(d) AS n GROUP BY c
--> overwrite p <- t
-->   a <- t.a
-->   (rows) <- t.b filter
--> insert q <- t
-->   c <- t.c
-->   n <- t.d aggregation
-->   (rows) <- t.c group
--> ! assumed_columns at line 1, column 33: the columns of p are not known, so they are taken to be named as in the query
--> ! assumed_columns at line 1, column 78: the columns of q are not known, so they are taken to be named as in the query

-- known: n(k, a) t(a, k, extra)
MERGE WITH SCHEMA EVOLUTION INTO n USING t ON n.k = t.k WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *
--> merge n <- t
-->   k <- t.k
-->   a <- t.a
-->   (rows) <- n.k join, t.k join

CREATE OR REPLACE TEMPORARY VIEW v AS SELECT /*+ BROADCAST(t) */ a FROM t VERSION AS OF 3; CACHE LAZY TABLE c AS SELECT a FROM v;
CREATE TABLE n USING delta PARTITIONED BY (a) TBLPROPERTIES ('k' = 'v') AS SELECT a FROM c
--> create_table n <- t
-->   a <- t.a

-- dialect: hive
CREATE TABLE n ROW FORMAT DELIMITED FIELDS TERMINATED BY '\;' STORED AS ORC AS SELECT TRANSFORM (a, b) USING 'cat' AS x, y FROM t
--> create_table n <- t
-->   x <- t.a transformation, t.b transformation
-->   y <- t.a transformation, t.b transformation

-- dialect: hive
SELECT a FROM ${db}.t TABLESAMPLE (BUCKET 1 OUT OF 4 ON a) s WHERE d = ${hiveconf:day} GROUP BY a WITH ROLLUP
--> query <- ${db}.t
-->   a <- ${db}.t.a
-->   (rows) <- ${db}.t.a group, ${db}.t.d filter

INSERT OVERWRITE LOCAL DIRECTORY '/out' STORED AS orc SELECT a FROM t
--> query <- t
-->   a <- t.a

INSERT INTO n REPLACE WHERE d > 1 SELECT a FROM delta.`/data/t`
--> insert n
-->   a
--> ! opaque at line 1, column 55: delta.`/data/t` is a file or stage, not a table

LOAD DATA LOCAL INPATH '/in' OVERWRITE INTO TABLE n
--> insert n
--> ! opaque at line 1, column 1: the rows come from a file or another system

CREATE TABLE n SHALLOW CLONE t; CACHE TABLE t; ADD JAR /lib/a.jar; MSCK REPAIR TABLE t; OPTIMIZE t ZORDER BY (a)
--> create_table n <- t
-->   * <- t
--> ! unknown_schema at line 1, column 1: the columns of t are not known, so * is not expanded

INSERT INTO n TABLE t
--> insert n <- t
-->   * <- t
--> ! unknown_schema at line 1, column 1: the columns of t are not known, so * is not expanded

-- known: t(k, m, v, w)
SELECT * FROM t PIVOT (sum(v) AS s, max(w) AS x FOR m IN (1 AS jan))
--> query <- t
-->   k <- t.k
-->   jan_s <- t.v aggregation
-->   jan_x <- t.w aggregation
-->   (rows) <- t.k group, t.m group

SELECT a FROM t GROUP BY a, b GROUPING SETS ((a), (b))
--> query <- t
-->   a <- t.a
-->   (rows) <- t.a group, t.b group

SELECT t.a FROM t LATERAL VIEW explode(xs) e AS x JOIN u ON u.k = x
--> query <- t, u
-->   a <- t.a
-->   (rows) <- t.xs join, u.k join

ALTER TABLE n EXCHANGE PARTITION (d = '1') WITH TABLE t
--> insert n <- t
-->   * <- t
--> ! unknown_schema at line 1, column 1: the columns of t are not known, so * is not expanded

CREATE TABLE n USING parquet SELECT a FROM t
--> create_table n <- t
-->   a <- t.a

SELECT x, k, v FROM t LATERAL VIEW explode(xs) AS x LATERAL VIEW OUTER explode(m) e AS k, v WHERE x > 0
--> query <- t
-->   x <- t.xs transformation
-->   k <- t.m transformation
-->   v <- t.m transformation
-->   (rows) <- t.xs filter

SELECT a FROM t WHERE b RLIKE 'x' AND c > current_date - INTERVAL 1 DAY AND d IN (SELECT d FROM u) CLUSTER BY a
--> query <- t, u
-->   a <- t.a
-->   (rows) <- t.a sort, t.b filter, t.c filter, t.d filter, u.d filter

INSERT OVERWRITE TABLE n PARTITION (d) (SELECT a, b FROM t) UNION ALL (SELECT c, e FROM u)
--> insert n <- t, u
-->   a <- t.a, u.c
-->   d <- t.b, u.e
--> ! assumed_columns at line 1, column 24: the columns of n are not known, so they are taken to be named as in the query

SELECT x FROM VALUES (1), (2) AS v (x)
--> query
-->   x

USE CATALOG main; USE SCHEMA s; SELECT a FROM t; SHOW TABLES; DESCRIBE HISTORY t; SET a.b=c d; RESET
--> query <- main.s.t
-->   a <- main.s.t.a

INSERT INTO n PARTITION (d) (x, d) SELECT a * 1.5D, b FROM t WHERE c ! IN (1)
--> insert n <- t
-->   x <- t.a transformation
-->   d <- t.b
-->   (rows) <- t.c filter

-- dialect: hive
FROM s INSERT INTO p SELECT x INSERT OVERWRITE TABLE q PARTITION (d = 1) SELECT y + 1 AS y WHERE z > 0 INSERT INTO r (v) SELECT z
--> insert p <- s
-->   x <- s.x
--> insert q <- s
-->   y <- s.y transformation
-->   (rows) <- s.z filter
--> insert r <- s
-->   v <- s.z
--> ! assumed_columns at line 1, column 20: the columns of p are not known, so they are taken to be named as in the query
--> ! assumed_columns at line 1, column 54: the columns of q are not known, so they are taken to be named as in the query

-- dialect: hive
FROM s LATERAL VIEW explode(xs) e AS x INSERT INTO p (v) SELECT e.x INSERT OVERWRITE DIRECTORY '/out' SELECT s.y INSERT INTO q (v) SELECT s.z
--> insert p <- s
-->   v <- s.xs transformation
--> insert q <- s
-->   v <- s.z
