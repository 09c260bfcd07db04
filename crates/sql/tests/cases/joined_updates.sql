-- dialect: mysql

UPDATE a JOIN b ON a.k = b.k SET a.x = b.y, b.z = a.w
--> update a <- b
-->   x <- b.y
-->   (rows) <- a.k join, b.k join
--> update b <- a
-->   z <- a.w
-->   (rows) <- a.k join, b.k join

UPDATE LOW_PRIORITY IGNORE orders o, customers c SET o.region = c.region WHERE o.customer = c.id
--> update orders <- customers
-->   region <- customers.region
-->   (rows) <- customers.id filter, orders.customer filter

UPDATE a, shop.b, (SELECT k, sum(v) AS v FROM c GROUP BY k) g SET b.x = g.v, shop.b.y = a.y WHERE a.k = g.k
--> update shop.b <- a, c
-->   x <- c.v aggregation
-->   y <- a.y
-->   (rows) <- a.k filter, c.k filter, c.k group

-- known: a(k, x, w) b(k, y, z)
UPDATE a JOIN b USING (k) SET z = w, x = y
--> update a <- b
-->   x <- b.y
-->   (rows) <- a.k join, b.k join
--> update b <- a
-->   z <- a.w
-->   (rows) <- a.k join, b.k join

UPDATE a JOIN b ON a.k = b.k SET x = b.y, a.v = b.v
--> update a <- b
-->   v <- b.v
-->   (rows) <- a.k join, b.k join
--> ! ambiguous_column at line 1, column 34: more than one table could have the column x

WITH g AS (SELECT k, max(v) AS v FROM c GROUP BY k) UPDATE g JOIN a ON a.k = g.k SET x = g.v
--> update a <- c
-->   x <- c.v aggregation
-->   (rows) <- a.k join, c.k group, c.k join

UPDATE (staff e JOIN staff m ON e.boss = m.id) SET e.boss_name = m.name
--> update staff <- staff
-->   boss_name <- staff.name
-->   (rows) <- staff.boss join, staff.id join

-- Each side sees the other as it was.
CREATE TEMPORARY TABLE a AS SELECT x FROM s; UPDATE a, b SET a.x = b.y, b.y = a.x
--> update b <- s
-->   y <- s.x
