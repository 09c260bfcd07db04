-- dialect: duckdb
SELECT name.upper() AS a, t.city.trim().lower() AS b, note.trim().replace(x, '') AS c, price.sum() AS d, main.f(y) AS e,
other.f(z) AS f, list_transform(tags, v -> v.g()) AS g FROM t
--> query <- t
-->   a <- t.name transformation
-->   b <- t.city transformation
-->   c <- t.note transformation, t.x transformation
-->   d <- t.price aggregation
-->   e <- t.y transformation
-->   f <- t.z transformation
-->   g <- t.tags transformation
--> ! ambiguous_column at line 2, column 1: other could be a column, or the schema of the function f

-- dialect: duckdb
-- known: t(name, address, z)
SELECT name.my_macro() AS a, address.city.upper() AS b, util.f(z) AS c, a.lower() AS d FROM t
--> query <- t
-->   a <- t.name transformation
-->   b <- t.address transformation
-->   c <- t.z transformation
-->   d <- t.name transformation

-- dialect: tsql
SELECT doc.value('(/a)[1]', 'int') AS a, t.doc.query('/a').value('.', 'int') AS b, util.f(x) AS c, @x.value('.', 'int') AS d,
util.g(y).value('.', 'int') AS e FROM t WHERE place.STDistance(@here) < 5
--> query <- t
-->   a <- t.doc transformation
-->   b <- t.doc transformation
-->   c <- t.x transformation
-->   d
-->   e <- t.y transformation
-->   (rows) <- t.place filter

-- dialect: tsql
SELECT n.item.value('@id', 'int') AS id FROM t CROSS APPLY t.doc.nodes('/a') AS n(item)
--> query <- t
-->   id <- t.doc transformation

-- dialect: oracle
SELECT t.doc.getStringVal() AS a, pkg.f(b) AS b FROM docs t
--> query <- DOCS
-->   A <- DOCS.DOC transformation
-->   B <- DOCS.B transformation

-- dialect: bigquery
SELECT util.parse(x).field AS a, SAFE.PARSE_JSON(y).k AS b, TO_JSON_STRING(orders) AS c FROM shop.orders
--> query <- shop.orders
-->   a <- shop.orders.x transformation
-->   b <- shop.orders.y transformation
-->   c
--> ! unknown_schema at line 1, column 1: the columns of shop.orders are not known, so a value made from all of them has no edges from them

-- dialect: postgres

SELECT row_to_json(orders) AS a, md5(orders::text) AS b, my_function(orders) AS c, id FROM orders
--> query <- orders
-->   a
-->   b
-->   c
-->   id <- orders.id
--> ! unknown_schema at line 1, column 1: the columns of orders are not known, so a value made from all of them has no edges from them

-- known: orders(id, total)
SELECT jsonb_agg(orders) AS a FROM orders
--> query <- orders
-->   a <- orders.id aggregation, orders.total aggregation

SELECT upper(city) AS a, city FROM city
--> query <- city
-->   a <- city.city transformation
-->   city <- city.city

SELECT to_json(city) AS a FROM city WHERE city.city <> ''
--> query <- city
-->   a
-->   (rows) <- city.city filter
--> ! unknown_schema at line 1, column 1: the columns of city are not known, so a value made from all of them has no edges from them

-- dialect: oracle
SELECT XMLELEMENT("item", a).getClobVal() AS x FROM s
--> query <- S
-->   X <- S.A transformation
