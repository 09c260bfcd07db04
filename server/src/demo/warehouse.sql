-- ACME's point-of-sale data. The numbers come from arithmetic on the ids, so they are the same on every start.
CREATE TABLE categories AS
SELECT * FROM (VALUES
  (0, 'Flowers & Plants', 'Garden'), (1, 'Garden Tools', 'Garden'), (2, 'Coffee & Tea', 'Grocery'),
  (3, 'Snacks', 'Grocery'), (4, 'Canned Goods', 'Grocery'), (5, 'Cleaning', 'Household'),
  (6, 'Paper Goods', 'Household'), (7, 'Vitamins', 'Health'), (8, 'First Aid', 'Health'), (9, 'Pet Food', 'Pets')
) AS category (category_id, category, department);

CREATE TABLE products AS
SELECT n AS product_id,
       'SKU-' || lpad(CAST(n AS varchar), 4, '0') AS sku,
       n % 10 AS category_id,
       CAST((400 + n * 7919 % 2600) / 100.0 AS decimal(8, 2)) AS price,
       CAST((400 + n * 7919 % 2600) * (58 + n * 31 % 17) / 10000.0 AS decimal(8, 2)) AS unit_cost
FROM generate_series(1, 60) AS ids (n);

CREATE TABLE transactions AS
SELECT n AS transaction_id,
       1 + n * 37 % 211 % 6 AS store_id,
       CAST(20454 + n * 13 % 28 AS date) AS sold_on,
       CASE WHEN n % 23 = 0 THEN 'refunded' ELSE 'paid' END AS status
FROM generate_series(1, 400) AS ids (n);

CREATE TABLE transaction_items AS
SELECT 1 + n % 400 AS transaction_id, 1 + n * 104729 % 997 % 60 AS product_id, 1 + n * 7 % 13 % 4 AS quantity
FROM generate_series(1, 1200) AS ids (n);

CREATE TABLE reports.store_scorecard AS
SELECT t.store_id, count(DISTINCT t.transaction_id) AS baskets, sum(i.quantity * p.price) AS revenue
FROM transactions t
JOIN transaction_items i ON i.transaction_id = t.transaction_id
JOIN products p ON p.product_id = i.product_id
WHERE t.status = 'paid'
GROUP BY t.store_id;
