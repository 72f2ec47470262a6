package dev.tenon.torch.internal.vision;

/** The type that torchvision computes coordinates in. Its rounding decides which pixels and boxes are selected. */
enum Precision {
    FLOAT32,
    FLOAT64;

    static Precision of(boolean isFloat64) {
        return isFloat64 ? FLOAT64 : FLOAT32;
    }

    /** A sum, product or quotient of two rounded values, rounded, equals the same operation in this precision. */
    double round(double value) {
        return this == FLOAT32 ? (float) value : value;
    }
}
