package dev.tenon;

/** Why a {@link TenonException} was thrown. */
public enum ErrorCode {
    /** A file, directory or resource doesn't exist. */
    NOT_FOUND,
    /** A file couldn't be read or written. */
    IO_ERROR,
    /** A file is truncated, corrupt or incomplete. */
    CORRUPT_FILE,
    /** A file is valid, but not of a kind that can be read here, such as weights without a model. */
    UNSUPPORTED_FORMAT,
    /** The model needs an operation, type or feature that the runtime lacks. */
    UNSUPPORTED_OPERATION,
    /** The runtime is not on the class path, or its native libraries don't load. */
    RUNTIME_UNAVAILABLE,
    /** The runtime or the model's own code failed. */
    EXECUTION_FAILED,
    /** A stated limit was passed, or memory or a queue is full. */
    RESOURCE_EXHAUSTED,
    /** The call ran past its timeout. */
    DEADLINE_EXCEEDED,
    /** The call was cancelled, or its thread was interrupted. */
    CANCELLED,
    /** The state of an isolated model or session ended with its worker process: reset the session, or load again. */
    STATE_LOST
}
