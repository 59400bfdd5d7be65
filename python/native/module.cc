// `bergy._native`: the library with no comforts. The package around it is what people use.

#include "base/version.h"
#include "binding.h"

NB_MODULE(_native, module) {
  using namespace bergy;
  using namespace bergy::python;
  // A daemon thread may hold handles to the end, through no fault of the module's.
  nb::set_leak_warnings(false);
  install_process_hooks();

  module.attr("version") = show(version());
  module.def("parse_name",
             [](nb::handle text) { return show(parse_dotted_name(read_as<std::string>(text))); });
  module.def("format_name", [](nb::handle parts) {
    return show(to_dotted_name(read_as<std::vector<std::string>>(parts)));
  });
  module.def("parse_schema",
             [](nb::handle schema) { return show(read_schema(schema, kLatestFormatVersion)); });
  module.def("milliseconds", [](nb::handle duration) {
    return read_as<std::chrono::milliseconds>(duration).count();
  });
  bind_rows(module);
  bind_arrow_filters(module);
  bind_catalogs(module);
  bind_tables(module);
  bind_maintenance(module);
}
