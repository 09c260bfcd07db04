-- dialect: postgres
-- known: t(k, a, b) u(k, c) v(k, d)

-- Each derivation.
SELECT a, a + b AS s, sum(b) AS g, rank() OVER (PARTITION BY k) AS w, CASE WHEN a > 0 THEN b END AS c
FROM t JOIN u USING (k) WHERE c > 0 GROUP BY a ORDER BY 2
--> query <- t, u
-->   a <- t.a
-->   s <- t.a transformation, t.b transformation
-->   g <- t.b aggregation
-->   w <- t.k window, u.k window
-->   c <- t.a condition, t.b transformation
-->   (rows) <- t.a group, t.a sort, t.b sort, t.k join, u.c filter, u.k join

-- A CTE shadows a table, but not inside itself.
WITH t AS (SELECT c AS a FROM u UNION ALL SELECT b FROM t) SELECT a FROM t
--> query <- t, u
-->   a <- t.b, u.c

-- An unused CTE is read but is no source.
WITH unused AS (SELECT c FROM u WHERE k = 1) SELECT a FROM t
--> query <- t
-->   a <- t.a
--> also reads u

-- Origins travel round a recursive CTE until they settle.
WITH RECURSIVE r (x, y, z) AS (SELECT k, a, b FROM t UNION ALL SELECT y, z, x FROM r) SELECT x FROM r
--> query <- t
-->   x <- t.a, t.b, t.k

-- An inner WITH ends with its query.
SELECT s.a, t.b FROM (WITH t AS (SELECT c AS a FROM u) SELECT a FROM t) s, t
--> query <- t, u
-->   a <- u.c
-->   b <- t.b

SELECT * FROM t NATURAL JOIN u JOIN v USING (k)
--> query <- t, u, v
-->   k <- t.k, u.k, v.k
-->   a <- t.a
-->   b <- t.b
-->   c <- u.c
-->   d <- v.d
-->   (rows) <- t.k join, u.k join, v.k join

SELECT (SELECT max(c) + a FROM u WHERE u.k = t.k) AS m, EXISTS (SELECT * FROM v WHERE d = b) AS e FROM t
--> query <- t, u, v
-->   m <- t.a transformation, u.c aggregation
-->   e
-->   (rows) <- t.b filter, t.k filter, u.k filter, v.d filter

SELECT x FROM t, LATERAL (SELECT a + c AS x FROM u) l
--> query <- t, u
-->   x <- t.a transformation, u.c transformation

-- Without LATERAL a derived table cannot see its neighbours.
SELECT x FROM t, (SELECT a AS x FROM u) l
--> query <- t, u
-->   x
--> ! unknown_column at line 1, column 26: no table in scope has the column a

SELECT a FROM t EXCEPT SELECT c FROM u INTERSECT SELECT d FROM v ORDER BY a
--> query <- t, u, v
-->   a <- t.a, u.c, v.d
-->   (rows) <- t.a sort, u.c sort, v.d sort

SELECT sum(a) OVER w2 AS s FROM t WINDOW w1 AS (PARTITION BY k), w2 AS (w1 ORDER BY b)
--> query <- t
-->   s <- t.a window, t.b window, t.k window

-- ORDER BY prefers an alias, and GROUP BY a column.
SELECT b AS a FROM t GROUP BY a ORDER BY a
--> query <- t
-->   a <- t.b
-->   (rows) <- t.a group, t.b sort

SELECT j.c FROM (t JOIN u USING (k)) AS j
--> query <- t, u
-->   c <- u.c
-->   (rows) <- t.k join, u.k join

SELECT p FROM t AS r (o, p)
--> query <- t
-->   p <- t.a

-- What cannot be resolved gets no edge, and the rest is kept.
SELECT a, nope, k, z.a AS za FROM t, u
--> query <- t, u
-->   a <- t.a
-->   nope
-->   k
-->   za
--> ! unknown_column at line 1, column 11: no table in scope has the column nope
--> ! ambiguous_column at line 1, column 17: more than one table could have the column k
--> ! unknown_column at line 1, column 20: no table in scope has the column z.a

SELECT x FROM unknown_one, unknown_two
--> query <- unknown_one, unknown_two
-->   x
--> ! ambiguous_column at line 1, column 8: more than one table could have the column x

SELECT a, x FROM t, unknown_one
--> query <- t, unknown_one
-->   a <- t.a
-->   x <- unknown_one.x

-- A qualified use shows which table has the column.
SELECT x FROM p JOIN q ON p.x = q.y
--> query <- p, q
-->   x <- p.x
-->   (rows) <- p.x join, q.y join

SELECT *, 1 AS one FROM unknown_one
--> query <- unknown_one
-->   one
-->   * <- unknown_one
--> ! unknown_schema at line 1, column 1: the columns of unknown_one are not known, so * is not expanded

SELECT x FROM (SELECT * FROM p UNION ALL SELECT * FROM q) s
--> query <- p, q
-->   x <- p.x
--> ! unknown_schema at line 1, column 1: the columns of q are not known, so the arms of a set operation cannot be matched by position

SELECT x, tag FROM (SELECT *, y AS tag FROM p UNION ALL SELECT *, z FROM p) s
--> query <- p
-->   x <- p.x
-->   tag <- p.y, p.z

SELECT a, b FROM t UNION SELECT c FROM u
--> query <- t, u
-->   a <- t.a, u.c
-->   b <- t.b
--> ! column_count at line 1, column 1: the arms of a set operation have 2 and 1 columns
