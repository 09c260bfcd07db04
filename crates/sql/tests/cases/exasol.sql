-- dialect: exasol

SELECT a, "b", [c] FROM s.t
--> query <- S.T
-->   A <- S.T.A
-->   b <- S.T.b
-->   c <- S.T.c

SELECT a + 1 AS x, x AS y, LOCAL.x AS z, LOCAL.nope AS n FROM t
--> query <- T
-->   X <- T.A transformation
-->   Y <- T.X
-->   Z <- T.A transformation
-->   N
--> ! unknown_column at line 1, column 42: no table in scope has the column LOCAL.nope

OPEN SCHEMA retail; CREATE TABLE n (a DECIMAL(18, 0) IDENTITY COMMENT IS 'x', b VARCHAR(9) UTF8, DISTRIBUTE BY a) COMMENT IS 'y';
INSERT INTO n SELECT p, q FROM t
--> create_table RETAIL.N <- RETAIL.T
-->   A <- RETAIL.T.P
-->   B <- RETAIL.T.Q

SELECT a FROM t WHERE b > 0 PREFERRING HIGH c PRIOR TO (LOW d PLUS e = 1) PARTITION BY f, g ORDER BY a
--> query <- T
-->   A <- T.A
-->   (rows) <- T.A sort, T.B filter, T.C filter, T.D filter, T.E filter, T.F filter, T.G filter

SELECT IF a > 0 THEN IF b THEN c ENDIF ELSE d ENDIF AS x, SYSDATE AS s, ROWNUM AS r, CONVERT(DECIMAL(9, 2), e) AS c, f DIV 2 AS h FROM t WHERE g NOT REGEXP_LIKE 'x'
--> query <- T
-->   X <- T.A condition, T.B condition, T.C transformation, T.D transformation
-->   S
-->   R
-->   C <- T.E transformation
-->   H <- T.F transformation
-->   (rows) <- T.G filter

SELECT s.split(a, b) EMITS (x INT, y VARCHAR(9)) FROM t GROUP BY k
--> query <- T
-->   X <- T.A transformation, T.B transformation
-->   Y <- T.A transformation, T.B transformation
-->   (rows) <- T.K group

MERGE INTO n USING t ON (n.k = t.k) WHEN MATCHED THEN UPDATE SET a = t.a WHERE t.b > 0 WHEN NOT MATCHED THEN INSERT (k) VALUES (t.k) WHERE t.c > 0
--> merge N <- T
-->   A <- T.A
-->   K <- T.K
-->   (rows) <- N.K join, T.B filter, T.C filter, T.K join

UPDATE n AS x SET x.a = y.b FROM n AS x, t AS y WHERE x.k = y.k
--> update N <- T
-->   A <- T.B
-->   (rows) <- N.K filter, T.K filter

DELETE * FROM n WHERE a = 1
--> delete N
-->   (rows) <- N.A filter

SELECT v FROM VALUES BETWEEN 1 AND 9 WITH STEP 2 AS r (v)
--> query
-->   V

SELECT 1 AS one FROM dual
--> query
-->   ONE

SELECT a FROM TABLE t
--> query <- T
-->   A <- T.A

CREATE TABLE n LIKE t INCLUDING DEFAULTS; RENAME TABLE s.a TO b
--> create_table N <- T
--> rename S.B <- S.A
-->   *

IMPORT INTO n FROM CSV AT 'ftp://files/' FILE 'n.csv'; EXPORT (SELECT a FROM t) INTO LOCAL CSV FILE 'a.csv'
--> insert N
--> also reads T
--> ! opaque at line 1, column 1: the rows come from a file or another system

SELECT GROUP_CONCAT(DISTINCT a ORDER BY b DESC SEPARATOR ';') AS g, FIRST_VALUE(c IGNORE NULLS) OVER (ORDER BY d) AS f, POSITION('x' IN e) AS p, NTH_VALUE(h, 2) FROM LAST OVER (ORDER BY d) AS n FROM t
--> query <- T
-->   G <- T.A aggregation, T.B aggregation
-->   F <- T.C window, T.D window
-->   P <- T.E transformation
-->   N <- T.D window, T.H window
