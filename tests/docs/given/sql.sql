CREATE TABLE orders AS SELECT * FROM read_csv('orders.csv');
ALTER TABLE orders CREATE BRANCH audit;
UPDATE orders SET status = 'paid' WHERE id = 3;
