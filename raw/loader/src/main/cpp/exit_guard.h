// The exit sequence of the process. See ExitGuard.java.
#pragma once

#include <pthread.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace tenon {

#ifdef __GLIBC__

// exit() destroys the runtimes' static objects while other threads may still be inside them. Exit handlers run
// newest first, so this one ends the process before it comes to any destructor registered so far.
inline void skipStaticDestructors() {
  on_exit(
      [](int status, void*) {
        // Flushes every stream as exit() does. fflush(nullptr) would wait for a thread that is blocked in a read.
        fcloseall();
        _exit(status);
      },
      nullptr);
}

// Other shutdown hooks may construct more statics, and so may threads in native code, for which the JVM waits up to
// 300 ms before it calls exit(). This keeps the handler the newest. It slows down, because each one takes memory.
inline void* keepSkippingStaticDestructors(void*) {
  for (unsigned i = 0;; i++) {
    skipStaticDestructors();
    usleep(100 + i / 100);
  }
}

// JVMTI's VMDeath event would come later, but JDK 25 crashes if JVMTI starts while a native thread is attaching.
inline void guardExit() {
  skipStaticDestructors();
  pthread_t thread;
  if (pthread_create(&thread, nullptr, keepSkippingStaticDestructors, nullptr) == 0) pthread_detach(thread);
}

#else

// Only glibc gives an exit handler the exit status.
inline void skipStaticDestructors() {}
inline void guardExit() {}

#endif

}  // namespace tenon
