#include "cli/demo_shop.h"

#include <algorithm>

#include "base/text.h"

namespace bergy::cli {
namespace {

using std::chrono::days;
using std::chrono::hours;
using std::chrono::minutes;

constexpr int kOrdersPerHour = 100;

// The target size of files is to the shop's scale. Maintenance then leaves the nightly loads alone,
// where it would otherwise cut each into 24 files for the hours.
constexpr std::string_view kOpening = R"sql(
DROP VIEW IF EXISTS daily_revenue;
DROP TABLE IF EXISTS orders PURGE;
DROP TABLE IF EXISTS stock PURGE;
DROP TABLE IF EXISTS customers PURGE;
DROP TABLE IF EXISTS products PURGE;

CREATE TABLE products (id INT NOT NULL, name STRING, category STRING, price DECIMAL(9, 2))
  COMMENT 'What the shop sells';
INSERT INTO products VALUES
  (1, 'Espresso beans', 'coffee', 14.50), (2, 'Filter roast', 'coffee', 12.90),
  (3, 'Decaf blend', 'coffee', 13.40),    (4, 'Cold brew pack', 'coffee', 9.80),
  (5, 'Sencha', 'tea', 8.60),             (6, 'Jasmine pearls', 'tea', 11.20),
  (7, 'Barley tea', 'tea', 4.90),         (8, 'Matcha', 'tea', 24.00),
  (9, 'Hand grinder', 'equipment', 64.00), (10, 'Gooseneck kettle', 'equipment', 48.50),
  (11, 'Paper filters', 'equipment', 5.25), (12, 'Stoneware mug', 'equipment', 16.00);

CREATE TABLE customers (
  id INT NOT NULL, name STRING, address STRUCT<city: STRING, country: STRING>
) COMMENT 'Who buys it';
INSERT INTO customers
  SELECT i, printf('Customer %03d', i), [
    {city: 'Oslo', country: 'NO'}, {city: 'Lisbon', country: 'PT'}, {city: '서울', country: 'KR'},
    {city: '東京', country: 'JP'}, {city: 'São Paulo', country: 'BR'},
    {city: 'Nairobi', country: 'KE'}, {city: 'Toronto', country: 'CA'}][1 + i % 7]
  FROM range(1, 501) AS r(i);

CREATE TABLE stock (product_id INT NOT NULL, on_hand INT)
  COMMENT 'What is on the shelves'
  TBLPROPERTIES ('format-version' = '3', 'write.update.mode' = 'merge-on-read');
INSERT INTO stock SELECT id, 100 + 25 * id FROM products;

CREATE TABLE orders (
  id BIGINT NOT NULL, ordered_at TIMESTAMP COMMENT 'In UTC', customer_id INT, product_id INT,
  quantity INT, amount DECIMAL(9, 2), status STRING
) PARTITIONED BY (days(ordered_at))
  COMMENT 'A row for each order'
  TBLPROPERTIES ('write.delete.mode' = 'merge-on-read', 'write.target-file-size-bytes' = '28672');
ALTER TABLE orders WRITE ORDERED BY id;

CREATE VIEW daily_revenue COMMENT 'Paid orders by day' AS
SELECT CAST(ordered_at AS DATE) AS day,
       count(*) AS orders, sum(amount) AS revenue
FROM orders WHERE status = 'paid'
GROUP BY CAST(ordered_at AS DATE);
)sql";

// The orders numbered from {0} up to {1}, spread evenly from the time {2}, with more columns in
// {4}.
constexpr std::string_view kOrders = R"sql(
INSERT INTO orders BY NAME
  SELECT i + 1 AS id, TIMESTAMP '{2:%F %T}' + to_seconds(i * 3600 // {3}) AS ordered_at,
         1 + hash(i, 'customer') % 500 AS customer_id, products.id AS product_id,
         (1 + hash(i, 'quantity') % 3)::INT AS quantity, quantity * price AS amount,
         if(hash(i, 'status') % 20 = 0, 'cancelled', 'paid') AS status {4}
  FROM range({0}, {1}) AS r(i) JOIN products ON products.id = 1 + hash(i, 'product') % 12;
)sql";

constexpr std::string_view kCoupon = ", if(hash(i, 'coupon') % 8 = 0, 'WELCOME10', NULL) AS coupon";

constexpr std::string_view kWholesale = R"sql(
BEGIN;
INSERT INTO orders VALUES (100001, '{:%F %T}', 7, 1, 40, 580.00, 'paid', 'WHOLESALE');
UPDATE stock SET on_hand = on_hand - 40 WHERE product_id = 1;
COMMIT;
)sql";

}  // namespace

std::vector<ShopEvent> shop_week(std::chrono::sys_days today) {
  const std::chrono::sys_seconds start = today - days(7);
  std::vector<ShopEvent> events;
  const auto at = [&](minutes time, std::string statements) {
    events.push_back({.time = start + time, .statements = std::move(statements)});
  };
  const auto orders_by = [](minutes time) { return time * kOrdersPerHour / hours(1); };
  // Each batch arrives as its period ends.
  const auto take_orders = [&](hours from, hours to, minutes batch, std::string_view more = "") {
    for (minutes time = from; time < to; time += batch) {
      at(time + batch, format_text(kOrders, orders_by(time), orders_by(time + batch), start,
                                   kOrdersPerHour, more));
    }
  };

  at(days(0), std::string(kOpening));
  take_orders(days(0), days(4), days(1));
  at(days(4) + minutes(30), "ALTER TABLE orders CREATE TAG audited");

  take_orders(days(4), days(5), days(1));
  at(days(5) + minutes(30), "ALTER TABLE orders ADD COLUMN coupon STRING");
  take_orders(days(5), days(6), days(1), kCoupon);
  at(days(5) + hours(9), "UPDATE products SET price = 26.00 WHERE name = 'Matcha'");
  at(days(5) + hours(14), "DELETE FROM orders WHERE status = 'cancelled'");

  at(days(6) + minutes(30),
     "ALTER TABLE orders REPLACE PARTITION FIELD days(ordered_at) WITH hours(ordered_at)");
  take_orders(days(6), days(6) + hours(20), hours(4), kCoupon);
  take_orders(days(6) + hours(20), days(7), minutes(12), kCoupon);

  // These fall among the last appends, so that a history's first page has them.
  const minutes closing = days(7);
  at(closing - minutes(90), "ALTER TABLE orders CREATE BRANCH refunds");
  at(closing - minutes(78),
     "UPDATE orders.branch_refunds SET status = 'refunded' WHERE product_id = 10 AND id <= 2400");
  at(closing - minutes(54), "DELETE FROM orders.branch_refunds WHERE status = 'cancelled'");
  at(closing - minutes(42), format_text(kWholesale, start + closing - minutes(42)));
  at(closing - minutes(19), "DELETE FROM customers WHERE id > 495");
  at(closing - minutes(18), "DELETE FROM orders WHERE customer_id > 495");

  std::ranges::stable_sort(events, {}, &ShopEvent::time);
  return events;
}

}  // namespace bergy::cli
