package dev.tenon.image;

/** The order of an image tensor's axes. */
public enum Layout {
    /** Channels, height, width, as PyTorch's models take it. */
    CHANNELS_FIRST,
    /** Height, width, channels, as TensorFlow's models take it. */
    CHANNELS_LAST
}
