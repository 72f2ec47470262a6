package dev.tenon.executor.graph;

import static dev.tenon.executor.graph.UnsupportedGraphException.require;

/** How a convolution or a pooling moves over one axis of an image. A tap in the padding contributes nothing. */
public record Window(int kernelSize, int stride, int dilation, int paddingBefore, int outputSize) {
    /** Keeps the products of these numbers far from overflow. */
    private static final int MAX_SIZE = 1 << 24;

    public Window {
        require(kernelSize > 0 && stride > 0 && dilation > 0 && paddingBefore >= 0 && outputSize > 0, "a valid window");
        require(
                (long) kernelSize * dilation < MAX_SIZE
                        && (long) outputSize * stride < MAX_SIZE
                        && paddingBefore < MAX_SIZE,
                "a window over fewer than 2^24 positions");
    }

    /** The window at every position where it is inside the padded axis. */
    public static Window of(
            int inputSize, int kernelSize, int stride, int dilation, int paddingBefore, int paddingAfter) {
        long span = (long) inputSize + paddingBefore + paddingAfter - (kernelSize - 1L) * dilation - 1;
        require(span >= 0 && stride > 0 && paddingAfter >= 0, "a window that is no larger than its input");
        return new Window(kernelSize, stride, dilation, paddingBefore, Shapes.toInt(span / stride + 1));
    }

    /** The window with {@code ceil(inputSize / stride)} positions. An odd unit of padding goes after the input. */
    public static Window ofSamePadding(int inputSize, int kernelSize, int stride, int dilation) {
        require(stride > 0, "a positive stride");
        int outputSize = Math.ceilDiv(inputSize, stride);
        long padding = Math.max(0, (outputSize - 1L) * stride + (kernelSize - 1L) * dilation + 1 - inputSize);
        return new Window(kernelSize, stride, dilation, Shapes.toInt(padding / 2), outputSize);
    }

    /** The window that leaves an axis as it is. */
    public static Window createIdentity(int size) {
        return new Window(1, 1, 1, 0, size);
    }

    /** The input index of the window's first tap, which is negative in the padding. */
    public int getStart(int position) {
        return position * stride - paddingBefore;
    }

    /** The first tap that is not before the input. */
    public int getFirstTap(int position) {
        return Math.max(0, Math.ceilDiv(-getStart(position), dilation));
    }

    /** The number of taps inside the input. */
    public int countTaps(int position, int inputSize) {
        return Math.min(kernelSize, Math.ceilDiv(inputSize - getStart(position), dilation)) - getFirstTap(position);
    }

    /** Whether every position has a tap inside the input. */
    boolean alwaysOverlaps(int inputSize) {
        for (int position = 0; position < outputSize; position++) {
            if (countTaps(position, inputSize) <= 0) {
                return false;
            }
        }
        return true;
    }

    Window addPaddingBefore(int padding) {
        return new Window(kernelSize, stride, dilation, paddingBefore + padding, outputSize);
    }
}
