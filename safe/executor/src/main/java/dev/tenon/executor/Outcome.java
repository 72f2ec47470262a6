package dev.tenon.executor;

import dev.tenon.Backend;

/** How {@link Executor#run} ended. */
public sealed interface Outcome {
    /** The executor ran the call. */
    record Completed(Backend.Results results) implements Outcome {}

    /** The runtime must run this call, and will get others like it. */
    record Unsupported(String reason) implements Outcome {}

    /** The inputs seem to be invalid. The runtime must run this call, so that the caller gets its error. */
    record Rejected(String reason) implements Outcome {}
}
