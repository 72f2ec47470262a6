// The members of TensorFlow's C++ classes that the glue uses. check-headers.sh compares them with the real ones.
#pragma once

#include <functional>
#include <memory>
#include <string>

namespace Eigen {

class ThreadPoolInterface {
 public:
  virtual void Schedule(std::function<void()> task) = 0;
  virtual void ScheduleWithHint(std::function<void()> task, int start, int end) = 0;
  virtual void Cancel() = 0;
  virtual int NumThreads() const = 0;
  virtual int CurrentThreadId() const = 0;
  virtual ~ThreadPoolInterface() {}
};

}  // namespace Eigen

namespace tsl::thread {

class ThreadPoolInterface : public Eigen::ThreadPoolInterface {};

class ThreadPool {
 public:
  explicit ThreadPool(ThreadPoolInterface* delegate);
  Eigen::ThreadPoolInterface* AsEigenThreadPool() const;

 private:
  void* members_[3];
};

}  // namespace tsl::thread

namespace tsl::port {

class ScopedRestoreFlushDenormalState {
 public:
  ScopedRestoreFlushDenormalState();
  ~ScopedRestoreFlushDenormalState();

 private:
  bool members_[2];
};

class ScopedFlushDenormal {
 public:
  ScopedFlushDenormal();

 private:
  ScopedRestoreFlushDenormalState restore_;
};

class ScopedDontFlushDenormal {
 public:
  ScopedDontFlushDenormal();

 private:
  ScopedRestoreFlushDenormalState restore_;
};

}  // namespace tsl::port

namespace tensorflow {

struct SessionOptions;

class DeviceBase {
 public:
  struct CpuWorkerThreads {
    int num_threads;
    tsl::thread::ThreadPool* workers;
  };

  const CpuWorkerThreads* tensorflow_cpu_worker_threads() const;
};

class Device : public DeviceBase {};

// Its header is not in TensorFlow's packages, so check-headers.sh leaves it out.
class MlirV1CompatOptimizationPassRegistry {
 public:
  static MlirV1CompatOptimizationPassRegistry& Global();
  void ClearPass() { pass_ = nullptr; }

 private:
  void* pass_;
};

class DeviceFactory {
 public:
  static std::unique_ptr<Device> NewDevice(const std::string& type, const SessionOptions& options,
                                           const std::string& namePrefix);
};

}  // namespace tensorflow
