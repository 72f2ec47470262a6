package dev.tenon.torch.internal.archive;

import dev.tenon.ErrorCode;
import dev.tenon.TenonException;

/** The reasons not to load an export. */
public final class Refusals {
    private Refusals() {}

    public static TenonException corrupt(String cause) {
        return new TenonException(ErrorCode.CORRUPT_FILE, "the torch.export archive is corrupt: " + cause);
    }

    public static TenonException unsupported(String cause) {
        return new TenonException(ErrorCode.UNSUPPORTED_OPERATION, "this export can't run here: " + cause);
    }

    static TenonException otherFormat(String message) {
        return new TenonException(ErrorCode.UNSUPPORTED_FORMAT, message);
    }

    static TenonException pastLimit(String what, String limit) {
        return new TenonException(ErrorCode.RESOURCE_EXHAUSTED, what + " is past the limit of " + limit);
    }
}
