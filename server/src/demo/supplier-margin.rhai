// Margin by category: today, and at the costs that Blue Harbor Wholesale has quoted for next month.
let rows = query("acme", `
    SELECT c.department, c.category,
           round(100 * (1 - sum(i.quantity * p.unit_cost) / sum(i.quantity * p.price)), 1) AS margin_now_pct,
           round(100 * (1 - sum(i.quantity * q.quoted_cost) / sum(i.quantity * p.price)), 1) AS margin_projected_pct,
           round(100 * (sum(i.quantity * q.quoted_cost) / sum(i.quantity * p.unit_cost) - 1), 1) AS cost_change_pct
    FROM transactions t
    JOIN transaction_items i ON i.transaction_id = t.transaction_id
    JOIN products p ON p.product_id = i.product_id
    JOIN categories c ON c.category_id = p.category_id
    JOIN scratch.uploads.admin_supplier_price_sheet q ON q.sku = p.sku
    WHERE t.status = :status
    GROUP BY c.department, c.category
    ORDER BY cost_change_pct DESC
`, #{ status: "paid" });

print(`Costs rise most in ${rows[0].category}, by ${rows[0].cost_change_pct}%.`);
export("supplier-margin-by-category", rows, "csv");
