package dev.tenon.executor.graph;

import java.io.Serial;

/** The executor cannot run a graph with these shapes and dtypes, which may be invalid. The back end runs it instead. */
public final class UnsupportedGraphException extends RuntimeException {
    @Serial
    private static final long serialVersionUID = 1L;

    public UnsupportedGraphException(String reason) {
        super(reason);
    }

    /** Throws unless {@code condition}, which {@code requirement} describes, holds. */
    public static void require(boolean condition, String requirement) {
        if (!condition) {
            throw new UnsupportedGraphException("the executor requires " + requirement);
        }
    }
}
