-- dialect: tsql

SELECT TOP (5) PERCENT total = a + b, [c d], 'label' = e, CONVERT(varchar(10), f, 120) AS g, DATEDIFF(dd, h, GETDATE()) AS i, N'x' AS j FROM db..t WITH (NOLOCK) OPTION (MAXDOP 1)
--> query <- db.dbo.t
-->   total <- db.dbo.t.a transformation, db.dbo.t.b transformation
-->   c d <- db.dbo.t.c d
-->   label <- db.dbo.t.e
-->   g <- db.dbo.t.f transformation
-->   i <- db.dbo.t.h transformation
-->   j

SELECT a INTO #w FROM t
UPDATE w SET a += u.b FROM #W w JOIN u ON u.k = w.a
INSERT n (x) SELECT a FROM #w
DROP TABLE #w
GO
--> insert n <- t, u
-->   x <- t.a, t.a transformation, u.b transformation
-->   (rows) <- t.a join, u.k join

DECLARE @w TABLE (x int); INSERT INTO @w SELECT a FROM t; INSERT INTO n (y) SELECT x FROM @w
--> insert n <- t
-->   y <- t.a

DELETE TOP (9) o FROM orders o JOIN gone g ON g.k = o.k
--> delete orders <- gone
-->   (rows) <- gone.k join, orders.k join

DELETE FROM orders FROM orders JOIN gone ON gone.k = orders.k
--> delete orders <- gone
-->   (rows) <- gone.k join, orders.k join

SELECT s.value, j.p, x.m FROM t CROSS APPLY STRING_SPLIT(t.csv, ',') s OUTER APPLY OPENJSON(t.doc) WITH (p int '$.p') j CROSS APPLY (SELECT t.a * 2 AS m) x
--> query <- t
-->   value <- t.csv transformation
-->   p <- t.doc transformation
-->   m <- t.a transformation

WITH r AS (SELECT id FROM t UNION ALL SELECT t.id FROM r JOIN t ON t.up = r.id) SELECT id FROM r
--> query <- t
-->   id <- t.id
-->   (rows) <- t.id join, t.up join

UPDATE n SET a = 1 OUTPUT deleted.a INTO audit (was) WHERE k = 2
--> update n
-->   a
-->   (rows) <- n.k filter
--> insert audit <- n
-->   was <- n.a
-->   (rows) <- n.k filter

MERGE n WITH (HOLDLOCK) AS d USING t AS s ON d.k = s.k WHEN NOT MATCHED BY TARGET THEN INSERT (k) VALUES (s.k) OUTPUT $action;
--> merge n <- t
-->   k <- t.k
-->   (rows) <- n.k join, t.k join

IF OBJECT_ID('n') IS NOT NULL DROP TABLE n
IF EXISTS (SELECT 1 FROM flags) BEGIN SELECT a INTO n FROM t END ELSE PRINT 'no'
--> create_table n <- t
-->   a <- t.a
--> also reads flags

CREATE OR ALTER VIEW v WITH SCHEMABINDING AS SELECT STUFF((SELECT ',' + b FROM u FOR XML PATH(''), TYPE).value('.', 'nvarchar(max)'), 1, 1, '') AS l FROM t
--> create_view v <- t, u
-->   l <- u.b transformation

SELECT [1] AS one FROM (SELECT k, v FROM t) s PIVOT (SUM(v) FOR k IN ([1], [2])) p
--> query <- t
-->   one <- t.v aggregation
-->   (rows) <- t.k group

WITH d AS (SELECT a, b FROM t) UPDATE d SET a = b
--> update t <- t
-->   a <- t.b

WITH d AS (SELECT ROW_NUMBER() OVER (ORDER BY a) AS rn FROM t) DELETE FROM d WHERE rn > 1
--> delete t <- t
-->   (rows) <- t.a filter

INSERT INTO n EXEC loader 1
--> insert n
-->   *
--> ! opaque at line 1, column 15: what EXECUTE reads is outside this SQL
--> ! unknown_schema at line 1, column 1: the columns of a function, struct or file are not known, so * is not expanded

SELECT @m = max(a) FROM t; SET @n = (SELECT count(*) FROM u)
--> also reads t
--> also reads u

CREATE TABLE n (a int)
INSERT INTO n SELECT b FROM t
--> create_table n <- t
-->   a <- t.b
