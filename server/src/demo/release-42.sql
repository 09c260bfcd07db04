DROP VIEW finance.small_stores;

CREATE OR REPLACE VIEW finance.store_revenue AS
SELECT store_id,
       CAST(revenue / 1.08 AS decimal(14, 4)) AS revenue,
       revenue - revenue / 1.08 AS sales_tax,
       revenue / baskets AS basket_value
FROM reports.store_scorecard;

CREATE VIEW finance.tax_due AS
SELECT sum(sales_tax) AS sales_tax
FROM finance.store_revenue;
