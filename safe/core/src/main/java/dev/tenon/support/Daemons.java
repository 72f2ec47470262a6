package dev.tenon.support;

import java.util.concurrent.ThreadFactory;

/** Makes the platform threads on which Tenon runs models. They never keep the JVM alive. */
public final class Daemons {
    /** What a native main thread gets; the runtimes recurse deeply in places. */
    public static final long STACK_BYTES = 8L << 20;

    private Daemons() {}

    public static ThreadFactory named(String prefix) {
        return Thread.ofPlatform()
                .name(prefix, 1)
                .daemon()
                .stackSize(STACK_BYTES)
                .inheritInheritableThreadLocals(false)
                .factory();
    }
}
