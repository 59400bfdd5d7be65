CREATE TABLE orders AS SELECT * FROM read_csv('orders.csv');
UPDATE orders SET status = 'paid' WHERE id = 3;
