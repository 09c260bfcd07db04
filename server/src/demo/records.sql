ALTER TABLE tables.crm.account NORMALISE name BY CASE, PUNCTUATION, PLURAL KEEP city;

CREATE ENTITY Order ARTEFACT KEY number TITLE number DESCRIPTION 'A purchase order, as filed on the shared drive' AS
SELECT upper(split_part(name, '.', 1)) AS number, supplier, total FROM tables.drive.file WHERE name LIKE 'po-%';

CREATE ENTITY Supplier THING KEY id TITLE name AS
SELECT s._id AS id, s.name, s.city, count(o.number) AS orders, sum(o.total) AS spend
FROM clean.crm.account s LEFT JOIN Order o ON o.supplier = s.name
GROUP BY s._id, s.name, s.city;
