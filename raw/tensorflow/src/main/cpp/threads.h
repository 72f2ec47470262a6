// Makes the process's one intra-op thread pool obey each call's thread count. See SessionGlue.shareThreadPool.
//
// TensorFlow's own limit binds only Eigen's kernels. oneDNN's ask the pool for its size and schedule on it directly.
#pragma once

#include <algorithm>
#include <atomic>
#include <utility>
#include <vector>

#include "c_types.h"
#include "c_functions.h"
#include "cpp_classes.h"

namespace tenon {

// What the current thread's call may use of the pool.
struct ThreadQuota {
  // The pool size that kernels see, or 0 outside a limited call.
  int partitions = 0;
  // One flag for each worker that the call may occupy; null if it runs on one thread.
  std::shared_ptr<std::vector<std::atomic<bool>>> workers;
  // The index of this thread's flag, or -1 on the caller's thread.
  int workerIndex = -1;
};

static thread_local ThreadQuota threadQuota;
static std::atomic<int> threadPoolSize;

class LimitedThreadPool : public tsl::thread::ThreadPoolInterface {
 public:
  explicit LimitedThreadPool(Eigen::ThreadPoolInterface* pool) : pool_(pool) {}

  void Schedule(std::function<void()> task) override { ScheduleWithHint(std::move(task), 0, pool_->NumThreads()); }

  // A task for which the quota has no free worker runs on the calling thread, as it does when Eigen's queue is full.
  void ScheduleWithHint(std::function<void()> task, int start, int end) override {
    ThreadQuota quota = threadQuota;
    if (quota.partitions == 0) return pool_->ScheduleWithHint(std::move(task), start, end);
    for (size_t i = 0; quota.workers && i < quota.workers->size(); i++) {
      if ((*quota.workers)[i].exchange(true)) continue;
      quota.workerIndex = i;
      return pool_->Schedule([quota, task = std::move(task)] {
        ThreadQuota outer = std::exchange(threadQuota, quota);
        task();
        threadQuota = outer;
        (*quota.workers)[quota.workerIndex] = false;
      });
    }
    task();
  }

  void Cancel() override {}
  int NumThreads() const override { return threadQuota.partitions == 0 ? pool_->NumThreads() : threadQuota.partitions; }
  int CurrentThreadId() const override {
    return threadQuota.partitions == 0 ? pool_->CurrentThreadId() : threadQuota.workerIndex;
  }

 private:
  Eigen::ThreadPoolInterface* pool_;
};

// The device and the pool live until the process ends, as TensorFlow's global pool does.
static void shareThreadPool(TF_SessionOptions* options) {
  auto& sessionOptions = *reinterpret_cast<tensorflow::SessionOptions*>(options);
  auto* device = tensorflow::DeviceFactory::NewDevice("CPU", sessionOptions, "/job:localhost/replica:0/task:0").release();
  auto* global = const_cast<tensorflow::DeviceBase::CpuWorkerThreads*>(device->tensorflow_cpu_worker_threads());
  global->workers = new tsl::thread::ThreadPool(new LimitedThreadPool(global->workers->AsEigenThreadPool()));
  threadPoolSize = global->num_threads;
}

static ThreadQuota createQuota(int threads, int partitions) {
  partitions = std::min(partitions, threadPoolSize.load());
  threads = std::min(threads, partitions);
  if (threads <= 0 || threads == threadPoolSize) return {};
  if (threads == 1) return {partitions};
  // With as many partitions as threads, oneDNN may leave the caller's thread waiting.
  return {partitions, std::make_shared<std::vector<std::atomic<bool>>>(threads == partitions ? threads : threads - 1)};
}

static void limitCurrentThread(int threads) {
  tensorflow::SetPerThreadMaxParallelism(threads);
  threadQuota = createQuota(threads, threads);
}

namespace {

// Until the end of the scope, kernels on this thread flush denormals as they do on TensorFlow's own threads, and use
// at most `threads` threads; 0 is no limit.
class KernelScope {
 public:
  KernelScope(int threads, int partitions)
      : outerParallelism_(tensorflow::GetPerThreadMaxParallelism()),
        outerQuota_(std::exchange(threadQuota, createQuota(threads, partitions))) {
    if (threads > 0) tensorflow::SetPerThreadMaxParallelism(threads);
  }
  ~KernelScope() {
    tensorflow::SetPerThreadMaxParallelism(outerParallelism_);
    threadQuota = std::move(outerQuota_);
  }

 private:
  tsl::port::ScopedFlushDenormal flushDenormals_;
  int outerParallelism_;
  ThreadQuota outerQuota_;
};

}  // namespace
}  // namespace tenon
