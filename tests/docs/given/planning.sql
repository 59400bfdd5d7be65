CREATE NAMESPACE sales;
CREATE TABLE sales.orders AS SELECT * FROM read_csv('orders.csv');
