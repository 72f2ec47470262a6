package dev.tenon.tensorflow;

/** What an eager op does with an input that is on another device. */
public enum DevicePlacement {
    /** Fails. */
    EXPLICIT,
    /** Copies it, and logs a warning. */
    WARN,
    /** Copies it. The default. */
    SILENT,
    /** Copies an int32 tensor, and fails for any other. */
    SILENT_FOR_INT32
}
