-- dialect: snowflake

SELECT v:a.b[0]::string AS x, v['k'] AS y, w:"K"[i] AS z, DATEADD(day, n, d) AS e, DATE_TRUNC(month, d) AS m, s.NEXTVAL AS id, $var AS p, IFF(c, a, b) AS f FROM t
--> query <- T
-->   X <- T.V transformation
-->   Y <- T.V transformation
-->   Z <- T.I transformation, T.W transformation
-->   E <- T.D transformation, T.N transformation
-->   M <- T.D transformation
-->   ID
-->   P
-->   F <- T.A transformation, T.B transformation, T.C condition

SELECT f.value:id AS id, g.index AS i FROM t, LATERAL FLATTEN(input => t.items, outer => TRUE) f, LATERAL FLATTEN(f.value:parts) g
--> query <- T
-->   ID <- T.ITEMS transformation
-->   I <- T.ITEMS transformation

SELECT value AS v, a FROM t, LATERAL SPLIT_TO_TABLE(t.csv, ',')
--> query <- T
-->   V <- T.CSV transformation
-->   A <- T.A

SELECT a + 1 AS x, x * 2 AS y FROM t WHERE y > 0
--> query <- T
-->   X <- T.A transformation
-->   Y <- T.A transformation
-->   (rows) <- T.A filter

-- known: t(id, first_name, last_name)
SELECT * ILIKE '%name' FROM t
--> query <- T
-->   first_name <- T.first_name
-->   last_name <- T.last_name

SELECT z, b FROM (SELECT * EXCLUDE b RENAME a AS z FROM t)
--> query <- T
-->   Z <- T.A
-->   B
--> ! unknown_column at line 1, column 11: no table in scope has the column b

-- known: t(k, m, v)
SELECT * FROM t PIVOT (SUM(v) FOR m IN ('a', 'b' AS bee) DEFAULT ON NULL (0))
--> query <- T
-->   k <- T.k
-->   'a' <- T.v aggregation
-->   BEE <- T.v aggregation
-->   (rows) <- T.k group, T.m group

-- known: t(k, m, v)
SELECT k, "'a'" FROM t PIVOT (SUM(v) FOR m IN (ANY ORDER BY m))
--> query <- T
-->   K <- T.k
-->   'a' <- T.v aggregation
-->   (rows) <- T.k group, T.m group

-- known: t(k, a, b)
SELECT * FROM t UNPIVOT INCLUDE NULLS (v FOR m IN (a, b))
--> query <- T
-->   k <- T.k
-->   M <- T.a condition, T.b condition
-->   V <- T.a, T.b

INSERT ALL WHEN a > 0 THEN INTO p (x) VALUES (a) ELSE INTO q (y, z) SELECT a, b FROM t
--> insert P <- T
-->   X <- T.A
-->   (rows) <- T.A filter
--> insert Q <- T
-->   Y <- T.A
-->   Z <- T.B
-->   (rows) <- T.A filter

INSERT OVERWRITE INTO n (x) SELECT a FROM IDENTIFIER('db.s.t') AT (OFFSET => -60) SAMPLE (10)
--> overwrite N <- DB.S.T
-->   X <- DB.S.T.A

CREATE OR REPLACE DYNAMIC TABLE d TARGET_LAG = '1 minute' WAREHOUSE = w AS SELECT a FROM db..t
--> create_materialized_view D <- DB.PUBLIC.T
-->   A <- DB.PUBLIC.T.A

CREATE OR REPLACE SECURE VIEW v (x WITH MASKING POLICY p COMMENT 'c', y) COPY GRANTS COMMENT = 'c' AS SELECT TOP 5 a, b FROM t
--> create_view V <- T
-->   X <- T.A
-->   Y <- T.B

CREATE TRANSIENT TABLE n CLUSTER BY (a) AS (SELECT a FROM t) ORDER BY a
--> create_table N <- T
-->   A <- T.A
-->   (rows) <- T.A sort

COPY INTO n FROM (SELECT $1 FROM @stage/path) FILE_FORMAT = (TYPE = CSV); COPY INTO @stage/out FROM t
--> insert N
--> also reads T
--> ! opaque at line 1, column 1: the rows come from a file or another system

SELECT $1, $2 FROM @my.stage/dir (FILE_FORMAT => 'f')
--> query
-->   _col0
-->   _col1
--> ! opaque at line 1, column 1: @my.stage/dir is a file or stage, not a table
--> ! unknown_schema at line 1, column 1: the columns of a function, struct or file are not known, so $1 cannot be told
--> ! unknown_schema at line 1, column 1: the columns of a function, struct or file are not known, so $2 cannot be told

-- known: t(a, b)
SELECT OBJECT_CONSTRUCT(*) AS o, $2 AS second, FILTER(a, x INT -> x > b) AS f FROM t
--> query <- T
-->   O <- T.a transformation, T.b transformation
-->   SECOND <- T.b
-->   F <- T.a transformation, T.b transformation

ALTER TABLE a SWAP WITH b
--> rename B <- A
-->   *
--> rename A <- B
-->   *

SELECT u.v FROM t ASOF JOIN u MATCH_CONDITION (t.ts >= u.ts) ON t.k = u.k WHERE t.s ILIKE ANY ('a%', 'b%')
--> query <- T, U
-->   V <- U.V
-->   (rows) <- T.K join, T.S filter, T.TS join, U.K join, U.TS join

CREATE TASK nightly WAREHOUSE = w SCHEDULE = '1 minute' AS INSERT INTO n (x) SELECT a FROM t
--> insert N <- T
-->   X <- T.A

SELECT a FROM t CHANGES (INFORMATION => DEFAULT) AT (TIMESTAMP => $since)
--> query <- T
-->   A <- T.A

MERGE INTO n USING (SELECT k, a FROM t) s ON n.k = s.k WHEN MATCHED THEN UPDATE ALL BY NAME WHEN NOT MATCHED THEN INSERT ALL BY NAME
--> merge N <- T
-->   K <- T.K
-->   A <- T.A
-->   (rows) <- N.K join, T.K join

SELECT revenue, y FROM SEMANTIC_VIEW(sales METRICS revenue DIMENSIONS region, YEAR(sold_on) AS y)
--> query <- SALES
-->   REVENUE <- SALES.REVENUE
-->   Y <- SALES.SOLD_ON transformation
