package dev.tenon.tensorflow.internal;

import org.bytedeco.javacpp.Pointer;

/** Goes from the addresses that the glue deals in to pointers for the C API. */
public final class Addresses {
    private Addresses() {}

    /** A borrowed pointer, to cast with the constructor of a raw class. */
    public static Pointer pointer(long address) {
        return new Borrowed(address);
    }

    private static final class Borrowed extends Pointer {
        Borrowed(long address) {
            this.address = address;
        }
    }
}
