package dev.tenon.support;

import java.lang.System.Logger.Level;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jetbrains.annotations.Nullable;

/**
 * The ownership rule for everything that holds native state: closing refuses new users, and whoever leaves last frees.
 *
 * <p>Thread-safe and lock-free. Every object through which the state can be used must refer to its lifetime: once the
 * lifetime is unreachable, it is closed and the omission logged. The {@code free} action must not refer to it.
 */
public final class Lifetime implements AutoCloseable {
    /** Set this system property to {@code true} to log where a forgotten object was opened. */
    public static final String DEBUG_PROPERTY = "tenon.debug";

    private static final int CLOSED = Integer.MIN_VALUE;
    private static final Cleaner CLEANER = Cleaner.create(task -> new Thread(null, task, "tenon-cleaner", 0, false));
    private static final AtomicLong NATIVE_BYTES = new AtomicLong();

    /** What is counted for {@code Usage}. */
    @SuppressWarnings("ImmutableEnumChecker") // each constant is its own counter
    public enum Kind {
        MODEL,
        CONTEXT,
        OTHER;

        private final AtomicInteger alive = new AtomicInteger();

        public int alive() {
            return alive.get();
        }
    }

    private final State state;
    private final Cleaner.Cleanable registration;

    private Lifetime(State state) {
        this.state = state;
        this.registration = CLEANER.register(this, state::closeForgotten);
    }

    /**
     * Starts a lifetime.
     *
     * @param description names the object in messages, such as {@code Model ranker}
     * @param free runs exactly once, on any thread, when the lifetime is closed and has no users
     */
    public static Lifetime open(Kind kind, String description, long nativeBytes, Runnable free) {
        return new Lifetime(new State(kind, description, nativeBytes, free));
    }

    public static long nativeBytes() {
        return NATIVE_BYTES.get();
    }

    public static System.Logger logger() {
        return System.getLogger("dev.tenon");
    }

    /** Counts a user in, or throws {@link IllegalStateException} if closed. Pair it with {@link #release}. */
    public void acquire() {
        if (!tryAcquire()) {
            throw closed();
        }
    }

    /** Counts a user in, unless closed. */
    public boolean tryAcquire() {
        int word;
        do {
            word = state.word.get();
        } while (word >= 0 && !state.word.weakCompareAndSetVolatile(word, word + 1));
        return word >= 0;
    }

    public void release() {
        if (state.word.decrementAndGet() == CLOSED) {
            state.free();
        }
    }

    /** Runs {@code action} as a user. */
    public <T> T call(Supplier<T> action) {
        acquire();
        try {
            return action.get();
        } finally {
            release();
        }
    }

    /** Fails early with the right error. It keeps nothing alive: only {@link #acquire} does. */
    public void checkOpen() {
        if (state.word.get() < 0) {
            throw closed();
        }
    }

    @Override
    public void close() {
        try {
            if (state.close()) {
                registration.clean();
            }
        } finally {
            // Otherwise the cleaner could get there first, and report a closed object as forgotten.
            Reference.reachabilityFence(this);
        }
    }

    private IllegalStateException closed() {
        return new IllegalStateException(state.description + " is closed");
    }

    /** All that the cleaner needs, apart from the object that it watches. */
    private static final class State {
        /** The sign bit says closed; the rest counts users. */
        final AtomicInteger word = new AtomicInteger();

        final String description;
        private final Kind kind;
        private final long bytes;
        private final Runnable free;
        private final @Nullable Throwable openedAt;

        State(Kind kind, String description, long bytes, Runnable free) {
            this.kind = kind;
            this.description = description;
            this.bytes = bytes;
            this.free = free;
            this.openedAt = Boolean.getBoolean(DEBUG_PROPERTY) ? new Throwable("opened here") : null;
            kind.alive.incrementAndGet();
            NATIVE_BYTES.addAndGet(bytes);
        }

        /** Returns whether it was this call that closed it. */
        boolean close() {
            int before = word.getAndUpdate(current -> current | CLOSED);
            if (before == 0) {
                free();
            }
            return before >= 0;
        }

        void closeForgotten() {
            if (close()) {
                String hint = openedAt == null ? " Set -D" + DEBUG_PROPERTY + "=true to see where it was opened." : "";
                logger().log(
                                Level.WARNING,
                                description + " was never closed, and has now been freed." + hint,
                                openedAt);
            }
        }

        /** A failure here is not the business of the call that happens to leave last. */
        void free() {
            try {
                free.run();
            } catch (RuntimeException e) {
                logger().log(Level.ERROR, description + " could not be freed", e);
            } finally {
                kind.alive.decrementAndGet();
                NATIVE_BYTES.addAndGet(-bytes);
            }
        }
    }
}
