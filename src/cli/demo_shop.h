#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

// The week of a small shop, which `bergy demo` plays into a warehouse.
namespace bergy::cli {

inline constexpr std::string_view kShopNamespace = "shop";

struct ShopEvent {
  std::chrono::sys_seconds time;
  std::string statements;  // For a session whose current namespace is the shop's.
};

// In order, over the seven days before `today`. The first removes what an earlier week left.
std::vector<ShopEvent> shop_week(std::chrono::sys_days today);

}  // namespace bergy::cli
