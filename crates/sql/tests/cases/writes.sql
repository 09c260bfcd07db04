-- dialect: postgres
-- known: t(k, a, b) u(k, c) v(k, d)

INSERT INTO u SELECT b, a FROM t
--> insert u <- t
-->   k <- t.b
-->   c <- t.a

INSERT INTO t SELECT c FROM u
--> insert t <- u
-->   k <- u.c

INSERT INTO u (c) SELECT a, b FROM t
--> insert u <- t
-->   c <- t.a
--> ! column_count at line 1, column 13: 2 values are given for 1 columns of u

INSERT INTO elsewhere SELECT a, b + 1 FROM t
--> insert elsewhere <- t
-->   a <- t.a
--> ! assumed_columns at line 1, column 13: the columns of elsewhere are not known, so they are taken to be named as in the query

INSERT INTO u (k, c) SELECT * FROM unknown_one
--> insert u <- unknown_one
-->   k
-->   c
--> ! unknown_schema at line 1, column 13: the columns of unknown_one are not known, so they cannot be matched by position

INSERT INTO u AS o (k, c) SELECT k, a FROM t ON CONFLICT (k) DO UPDATE SET c = o.c + EXCLUDED.k WHERE o.c > 0
--> insert u <- t
-->   k <- t.k
-->   c <- t.a, t.k transformation, u.c transformation
-->   (rows) <- u.c filter

INSERT INTO u DEFAULT VALUES
--> insert u

INSERT INTO u (k, c) OVERRIDING SYSTEM VALUE VALUES (DEFAULT, (SELECT max(a) FROM t))
--> insert u <- t
-->   k
-->   c <- t.a aggregation

UPDATE t SET (a, b) = (SELECT c, k FROM u WHERE u.k = t.k)
--> update t <- u
-->   a <- u.c
-->   b <- u.k
-->   (rows) <- t.k filter, u.k filter

UPDATE ONLY t SET a = a + c FROM u WHERE u.k = t.k
--> update t <- u
-->   a <- t.a transformation, u.c transformation
-->   (rows) <- t.k filter, u.k filter

UPDATE t SET a = o.b FROM t AS o WHERE o.k = t.k + 1
--> update t <- t
-->   a <- t.b
-->   (rows) <- t.k filter

DELETE FROM t USING u WHERE t.k = u.k
--> delete t <- u
-->   (rows) <- t.k filter, u.k filter

WITH moved AS (DELETE FROM u WHERE c < 0 RETURNING *) INSERT INTO v SELECT * FROM moved
--> delete u
-->   (rows) <- u.c filter
--> insert v <- u
-->   k <- u.k
-->   d <- u.c
-->   (rows) <- u.c filter

MERGE INTO u USING t ON u.k = t.k WHEN MATCHED AND b > 0 THEN UPDATE SET c = a WHEN MATCHED THEN DO NOTHING
WHEN NOT MATCHED THEN INSERT VALUES (k, b)
--> merge u <- t
-->   c <- t.a, t.b
-->   k <- t.k
-->   (rows) <- t.b filter, t.k join, u.k join

SELECT a INTO TEMP n FROM t UNION SELECT c FROM u
--> create_table n (temporary) <- t, u
-->   a <- t.a, u.c

CREATE MATERIALIZED VIEW IF NOT EXISTS m (x) WITH (fillfactor = 70) AS SELECT a, b FROM t GROUP BY 1, 2 WITH NO DATA
--> create_materialized_view m <- t
-->   x <- t.a
-->   b <- t.b
-->   (rows) <- t.a group, t.b group

CREATE UNLOGGED TABLE n AS TABLE u
--> create_table n <- u
-->   k <- u.k
-->   c <- u.c

CREATE TABLE n (LIKE u INCLUDING ALL)
--> create_table n <- u
-->   k
-->   c

CREATE TABLE n (id int PRIMARY KEY, key text, amount numeric(8, 2), CONSTRAINT positive CHECK (amount > 0), UNIQUE (key))
--> create_table n
-->   id
-->   key
-->   amount

DROP TABLE IF EXISTS t, u CASCADE
--> drop t
--> drop u

TRUNCATE TABLE ONLY t RESTART IDENTITY
--> delete t

ALTER TABLE s.old RENAME TO new
--> rename s.new <- s.old
-->   *

COPY u (k, c) FROM STDIN WITH (FORMAT csv)
--> insert u
--> ! opaque at line 1, column 1: the rows come from a file or another system

COPY (SELECT a FROM t) TO STDOUT
--> also reads t

-- dialect: bigquery
UPDATE p SET info.name = s.n, p.home.city = s.c FROM s WHERE TRUE
--> update p <- s
-->   info <- s.n
-->   home <- s.c

-- dialect: postgres
UPDATE p SET address.city = address.city FROM address
--> update p <- address
-->   address <- address.city

-- dialect: tsql
UPDATE p SET @old = x, @new = y = z + 1
--> update p
-->   y <- p.z transformation
