CREATE NAMESPACE shop;
CREATE NAMESPACE shop.eu;
CREATE TABLE orders AS SELECT range AS id, ['ams', 'ber', 'cph'][range % 3 + 1] AS city FROM range(6);
CREATE TABLE shop.orders AS SELECT 100 AS id;
CREATE TABLE shop.eu.orders AS SELECT 200 AS id;
CREATE TABLE `odd name` AS SELECT 1 AS `a"b`;

SELECT shop.orders.id, shop.eu.orders.id, default.orders.id
FROM shop.orders, shop.eu.orders, default.orders WHERE default.orders.id = 5;
--> 100 | 200 | 5
SELECT orders.id, shop.eu.orders.* FROM default.shop.eu.orders;
--> 200 | 200
SELECT default.default.orders.id FROM orders WHERE id = 1;
--> 1
SELECT `a"b`, "odd name"."a""b" FROM `odd name`;
--> 1 | 1
SELECT a.id, b.id FROM orders a JOIN orders AS b ON a.id = b.id + 4 ORDER BY 1;
--> 4 | 0
--> 5 | 1
SELECT count(*) FROM (orders JOIN shop.orders s ON true) LEFT JOIN o: shop.eu.orders ON o.id = 200;
--> 6
SELECT id, rank() OVER (PARTITION BY city ORDER BY id DESC) FROM orders WHERE city = 'ams' ORDER BY id;
--> 0 | 2
--> 3 | 1
SELECT id FROM orders o, LATERAL (SELECT max(id) AS top FROM orders) WHERE o.id = top;
--> 5
SELECT (SELECT count(*) FROM orders);
--columns (SELECT count_star() FROM orders)
--> 6
FROM shop.orders;
--> 100
TABLE shop.orders UNION ALL TABLE shop.eu.orders ORDER BY id;
--> 100
--> 200
PIVOT orders ON city USING sum(id);
--columns ams | ber | cph
--> 3 | 5 | 7
CREATE TABLE pivoted AS PIVOT orders ON city USING count(id);
SELECT * FROM pivoted UNPIVOT (n FOR city IN (ams, ber)) ORDER BY city;
--> 2 | ams | 2
--> 2 | ber | 2
SELECT column_name, max FROM (SUMMARIZE orders);
--> id | 5
--> city | cph
DESCRIBE SELECT id FROM orders;
--~ id | BIGINT

-- A WITH query hides a table, but not from its own definition or from outside its scope.
WITH orders AS (SELECT max(id) + 1 AS id FROM orders), next AS (SELECT id + 1 AS id FROM ORDERS)
SELECT * FROM orders, next, shop.orders s;
--> 6 | 7 | 100
SELECT (WITH orders AS (SELECT 1) SELECT count(*) FROM orders), count(*) FROM orders;
--> 1 | 6
WITH RECURSIVE orders(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM orders WHERE id < 3)
SELECT sum(id) FROM orders;
--> 6

-- These are columns that look like tables.
SELECT extract(year FROM orders), trim(BOTH 'x' FROM s), 1 IS DISTINCT FROM n, 'FROM orders'
FROM (VALUES (DATE '2026-01-01', 'xax', 1)) v(orders, s, n) ORDER BY s, orders;
--> 2026 | a | false | FROM orders

SELECT count(*) > 0 FROM information_schema.schemata;
--> true

USE shop;
SELECT * FROM orders;
--> 100
SELECT count(*) FROM orders.snapshots;
--> 1
USE default.shop.eu;
SHOW CURRENT NAMESPACE;
--> default | shop.eu
USE shap;
--error not found: shap
USE default;
SELECT count(*) FROM orders;
--> 6
