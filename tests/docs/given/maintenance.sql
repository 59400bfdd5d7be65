CREATE NAMESPACE sales;
CREATE TABLE sales.orders AS SELECT * FROM read_csv('orders.csv');
CREATE TABLE orders AS SELECT *, id AS customer_id FROM sales.orders;
