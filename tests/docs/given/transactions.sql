CREATE TABLE checking AS SELECT 1 AS id, 100 AS balance;
CREATE TABLE savings AS SELECT 1 AS id, 0 AS balance;
