#include "net/aws_profile.h"

#include <map>

#include "base/text.h"
#include "net/host_settings.h"

namespace bergy {
namespace {

using Sections = std::map<std::string, Properties, std::less<>>;

// "[profile   a]" and "[profile a]" are one section.
std::string section_name(std::string_view line) {
  std::vector<std::string> words = split(line.substr(1, line.find(']') - 1), ' ');
  std::erase(words, "");
  return join(words, " ");
}

Sections read_sections(const std::string& variable, std::string_view usual_name) {
  std::string path = environment_variable(variable);
  if (path.empty()) path = format_text("~/.aws/{}", usual_name);
  if (path.starts_with("~/")) path.replace(0, 1, environment_variable("HOME"));
  Sections sections;
  Properties* section = nullptr;
  bool is_in_block = false;
  for (const std::string& raw : split(read_settings_file(path).value_or(""), '\n')) {
    const std::string_view line = trim(raw);
    if (line.empty() || line.starts_with('#') || line.starts_with(';')) continue;
    if (line.starts_with('[')) {
      section = &sections[section_name(line)];
      is_in_block = false;
      continue;
    }
    // The indented lines under "s3 =" are not the profile's own.
    if (is_in_block && (raw.starts_with(' ') || raw.starts_with('\t'))) continue;
    const size_t equals = line.find('=');
    if (section == nullptr || equals == std::string_view::npos) continue;
    const std::string_view value =
        trim(line.substr(equals + 1, line.find(" #", equals) - equals - 1));
    is_in_block = value.empty();
    (*section)[to_lower(trim(line.substr(0, equals)))] = value;
  }
  return sections;
}

}  // namespace

std::string default_aws_profile() {
  const std::string name = environment_variable("AWS_PROFILE");
  return name.empty() ? "default" : name;
}

std::optional<Properties> read_aws_profile(std::string_view name) {
  const Sections configuration = read_sections("AWS_CONFIG_FILE", "config");
  std::optional<Properties> profile;
  const auto fill_from = [&](const Sections& sections, std::string_view section) {
    const auto found = sections.find(section);
    if (found == sections.end()) return;
    if (!profile) profile.emplace();
    profile->insert(found->second.begin(), found->second.end());
  };
  fill_from(read_sections("AWS_SHARED_CREDENTIALS_FILE", "credentials"), name);
  fill_from(configuration, format_text("profile {}", name));
  if (name == "default") fill_from(configuration, name);
  if (profile) fill_from(configuration, "sso-session " + text_property(*profile, "sso_session"));
  return profile;
}

}  // namespace bergy
