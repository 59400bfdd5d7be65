#pragma once

#include <dlfcn.h>

#include "base/error.h"

namespace bergy {

// A client library that is loaded on first use, so that other programs neither need it nor wait for
// it as they start. It is never unloaded.
class SharedLibrary {
 public:
  // `folder` is tried if the system does not find the file.
  explicit SharedLibrary(const char* file, std::string_view folder = "")
      : file_(file), handle_(::dlopen(file, RTLD_NOW)) {
    if (handle_ == nullptr && !folder.empty()) {
      handle_ = ::dlopen(format_text("{}/{}", folder, file).c_str(), RTLD_NOW);
    }
    if (handle_ == nullptr) fail(ErrorKind::Unsupported, "this catalog needs the library {}", file);
  }

  template <typename Function>
  Function find(const char* name) const {
    void* address = ::dlsym(handle_, name);
    if (address == nullptr) fail(ErrorKind::Unsupported, "{} lacks the function {}", file_, name);
    return reinterpret_cast<Function>(address);
  }

 private:
  const char* file_;
  void* handle_;
};

// A member that stands for a function of the enclosing struct's `library`.
#define BERGY_IMPORT(name) decltype(&::name) name = library.find<decltype(&::name)>(#name)

}  // namespace bergy
