#pragma once

#include <boost/callable_traits/args.hpp>
#include <boost/preprocessor/repetition/enum.hpp>
#include <boost/preprocessor/repetition/enum_params.hpp>
#include <tuple>

#include "emulator/runtime/runtime.h"

namespace cushrink::runtime {

template <typename Function, std::size_t index>
using ParameterOf = std::tuple_element_t<index, boost::callable_traits::args_t<Function>>;

// While one exists, the null stream is the thread's own, and not the legacy stream.
class PerThreadCall {
 public:
  PerThreadCall() { ++depth_; }
  PerThreadCall(const PerThreadCall&) = delete;
  PerThreadCall& operator=(const PerThreadCall&) = delete;
  ~PerThreadCall() { --depth_; }

  static bool is_under_way() { return depth_ != 0; }

 private:
  static inline thread_local int depth_ = 0;
};

}  // namespace cushrink::runtime

// NOLINTBEGIN(bugprone-macro-parentheses)

#define CUSHRINK_PARAMETER(z, index, function) cushrink::runtime::ParameterOf<decltype(function), index> p##index

#define CUSHRINK_FORWARD(symbol, function, arity, first)                                              \
  cudaError_t exported_##symbol(BOOST_PP_ENUM(arity, CUSHRINK_PARAMETER, function)) __asm__(#symbol); \
  cudaError_t exported_##symbol(BOOST_PP_ENUM(arity, CUSHRINK_PARAMETER, function)) {                 \
    first;                                                                                            \
    return function(BOOST_PP_ENUM_PARAMS(arity, p));                                                  \
  }

// Exports a function under a name that the headers at hand lack, or declare in another way than other toolkits.
#define CUSHRINK_EXPORT(symbol, function, arity) CUSHRINK_FORWARD(symbol, function, arity, )

// Code that is compiled with `--default-stream per-thread` calls the same function under a longer name.
#define CUSHRINK_EXPORT_PER_THREAD(symbol, function, arity) \
  CUSHRINK_FORWARD(symbol, function, arity, const cushrink::runtime::PerThreadCall per_thread)
#define CUSHRINK_PER_THREAD(function, suffix, arity) CUSHRINK_EXPORT_PER_THREAD(function##suffix, function, arity)
#define CUSHRINK_EXPORT_BOTH(symbol, function, arity) \
  CUSHRINK_EXPORT(symbol, function, arity) CUSHRINK_EXPORT_PER_THREAD(symbol##_ptsz, function, arity)

// NOLINTEND(bugprone-macro-parentheses)

namespace cushrink::runtime {

// An argument of a function whose parameters differ between CUDA 12 and 13: a pointer or an integer, in its register.
class Either {
 public:
  template <typename T>
  T as() const {
    T value;
    __builtin_memcpy(&value, &bits_, sizeof value);
    return value;
  }

 private:
  std::uintptr_t bits_;
};

}  // namespace cushrink::runtime
