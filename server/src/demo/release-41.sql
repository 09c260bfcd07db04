CREATE VIEW finance.store_revenue AS
SELECT store_id,
       baskets,
       CAST(revenue AS decimal(12, 2)) AS revenue,
       revenue / baskets AS basket_value
FROM reports.store_scorecard;

CREATE VIEW finance.board_pack AS
SELECT sum(revenue) AS revenue, max(revenue) AS best_store
FROM finance.store_revenue;

CREATE VIEW finance.small_stores AS
SELECT store_id
FROM finance.store_revenue
WHERE baskets < 60;
