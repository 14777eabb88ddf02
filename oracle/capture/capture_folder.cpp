#include "oracle/capture/capture_folder.h"

#include <fmt/format.h>

#include <algorithm>

#include "oracle/capture/flags.h"
#include "oracle/capture/launch_file.h"
#include "oracle/capture/sealed_file.h"
#include "source/symbol_name.h"
#include "support/errors.h"
#include "support/installation.h"
#include "support/parallel.h"
#include "support/stored.h"

namespace cushrink::capture {

CUSHRINK_STORED(KernelText, is_ptx, source, entry, originals, architecture, flags, ptxas, ptxas_version, note)

namespace {

using nlohmann::json;

constexpr const char* index_name = "capture.json";

std::string text_name(std::size_t kernel) { return fmt::format("kernel-{}.cbor", kernel); }
std::string launch_name(std::size_t kernel, std::size_t launch) {
  return fmt::format("kernel-{}-launch-{}.cbor", kernel, launch);
}

bool is_ours(const fs::path& file) {
  const std::string name = file.filename();
  return name == index_name || (name.starts_with("kernel-") && name.ends_with(".cbor"));
}

json write_kernel(const CapturedKernel& kernel, std::size_t index, const fs::path& folder) {
  write_sealed(folder / text_name(index), kernel.text());
  json launches = json::array();
  for (const LaunchRecord& launch : kernel.launches) {
    save_launch(folder / launch_name(index, launches.size()), launch.load());
    launches.push_back(
        {{"process", launch.process}, {"number", launch.number}, {"error", launch.error}, {"clipped", launch.clipped}});
  }
  return {{"name", readable_name(kernel.name)}, {"symbol", kernel.name}, {"launches", launches}};
}

// A capture may come from anybody, and nvcc hands its flags to a shell.
bool is_plain(const std::string& word) {
  return std::ranges::all_of(word, [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("-_=+.,:/").find(static_cast<char>(c)) != std::string_view::npos;
  });
}

KernelText read_text(const fs::path& file) {
  KernelText text;
  try {
    read_sealed(file).get_to(text);
  } catch (const json::exception&) {
    refuse_as_damaged(file, "it holds no kernel");
  }
  if (!is_plain(text.architecture) || !std::ranges::all_of(text.flags, is_plain))
    refuse_as_damaged(file, "it holds a flag that no capture has");
  text.flags = text.is_ptx ? ptxas_code_flags(text.flags) : kernel_flags(text.flags);
  return text;
}

CapturedKernel read_kernel(const json& record, std::size_t index, const fs::path& folder) {
  CapturedKernel kernel{.name = record.at("symbol"),
                        .text = [text = read_text(folder / text_name(index))] { return text; }};
  for (const json& launch : record.at("launches")) {
    const fs::path file = folder / launch_name(index, kernel.launches.size());
    check_seal(file);
    kernel.launches.push_back({launch.at("process"), launch.at("number"), launch.at("error"), launch.at("clipped"),
                               [file] { return load_launch(file); }});
  }
  return kernel;
}

}  // namespace

bool is_capture_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored) && std::any_of(fs::directory_iterator(path, ignored), {}, is_ours);
}

void clear_capture_folder(const fs::path& folder, bool force) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) {
    throw UsageError(
        fmt::format("cannot write in {}: {}. Name another folder with -o.", folder.string(), error.message()));
  }
  if (fs::exists(folder / index_name) && !force) {
    throw UsageError(fmt::format(
        "{} holds an earlier capture. Replace it with --force, or name another folder with -o.", folder.string()));
  }
  for (const fs::path& file : fs::directory_iterator(folder)) {
    if (is_ours(file)) fs::remove(file);
  }
}

void write_capture(const Capture& capture, const fs::path& folder) {
  json kernels = json::array();
  const auto write = [&](const CapturedKernel& kernel) {
    return write_kernel(kernel, &kernel - capture.kernels.data(), folder);
  };
  for (const auto& task : start_each(capture.kernels, write)) kernels.push_back(task.get());
  const nlohmann::ordered_json index{
      {"format", capture_format}, {"cushrink", version()},    {"command", capture.command},
      {"ending", capture.ending}, {"failed", capture.failed}, {"output", capture.output},
      {"gpu", capture.gpu},       {"notes", capture.notes},   {"kernels", kernels}};
  replace_file(folder / index_name, index.dump(2, ' ', false, json::error_handler_t::replace) + '\n');
}

Capture read_capture(const fs::path& folder) {
  const fs::path file = folder / index_name;
  if (!fs::is_regular_file(file)) refuse_as_damaged(file, "it is missing");
  try {
    const json index = json::parse(read_file(file));
    if (const int format = index.at("format"); format != capture_format) {
      throw UsageError(fmt::format("{} is a capture of format {}, and this cushrink reads format {}. Use cushrink {}.",
                                   folder.string(), format, capture_format, index.value("cushrink", "of that format")));
    }
    Capture capture{.command = index.at("command"),
                    .output = index.at("output"),
                    .ending = index.at("ending"),
                    .failed = index.at("failed"),
                    .gpu = index.at("gpu"),
                    .notes = index.at("notes")};
    for (const json& kernel : index.at("kernels"))
      capture.kernels.push_back(read_kernel(kernel, capture.kernels.size(), folder));
    return capture;
  } catch (const json::parse_error&) {
    refuse_as_damaged(file, "it is not JSON");
  } catch (const json::exception&) {
    refuse_as_damaged(file, "a field is missing or of the wrong type");
  }
}

}  // namespace cushrink::capture
