package dev.tenon.raw.loader;

import org.bytedeco.javacpp.annotation.Namespace;
import org.bytedeco.javacpp.annotation.Platform;

/** Keeps {@code exit()} from destroying a runtime under running calls. It acts after the JVM has ended, so it is C++. */
@Platform(include = "exit_guard.h")
@Namespace("tenon")
final class ExitGuard {
    private ExitGuard() {}

    /** Keeps the C++ static objects that exist now from being destroyed at exit. */
    static native void skipStaticDestructors();

    /** Does the same for all that are constructed from now until the process ends. */
    static native void guardExit();
}
