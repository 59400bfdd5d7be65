CREATE TABLE changes AS SELECT * REPLACE (id + 3 AS id) FROM read_csv('orders.csv');
CREATE TABLE archive AS SELECT * FROM changes LIMIT 0;
