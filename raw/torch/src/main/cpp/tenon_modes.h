// Sets this thread's libtorch modes for the length of one native call. Nothing is left behind, so it doesn't matter
// which thread, or which carrier of a virtual thread, makes the next one.
#pragma once

#include "tenon_symbols.h"
#include "torch_jit.h"

namespace tenon {

class Modes {
  struct Silent : c10::WarningHandler {
    void process(const c10::Warning&) override {}
  } silent;
  c10::WarningHandler* const handler = c10::WarningUtils::get_warning_handler();
  const uint8_t autograd = c10::AutogradState::get_tls_state().modes;
  const c10::impl::PODLocalDispatchKeySet keys = c10::impl::raw_local_dispatch_key_set;
  const bool names = at::NamesMode::is_enabled();
  const bool optimize = torch::jit::getGraphExecutorOptimize();
  // The first such call on a thread also resets its count, so it must come before ours is set.
  const int threadsBefore = at::get_num_threads();
  const int threadsNow;

 public:
  // A thread count of 0 leaves libtorch's own.
  explicit Modes(int threads, bool inference = true) : threadsNow(threads > 0 ? threads : threadsBefore) {
    c10::WarningUtils::set_warning_handler(&silent);
    if (inference) {
      c10::AutogradState::get_tls_state().modes = c10::AutogradState::kInferenceOnly;
      c10::impl::raw_local_dispatch_key_set = {keys.included_ | c10::impl::kADInplaceOrViewKey,
                                               keys.excluded_ | c10::impl::kAutogradKeys};
    }
    at::NamesMode::set_enabled(true);
    torch::jit::setGraphExecutorOptimize(false);
    if (threadsNow != threadsBefore) setThreadCount(threadsNow);
  }

  ~Modes() {
    if (threadsNow != threadsBefore) setThreadCount(threadsBefore);
    torch::jit::setGraphExecutorOptimize(optimize);
    at::NamesMode::set_enabled(names);
    c10::impl::raw_local_dispatch_key_set = keys;
    c10::AutogradState::get_tls_state().modes = autograd;
    c10::WarningUtils::set_warning_handler(handler);
  }
};
}  // namespace tenon
