CREATE NAMESPACE IF NOT EXISTS sales;
CREATE OR REPLACE TABLE sales.orders AS SELECT *, 'gift' AS note, DATE '2026-08-15' AS due FROM read_csv('orders.csv');
CREATE TABLE arriving AS SELECT id + 4 AS id, ordered_at, customer, status FROM sales.orders;
CREATE TABLE leaving AS SELECT id FROM sales.orders LIMIT 1;
CREATE TABLE a AS SELECT * FROM arriving;
CREATE TABLE b AS SELECT * FROM arriving;
