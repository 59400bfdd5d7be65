#pragma once

#include <unistd.h>

#include <functional>
#include <memory>
#include <tuple>
#include <type_traits>

#include "call.h"
#include "from_python.h"
#include "to_python.h"

// Turns the library's functions into methods. Their arguments are positional, and pass through
// `read` and `show` rather than nanobind's casters, which keeps the module quick to compile.
namespace bergy::python {

// A library object as Python holds it.
template <typename T>
class Handle {
 public:
  Handle(T value, ConnectionPtr connection)
      : value_(new T(std::move(value)), Deleter{connection->process}),
        connection_(std::move(connection)) {}

  T& operator*() const { return *value_; }
  const ConnectionPtr& connection() const { return connection_; }

 private:
  // A forked child must not close its parent's sockets, or wait for its threads.
  struct Deleter {
    pid_t process;
    void operator()(T* value) const {
      if (process == getpid()) delete value;
    }
  };

  std::shared_ptr<T> value_;
  ConnectionPtr connection_;
};

template <typename T>
nb::object show_handle(T value) {
  return nb::cast(Handle<T>(std::move(value), Call::current().connection()));
}

template <typename T>
T& read_handle(nb::handle object) {
  const auto& handle = nb::cast<const Handle<T>&>(object);
  const Call same_process(handle.connection());
  return *handle;
}

template <typename T>
using Owned = std::conditional_t<std::is_same_v<T, std::string_view>, std::string, T>;

// Converts the arguments, runs `function` in `call`, and converts its result.
template <typename... Arguments, typename Function>
nb::object invoke(Call& call, const nb::args& given, const Function& function) {
  if (given.size() != sizeof...(Arguments)) throw nb::type_error("wrong number of arguments");
  std::tuple<Owned<std::decay_t<Arguments>>...> arguments;
  [[maybe_unused]] size_t position = 0;
  std::apply([&](auto&... each) { (read(given[position++], each), ...); }, arguments);
  using Result = std::decay_t<decltype(std::apply(function, arguments))>;
  if constexpr (std::is_void_v<Result>) {
    call.run([&] { std::apply(function, arguments); });
    return nb::none();
  } else {
    std::optional<Result> result;
    call.run([&] { result.emplace(std::apply(function, arguments)); });
    return show(*std::move(result));
  }
}

// The Python class of `Handle<T>`.
template <typename T>
class Binding {
 public:
  Binding(nb::module_& module, const char* name) : class_(module, name) {}

  template <typename Result, typename Base, typename... Arguments>
  Binding& call(const char* name, Result (Base::*method)(Arguments...)) {
    return add<Arguments...>(name, method);
  }
  template <typename Result, typename Base, typename... Arguments>
  Binding& call(const char* name, Result (Base::*method)(Arguments...) const) {
    return add<Arguments...>(name, method);
  }
  template <typename Result, typename Self, typename... Arguments>
  Binding& call(const char* name, Result (*function)(Self&, Arguments...)) {
    return add<Arguments...>(name, function);
  }

  // For what takes no arguments and does not wait, and so keeps the GIL.
  template <typename Getter>
  Binding& get(const char* name, Getter getter) {
    return define(name, [getter](const Handle<T>& self, const nb::args&) {
      const Call call(self.connection());
      return show(std::invoke(getter, *self));
    });
  }

  using Method = std::function<nb::object(const Handle<T>&, const nb::args&)>;
  Binding& define(const char* name, Method method) {
    class_.def(name, [method = std::move(method)](const Handle<T>& self, const nb::args& given) {
      return method(self, given);
    });
    return *this;
  }

 private:
  template <typename... Arguments, typename Function>
  Binding& add(const char* name, Function function) {
    return define(name, [function](const Handle<T>& self, const nb::args& given) {
      Call call(self.connection());
      return invoke<Arguments...>(call, given, [&](auto&... arguments) {
        return std::invoke(function, *self, arguments...);
      });
    });
  }

  nb::class_<Handle<T>> class_;
};

void bind_rows(nb::module_& module);
void bind_arrow_filters(nb::module_& module);
void bind_catalogs(nb::module_& module);
void bind_tables(nb::module_& module);
void bind_maintenance(nb::module_& module);

}  // namespace bergy::python
