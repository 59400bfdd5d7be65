CREATE NAMESPACE shop COMMENT 'sales' WITH PROPERTIES ('owner' = 'ann');
--status Created namespace shop
CREATE SCHEMA shop.eu;
CREATE DATABASE IF NOT EXISTS shop;
CREATE DATABASE shop;
--error already exists: shop
SHOW NAMESPACES LIKE 'sh*';
--> shop
SHOW SCHEMAS IN shop;
--> shop.eu
ALTER NAMESPACE shop SET PROPERTIES ('tier' = 1);
ALTER DATABASE shop UNSET DBPROPERTIES ('owner');
DESCRIBE NAMESPACE shop;
--> comment | sales
--> tier | 1

CREATE TABLE shap.orders (id INT);
--error not found: shap
CREATE TABLE shop.orders (id BIGINT NOT NULL COMMENT 'it''s unique', `placed at` TIMESTAMP,
                          tags MAP<STRING, ARRAY<INT NOT NULL>>)
PARTITIONED BY (days(`placed at`), bucket(4, id)) TBLPROPERTIES ('a' = 'b', 'c' = 'd');
CREATE TABLE shop.items (id INT);
SHOW TABLES IN shop;
--columns namespace | tableName | isTemporary
--> shop | items | false
--> shop | orders | false
SHOW TABLES FROM shop 'ORD*|x';
--> shop | orders | false
ALTER TABLE shop.orders UNSET TBLPROPERTIES ('c');
SHOW TBLPROPERTIES shop.orders;
--~ a | b
--~ format-version | 2
SHOW TBLPROPERTIES shop.orders ('c');

-- What SHOW CREATE TABLE gives makes the same table again.
SHOW CREATE TABLE shop.orders;
--let definition
--~ id bigint NOT NULL COMMENT 'it''s unique'
--~ tags map<string, array<int NOT NULL>>
--~ PARTITIONED BY (day(
DROP TABLE shop.orders PURGE;
${definition};
SHOW CREATE TABLE shop.orders;
--> ${definition}

ALTER TABLE shop.items RENAME TO goods;
--status Renamed table shop.items to shop.goods
ALTER TABLE shop.goods RENAME TO shop.eu.goods;
DROP NAMESPACE shop.eu;
--error not empty: shop.eu
DROP NAMESPACE shop.eu CASCADE;
--error unsupported: CASCADE
DROP TABLE shop.eu.goods;
DROP SCHEMA shop.eu;
DROP NAMESPACE IF EXISTS shop.eu;
SHOW NAMESPACES IN shop;
