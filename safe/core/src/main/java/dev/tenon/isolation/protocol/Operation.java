package dev.tenon.isolation.protocol;

/**
 * The first value of a request. The second is the id of a session, or {@link #MODEL_ID}; then come the arguments. A
 * response is a nullable {@link RemoteFailure}, and then the result if that is null.
 */
public enum Operation {
    /** A path and options; returns the native bytes and the functions. */
    LOAD,
    /** Returns the summary. */
    GET_SUMMARY,
    /** A function's index; returns its plan. */
    GET_PLAN,
    /** A function's index, a thread count, whether the call is cancellable, and arguments; returns results. */
    RUN,
    /** A function's index, arguments and the batched inputs' names; returns the obstacles. */
    FIND_BATCH_OBSTACLES,
    /** The feedback map; returns the native bytes and the functions. */
    OPEN_SESSION,
    /** Returns nothing. */
    RESET_SESSION,
    /** Returns nothing. */
    CLOSE_SESSION;

    /** Addresses the model itself. */
    public static final long MODEL_ID = 0;
}
