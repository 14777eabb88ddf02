#include "oracle/launch/worker/nvrtc_compiler.h"

#include <nvrtc.h>

#include <memory>

#include "oracle/launch/worker/standard_headers.h"

namespace cushrink::launch {
namespace {

template <typename Text, typename GetSize, typename Get>
Text fetch(nvrtcProgram program, GetSize get_size, Get get) {
  std::size_t size = 0;
  get_size(program, &size);
  Text text(size, {});
  if (size > 0) get(program, reinterpret_cast<char*>(text.data()));
  if constexpr (std::is_same_v<Text, std::string>) {
    if (size > 0) text.pop_back();  // The terminator.
  }
  return text;
}

}  // namespace

#define NVRTC(name) CUSHRINK_FUNCTION(nvrtc, name)

Code compile_with_nvrtc(const Library& nvrtc, const CompileRequest& request) {
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const auto& [name, text] : standard_headers()) {
    names.push_back(name.c_str());
    texts.push_back(text.c_str());
  }
  nvrtcProgram program = nullptr;
  if (NVRTC(nvrtcCreateProgram)(&program, request.text.c_str(), candidate_file_name, static_cast<int>(names.size()),
                                texts.data(), names.data()) != NVRTC_SUCCESS) {
    throw EnvironmentError("NVRTC could not create a program");
  }
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program, NVRTC(nvrtcDestroyProgram));
  if (!request.kernel.empty()) NVRTC(nvrtcAddNameExpression)(program, ("&" + request.kernel).c_str());

  std::vector<const char*> options;
  options.reserve(request.options.size());
  for (const std::string& option : request.options) options.push_back(option.c_str());
  const nvrtcResult result = NVRTC(nvrtcCompileProgram)(program, static_cast<int>(options.size()), options.data());
  if (result == NVRTC_ERROR_OUT_OF_MEMORY) throw EnvironmentError("NVRTC ran out of memory");

  Code code{.built = result == NVRTC_SUCCESS,
            .log = fetch<std::string>(program, NVRTC(nvrtcGetProgramLogSize), NVRTC(nvrtcGetProgramLog))};
  if (code.built) {
    code.ptx = fetch<std::string>(program, NVRTC(nvrtcGetPTXSize), NVRTC(nvrtcGetPTX));
    code.cubin = fetch<Bytes>(program, NVRTC(nvrtcGetCUBINSize), NVRTC(nvrtcGetCUBIN));
  }
  return code;
}

}  // namespace cushrink::launch
